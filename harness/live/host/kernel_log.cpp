#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "live/host/host.h"

namespace pmucheck {

KernelLog::KernelLog() : log_(open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  if (log_ && lseek(log_.get(), 0, SEEK_END) < 0) log_.close();
}

Strings KernelLog::take() {
  constexpr size_t kMostLines = 500;
  Strings lines;
  std::array<char, 8192> record{};
  while (log_) {
    const ssize_t size = read(log_.get(), record.data(), record.size());
    if (size < 0 && (errno == EPIPE || errno == EINTR)) continue;  // EPIPE: some were overwritten
    if (size <= 0) break;
    // A record is "priority,sequence,time,flags;text\n", and then lines of properties.
    const std::string line = split({record.data(), static_cast<size_t>(size)}, '\n')[0];
    if (lines.size() < kMostLines) lines.push_back(line.substr(line.find(';') + 1));
  }
  return lines;
}

std::optional<uint64_t> kernel_taint() { return kernel_number("/proc/sys/kernel/tainted"); }

}  // namespace pmucheck
