#include <sys/epoll.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.h"
#include "live/executor/counters.h"

namespace pmucheck {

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
