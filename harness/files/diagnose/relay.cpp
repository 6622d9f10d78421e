#include "files/diagnose/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "base/socket.h"

namespace pmucheck {

Relay::Relay(int destination, bool keeps)
    : destination_(destination), ending_(socket_pair(SOCK_STREAM)) {
  if (!keeps) {
    std::tie(entrance_, exit_) = socket_pair(SOCK_STREAM);
    return;
  }
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("make a pipe");
  exit_ = Fd(ends[0]);
  entrance_ = Fd(ends[1]);
  copy_ = temporary_file();
}

void Relay::start() {
  entrance_.close();
  thread_ = std::async(std::launch::async, [this] { pass_on(); });
}

void Relay::pass_on() {
  // However this ends, perf then sees its reader gone, as it would have.
  const Fd exit = std::move(exit_);
  std::string block(1 << 16, '\0');
  for (;;) {
    // A child that outlives perf can hold the entrance open.
    std::array<pollfd, 2> watched = {{{exit.get(), POLLIN, 0}, {ending_.first.get(), POLLIN, 0}}};
    if (TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), -1)) < 0 || watched[0].revents == 0)
      return;
    const ssize_t got = TEMP_FAILURE_RETRY(read(exit.get(), block.data(), block.size()));
    if (got <= 0) return;
    const std::string_view bytes(block.data(), static_cast<size_t>(got));
    if (copy_) write_all(copy_.get(), bytes, "a temporary copy of the recording");
    write_all(destination_, bytes, "perf's output");
  }
}

void Relay::finish() {
  ending_.second.close();
  thread_.get();
}

Path Relay::kept() const { return fmt::format("/proc/self/fd/{}", copy_.get()); }

}  // namespace pmucheck
