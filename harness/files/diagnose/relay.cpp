#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "files/diagnose/perf_run.h"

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
  // The pipe is closed on every return, so that perf gets EPIPE as it would without the relay.
  const Fd exit = std::move(exit_);
  std::string block(1 << 16, '\0');
  for (;;) {
    // A child that outlives perf can hold the pipe open, so EOF may never come.
    std::array<pollfd, 2> watched = {{{exit.get(), POLLIN, 0}, {ending_.first.get(), POLLIN, 0}}};
    if (TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), -1)) < 0 || watched[0].revents == 0)
      return;
    const ssize_t got = TEMP_FAILURE_RETRY(read(exit.get(), block.data(), block.size()));
    if (got <= 0) return;
    const std::string_view bytes(block.data(), static_cast<size_t>(got));
    write_all(destination_, bytes, "perf's output");
    try {
      if (copy_) write_all(copy_.get(), bytes, "its temporary copy in $TMPDIR");
    } catch (const HarnessError& error) {
      copy_error_ = error.what();
      copy_.close();
    }
  }
}

void Relay::finish() {
  ending_.second.close();
  thread_.get();
  if (!copy_error_.empty())
    throw HarnessError("perf's recording is whole, but was not judged: " + copy_error_);
}

Path Relay::kept() const { return fmt::format("/proc/self/fd/{}", copy_.get()); }

}  // namespace pmucheck
