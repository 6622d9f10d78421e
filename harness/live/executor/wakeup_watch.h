#pragma once

#include <cstdint>

#include "base/file.h"

namespace pmucheck {

/// Waits on an event from now on, as a task that sleeps in poll(2) does. A later poll(2) would find
/// the ring ready even if nobody had been woken.
class WakeupWatch {
 public:
  WakeupWatch(int event, bool for_rdnorm);

  /// Whether it has been woken since the last call, or is within that time.
  [[nodiscard]] bool woke(int patience_ms) const;

 private:
  Fd epoll_;
  uint32_t wanted_;
};

}  // namespace pmucheck
