#include "live/executor/worker.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "base/clock.h"
#include "live/host/host.h"
#include "scenario/workloads/children.h"
#include "scenario/workloads/self.h"

namespace pmucheck {
namespace {

// An order is the index of a workload, or one of these.
constexpr int kRehearse = -1, kCountSignals = -2, kOnlyAnswer = -3, kReadPage = -4, kExit = -5;

/// An order on its way, with room for a descriptor.
struct Envelope {
  int number = 0;
  iovec part{&number, sizeof number};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &part,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};

  void enclose(int fd) {
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    *header = {.cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(header), &fd, sizeof fd);
    if (fd < 0) message.msg_controllen = 0;
  }
  int enclosed() {
    int fd = -1;
    if (const cmsghdr* header = CMSG_FIRSTHDR(&message))
      std::memcpy(&fd, CMSG_DATA(header), sizeof fd);
    return fd;
  }
};

Fd memory_file(size_t bytes) {
  Fd file(memfd_create("pmucheck", MFD_CLOEXEC));
  if (!file || ftruncate(file.get(), static_cast<off_t>(bytes)) != 0)
    throw_errno("share memory with perf's command");
  return file;
}

}  // namespace

Worker::Worker(std::vector<Workload> workloads, const Meanwhile& meanwhile, Fd memory)
    : workloads_(std::move(workloads)),
      meanwhile_(meanwhile),
      memory_(std::move(memory)),
      shared_(sizeof(Shared), MAP_SHARED | (memory_ ? MAP_POPULATE : MAP_ANONYMOUS),
              memory_.get()) {
  if (!shared_) throw_errno("share memory with the workload");
}

Worker::Worker(std::vector<Workload> workloads, const Meanwhile& meanwhile, Kind kind)
    : Worker(std::move(workloads), meanwhile,
             kind == Kind::kCommand ? memory_file(sizeof(Shared)) : Fd()) {
  kind_ = kind;
  if (kind == Kind::kSelf) {
    own_cpus_ = allowed_cpus();
    return;
  }
  std::tie(orders_, their_ends_.first) = socket_pair(SOCK_SEQPACKET);
  std::tie(errors_, their_ends_.second) = socket_pair(SOCK_STREAM);
  if (kind == Kind::kCommand) return;
  process_.emplace([&] {
    orders_.close();
    errors_.close();
    return serve_until_failure(their_ends_.first.get(), their_ends_.second.get());
  });
  their_ends_.first.close();
  their_ends_.second.close();
}

pid_t Worker::pid() const {
  if (kind_ == Kind::kCommand) return shared_.data<Shared>()->pid;
  return process_ ? process_->pid() : getpid();
}

std::vector<int> Worker::passed_fds() const {
  return {memory_.get(), their_ends_.first.get(), their_ends_.second.get()};
}

Strings Worker::command_line() const {
  Strings words = {std::filesystem::read_symlink("/proc/self/exe"), kCommandWord};
  for (const int fd : passed_fds()) words.push_back(std::to_string(fd));
  for (const Workload& each : workloads_) words.push_back(join(each.command_line(), " "));
  return words;
}

int Worker::serve_as_command(const Strings& line) {
  constexpr size_t kFirstWorkload = 5;
  if (line.size() < kFirstWorkload) throw InputError("only 'pmucheck run' can start a worker");
  const auto fd_at = [&](size_t at) {
    return static_cast<int>(parse_integer(line[at]).value_or(0));
  };
  std::vector<Workload> workloads;
  for (const std::string& words : std::span(line).subspan(kFirstWorkload))
    workloads.push_back(workload_from(words_of(words)));
  const Meanwhile nothing;
  Worker worker(std::move(workloads), nothing, Fd(fd_at(2)));
  // An exit handler would take page faults that no step has measured.
  _exit(worker.serve_until_failure(fd_at(3), fd_at(4)));
}

uint64_t Worker::await_start(int starter_ended) {
  starter_ended_ = starter_ended;
  if (!await_answer()) throw_failure("failed");
  return shared_.data<Shared>()->start_faults;
}

int Worker::serve_until_failure(int orders, int errors) {
  Shared& shared = *shared_.data<Shared>();
  dup2(errors, STDERR_FILENO);
  close(errors);
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  dup2(nothing, STDIN_FILENO);
  dup2(nothing, STDOUT_FILENO);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  try {
    if (kind_ == Kind::kCommand) {
      shared.pid = getpid();
      shared.start_faults = faults_of(RUSAGE_SELF);
      write_all(orders, "!", "to the runner");
    }
    return serve(orders);
  } catch (const InheritanceRefused& refusal) {
    shared.inheritance_error = refusal.error();
  } catch (const Unavailable& obstacle) {
    shared.unavailable = true;
    dprintf(STDERR_FILENO, "%s\n%s\n", obstacle.what(), obstacle.remedy().c_str());
  } catch (const std::exception& error) {
    dprintf(STDERR_FILENO, "%s\n", error.what());
  }
  shared.failed = true;
  return 1;
}

Worker::~Worker() {
  if (!own_cpus_.empty()) try_confining(0, own_cpus_);
}

int Worker::serve(int orders) {
  for (;;) {
    Envelope order;
    if (TEMP_FAILURE_RETRY(recvmsg(orders, &order.message, 0)) <= 0) return 0;
    if (order.number == kExit) return 0;
    allow_rearming(order.number != kOnlyAnswer);
    hold_overflows(false);
    const int fd = order.enclosed();
    obey(order.number, fd);
    if (order.number == kReadPage) close(fd);
    hold_overflows(true);
    write_all(orders, "!", "to the runner");
  }
}

void Worker::obey(int number, int fd) {
  Shared& shared = *shared_.data<Shared>();
  if (number == kRehearse) {
    for (const Workload& each : workloads_) rehearse_workload(each, shared.work_log);
  } else if (number == kCountSignals) {
    count_overflows(shared.signals, fd);
  } else if (number == kReadPage) {
    if (!own_page_ || !*own_page_)
      own_page_.emplace(shared.ring_bytes + page_size(), MAP_SHARED, fd);
    shared.error = *own_page_ ? 0 : errno;
    shared.page = *own_page_ ? std::optional(read_own_page(*own_page_)) : std::nullopt;
  } else if (number != kOnlyAnswer) {
    run_workload(workloads_.at(static_cast<size_t>(number)), shared.work_log);
  }
}

void Worker::read_errors() {
  constexpr size_t kKept = 300;
  std::array<char, 4096> block{};
  const ssize_t got = recv(errors_.get(), block.data(), block.size(), MSG_DONTWAIT);
  if (got == 0) errors_.close();
  if (got <= 0) return;
  last_errors_.append(block.data(), static_cast<size_t>(got));
  if (last_errors_.size() > kKept) last_errors_.erase(0, last_errors_.size() - kKept);
}

bool Worker::await_answer() {
  const int ended = process_ ? process_->ended_fd() : starter_ended_;
  std::vector<pollfd> watched = {
      {orders_.get(), POLLIN, 0}, {errors_.get(), POLLIN, 0}, {ended, POLLIN, 0}};
  for (const int other : meanwhile_.fds) watched.push_back({other, POLLIN, 0});
  while (watched[2].revents == 0) {
    throw_if_interrupted();
    if (now() > meanwhile_.deadline) {
      throw HarnessError(
          fmt::format("the workload was killed at the time limit of {}; raise the case's "
                      "'timeout' if it needs longer",
                      meanwhile_.time_limit));
    }
    if (poll(watched.data(), watched.size(), 50) < 0 && errno != EINTR)
      throw_errno("wait for the workload");
    if (meanwhile_.on_readable) meanwhile_.on_readable();
    char answer = 0;
    if (watched[0].revents != 0 && recv(orders_.get(), &answer, 1, MSG_DONTWAIT) == 1) {
      await_sleep(static_cast<uint32_t>(pid()));
      return true;
    }
    if (watched[1].revents != 0) read_errors();
    for (pollfd& each : watched) {
      if ((each.revents & (POLLHUP | POLLERR)) != 0) each.fd = -1;
    }
  }
  return false;
}

void Worker::throw_failure(const std::string& ending) {
  const Shared& shared = *shared_.data<Shared>();
  if (kind_ == Kind::kCommand && !shared.failed) throw StarterEnded();
  if (shared.inheritance_error != 0) throw InheritanceRefused(shared.inheritance_error);
  read_errors();
  const std::string said = trim(last_errors_);
  if (const Strings lines = split(said, '\n'); shared.unavailable && lines.size() > 1)
    throw Unavailable(lines.end()[-2], lines.back());
  throw HarnessError(fmt::format("the workload {}{}", ending, said.empty() ? "" : ": " + said));
}

void Worker::order(int number, int fd) {
  if (kind_ == Kind::kSelf) {
    throw_if_interrupted();
    obey(number, fd);
    return;
  }
  Envelope envelope;
  envelope.number = number;
  envelope.enclose(fd);
  sendmsg(orders_.get(), &envelope.message, MSG_NOSIGNAL);  // if it has died, the keeper says so
  if ((kind_ == Kind::kCommand && number == kExit) || await_answer()) return;
  if (!process_) throw_failure("failed");
  const int status = process_->wait_status();
  const bool executed = number >= 0 && workloads_.at(static_cast<size_t>(number)).name == "command";
  has_ended_ = true;
  killed_by_overflow_ = executed && WIFSIGNALED(status) && WTERMSIG(status) == SIGRTMIN;
  if (killed_by_overflow_ || (status == 0 && (executed || number == kExit))) return;
  throw_failure(ending_text(status));
}

void Worker::rehearse() { order(kRehearse); }

void Worker::count_signals(int rearm_fd) { order(kCountSignals, rearm_fd); }

Work Worker::run(const Workload& workload) {
  WorkLog& work_log = shared_.data<Shared>()->work_log;
  work_log = {};
  order(static_cast<int>(std::ranges::find(workloads_, workload) - workloads_.begin()));
  Work work = work_log.work();
  work.known = known_of(workload, work.known.count);
  return work;
}

void Worker::read_page(int fd, size_t bytes, Mark& mark) {
  Shared& shared = *shared_.data<Shared>();
  shared.ring_bytes = bytes;
  order(kReadPage, fd);
  mark.error = shared.error;
  mark.page = shared.page;
}

void Worker::exit() { order(kExit); }

uint64_t Worker::settled_signals() {
  if (!has_ended_) order(kOnlyAnswer);
  return shared_.data<Shared>()->signals;
}

}  // namespace pmucheck
