#pragma once

#include "oracle/examine/check.h"
#include "oracle/model/caused.h"

namespace pmucheck {

struct Bounds {
  static constexpr uint64_t kUnknown = UINT64_MAX;
  uint64_t least = 0;
  uint64_t most = kUnknown;

  [[nodiscard]] bool holds(uint64_t value) const { return value >= least && value <= most; }
  [[nodiscard]] std::string text() const;
};

/// What the event must count of the workload's own tasks in a step.
Bounds events_due_in(const Subject& subject, const Step& step, const Caused& caused);

/// Whether the event also counts tasks that are not the workload's.
inline bool counts_strangers(const Run& run) { return run.system_wide && !run.in_cgroup; }

}  // namespace pmucheck
