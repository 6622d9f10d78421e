#pragma once

#include <memory>

#include "report/history/runs.h"

namespace pmucheck {

/// Cases of one machine that went the same way in the same runs.
struct Episode {
  /// In the order to show them.
  enum class Kind : uint8_t {
    kRegression,    // the case held, was violated later, and has not held since
    kLostCoverage,  // the case was judged once, but not in the latest run
    kNeverGood,     // a `fail` from the first run that judged it
    kFlake,         // a violation that is gone, and came or went on an unchanged kernel
    kFixed,         // a violation that came and went with changes of the kernel
  };
  Kind kind;
  const PastRun* before;  // the last run that passed, or judged, the cases; null for kNeverGood
  const PastRun* first;   // the first run that violated them, or did not judge them
  const PastRun* after;   // the first run that passed them again, or null
  uint64_t times = 1;     // how often the violation came and went; the runs are the last time's
  Strings cases;
  Strings reasons;    // one for each case, of the latest run that was bad or did not judge it
  bool known = true;  // known issues describe them all
};

struct Drift {
  std::string id;
  Gauge gauge;
  std::vector<double> figures;
  double limit;
};

struct MachineHistory {
  std::string name;
  const std::vector<PastRun>* runs;
  std::vector<Episode> episodes;
  std::vector<Drift> drifts;
};

struct History {
  std::unique_ptr<RunSet> runs;  // which the rest points into
  std::vector<MachineHistory> machines;
  bool judged_a_case = false;  // in any run

  [[nodiscard]] size_t count(Episode::Kind kind) const;
  [[nodiscard]] size_t count_drifts() const;
};

/// Throws InputError for the first of `files` that is no report.
History history_of(const Strings& files, const Gauges& gauges);

/// The command that bisects a regression. Empty if both runs were on one kernel.
std::string bisect_command(const Episode& regression);

}  // namespace pmucheck
