#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/error.h"
#include "live/host/open_event.h"
#include "live/host/tuning.h"

namespace pmucheck {
namespace {

/// A CPU that returns takes its PEBS records to be of the basic size, whichever it had before: see
/// docs/results/findings.md, "PEBS after hotplug". This event makes that true, where there is PEBS.
void choose_basic_pebs_records(uint32_t cpu) {
  using namespace abi::flag;
  try_open({.type = abi::type::kHardware,
            .config = abi::hardware::kCycles,
            .sample_period = kLongPeriod,
            .flags = (2 * kPreciseUnit) | kPinned | kExcludeKernel},
           {-1, static_cast<int>(cpu)});
}

}  // namespace

void replug_cpu(const Host& host, uint32_t cpu, const std::function<void()>& meanwhile) {
  if (kernel_text(host.root() / "proc/self/cgroup").find("cpuset") != std::string::npos) {
    throw Unsupported("the cpusets of cgroup v1 do not take back a CPU that was offline",
                      "run where cpuset is in the unified hierarchy");
  }
  const Path path = host.root() / fmt::format("sys/devices/system/cpu/cpu{}/online", cpu);
  const Fd file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  const int open_error = errno;
  const std::vector<uint32_t> own = allowed_cpus();
  choose_basic_pebs_records(cpu);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  const bool left = file && pwrite(file.get(), "0", 1, 0) == 1;
  if (left && meanwhile) meanwhile();
  const bool returned = left && pwrite(file.get(), "1", 1, 0) == 1;
  const std::string cause = errno_text(file ? errno : open_error);
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (!left) {
    throw Unsupported(fmt::format("--tune-system cannot take CPU {} offline: {}", cpu, cause),
                      "run as root, on a kernel with CONFIG_HOTPLUG_CPU");
  }
  if (!returned)
    throw HarnessError(fmt::format("CPU {} did not come back online: {}; write 1 to {}", cpu, cause,
                                   path.string()));
  confine_to(0, own);
}

}  // namespace pmucheck
