#pragma once

#include <memory>

#include "report/history/runs.h"

namespace pmucheck {

/// Cases of one machine that went the same way in the same runs.
struct Episode {
  /// In the order to show them.
  enum class Kind : uint8_t {
    kRegression,    // good, and bad ever since
    kLostCoverage,  // judged, and not since
    kNeverGood,     // a `fail` from the first run that judged it
    kFlake,         // bad and then good again, on a kernel that it was also good on
    kFixed,         // the same, on other kernels
  };
  Kind kind;
  const PastRun* before;  // the last that was good, or that judged it; null for kNeverGood
  const PastRun* first;   // that was bad, or that did not
  const PastRun* after;   // the first that was good again; else null
  uint64_t times = 1;     // that it came and went; the runs above are of the last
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

  [[nodiscard]] size_t count(Episode::Kind kind) const;
  [[nodiscard]] size_t count_drifts() const;
};

/// Throws InputError for the first of `files` that is no report.
History history_of(const Strings& files, const Gauges& gauges);

/// What finds the commit behind a regression. Empty if both runs were on one kernel.
std::string bisect_command(const Episode& regression);

}  // namespace pmucheck
