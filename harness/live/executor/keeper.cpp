#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "live/executor/worker.h"
#include "live/host/host.h"
#include "scenario/workloads/children.h"

namespace pmucheck {
namespace {

void tell(int socket, int number) { send(socket, &number, sizeof number, MSG_NOSIGNAL); }

std::optional<int> hear(int socket) {
  int number = 0;
  const ssize_t got = TEMP_FAILURE_RETRY(recv(socket, &number, sizeof number, 0));
  return got == sizeof number ? std::optional(number) : std::nullopt;
}

void kill_own_children() {
  // In another PID namespace's /proc the numbers are of other tasks, which must be left alone.
  if (!proc_is_ours()) _exit(0);
  for (const std::string& name : list_folder("/proc")) {
    const auto pid = parse_integer(name);
    if (pid && task_status(static_cast<uint32_t>(*pid)).parent == getpid())
      kill(static_cast<pid_t>(*pid), SIGKILL);
  }
}

[[noreturn]] void keep(int lifeline, const std::function<int()>& body) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  setsid();  // out of reach of a signal to the runner's process group
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  sigset_t only_children;
  sigemptyset(&only_children);
  sigaddset(&only_children, SIGCHLD);
  const int endings = signalfd(-1, &only_children, SFD_CLOEXEC);
  pid_t child = endings < 0 ? -1 : fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    close(lifeline);
    close(endings);
    release_interrupts();
    sigprocmask(SIG_UNBLOCK, &all, nullptr);
    _exit(body());
  }
  tell(lifeline, child < 0 ? -errno : child);

  std::array<pollfd, 2> watched = {{{lifeline, POLLIN, 0}, {endings, POLLIN, 0}}};
  while (child >= 0 && TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), -1)) > 0 &&
         watched[0].revents == 0) {
    signalfd_siginfo ending{};
    if (read(endings, &ending, sizeof ending) < 0) break;
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended != child) continue;
      tell(lifeline, status);
      child = 0;
    }
  }
  if (child > 0) {
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  }
  // Each death hands this process more orphans, until none is left.
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (ended > 0) continue;
    kill_own_children();
    usleep(1000);
  }
  _exit(0);
}

}  // namespace

KeptProcess::KeptProcess(const std::function<int()>& body) {
  auto [ours, theirs] = socket_pair(SOCK_SEQPACKET);
  keeper_ = fork();
  if (keeper_ < 0) throw_task_not_started(errno);
  if (keeper_ == 0) {
    ours.close();
    keep(theirs.get(), body);
  }
  theirs.close();
  lifeline_ = std::move(ours);
  pid_ = hear(lifeline_.get()).value_or(-ECHILD);
  if (pid_ < 0) {
    waitpid(keeper_, nullptr, 0);
    throw_task_not_started(-pid_);
  }
}

KeptProcess::~KeptProcess() {
  lifeline_.close();
  TEMP_FAILURE_RETRY(waitpid(keeper_, nullptr, 0));
}

int KeptProcess::wait_status() const { return hear(lifeline_.get()).value_or(SIGKILL); }

}  // namespace pmucheck
