#pragma once

#include <functional>

#include "live/executor/executor.h"
#include "live/host/host.h"
#include "live/runner/coverage.h"
#include "live/runner/plan.h"
#include "verdict/judge/judge.h"

namespace pmucheck {

/// Takes a planned case through its trials.
struct Runner {
  const Host& host;
  const Judge& judge;
  uint64_t trials = 1;
  bool tune_system = false;
  /// The command that runs one case again, but for its id.
  Strings rerun;
  /// Sees the runs of each trial before they are judged.
  std::function<void(const Case& each, const Trial& trial)> on_trial{};
  KernelLog log{};
  PmuCoverage coverage{};  // of the cases that have run

  /// From opening each hardware case's events, before any has run.
  [[nodiscard]] PmuCoverage foreseen_coverage(const std::vector<Planned>& plan) const;
  /// Whatever goes wrong in the case is in what it returns. Throws Interrupted.
  ExaminedCase run(const Planned& planned);
};

}  // namespace pmucheck
