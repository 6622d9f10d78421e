#pragma once

#include <cstdint>
#include <string>

#include "live/host/host.h"

namespace pmucheck {

/// Changes kernel.perf_event_max_sample_rate and perf_cpu_time_max_percent while it lives. The old
/// values wait in a locked file under /run, so that two runs take turns, and a run can undo what a
/// killed one left.
class Tuning {
 public:
  /// Brings the rate within these bounds, and sets `percent` unless it is 0. Throws Unavailable if
  /// a sysctl cannot be written.
  Tuning(const Host& host, uint64_t most, uint64_t least = 0, uint64_t percent = 0);
  Tuning(const Tuning&) = delete;
  Tuning& operator=(const Tuning&) = delete;
  ~Tuning();

  /// Undoes what a killed run left, and says so. Empty if there was nothing to undo.
  static std::string recover(const Host& host);

 private:
  const Host& host_;
  Fd note_;
};

}  // namespace pmucheck
