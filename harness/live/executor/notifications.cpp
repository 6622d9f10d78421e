// How a run learns of signals and wake-ups.

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "live/executor/counters.h"
#include "live/executor/worker.h"
#include "scenario/scenario.h"

namespace pmucheck {
namespace {

std::atomic<uint64_t>* overflow_count = nullptr;
int event_to_rearm = -1;
volatile bool may_rearm = true;

bool is_from_perf(int number, const siginfo_t& info) {
  if (number != SIGTRAP) return info.si_code == POLL_IN || info.si_code == POLL_HUP;
  constexpr int kTrapPerf = 6;  // which the C library does not name
  return info.si_code == kTrapPerf && trap_data_of(info) == kTrapData;
}

void on_overflow(int number, siginfo_t* info, void* /*context*/) {
  const int saved = errno;
  const bool real = is_from_perf(number, *info);
  overflow_count->fetch_add(real ? 1 : 0);
  ioctl(real && may_rearm ? event_to_rearm : -1, PERF_EVENT_IOC_REFRESH, 1);
  errno = saved;
}

}  // namespace

unsigned long trap_data_of(const siginfo_t& info) {
  unsigned long data = 0;
  std::memcpy(&data,
              reinterpret_cast<const char*>(&info) + offsetof(siginfo_t, si_addr) + sizeof(void*),
              sizeof data);
  return data;
}

bool route_overflows(int fd, int tid, int signal) {
  const f_owner_ex owner{F_OWNER_TID, tid};
  return fcntl(fd, F_SETOWN_EX, &owner) == 0 && fcntl(fd, F_SETSIG, signal) == 0 &&
         fcntl(fd, F_SETFL, O_ASYNC) == 0;
}

void count_overflows(std::atomic<uint64_t>& count, int rearm_fd) {
  overflow_count = &count;
  event_to_rearm = rearm_fd;
  struct sigaction action{};
  action.sa_sigaction = on_overflow;
  for (const int number : {SIGRTMIN, SIGTRAP}) {
    // A second SIGTRAP would be dropped while blocked. Real-time signals queue, and if they nested,
    // a long queue would overflow the stack.
    action.sa_flags = SA_SIGINFO | SA_RESTART | (number == SIGTRAP ? SA_NODEFER : 0);
    sigaction(number, &action, nullptr);
    static_cast<void>(raise(number));  // so that the handler's first page faults come now
  }
}

void allow_rearming(bool allowed) { may_rearm = allowed; }

void hold_overflows(bool held) {
  sigset_t signals{};
  sigemptyset(&signals);
  sigaddset(&signals, SIGRTMIN);
  sigprocmask(held ? SIG_BLOCK : SIG_UNBLOCK, &signals, nullptr);
}

WakeupWatch::WakeupWatch(int event, bool for_rdnorm)
    : epoll_(epoll_create1(EPOLL_CLOEXEC)), wanted_(for_rdnorm ? EPOLLRDNORM : EPOLLIN) {
  epoll_event watched{.events = wanted_};
  if (!epoll_ || epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, event, &watched) != 0)
    throw_errno("watch the ring");
}

bool WakeupWatch::woke(int patience_ms) const {
  epoll_event ready{};
  if (TEMP_FAILURE_RETRY(epoll_wait(epoll_.get(), &ready, 1, patience_ms)) < 0)
    throw_errno("poll the ring");
  return (ready.events & wanted_) != 0;
}

}  // namespace pmucheck
