#pragma once

#include <ctime>
#include <mutex>
#include <unordered_set>

#include "report/gauge.h"
#include "report/report.h"

namespace pmucheck {

/// What `history` keeps of a result. Its texts are in the RunSet.
struct CaseOutcome {
  const std::string* id;
  const Gauge* gauge;         // of its check; null if that has none
  const std::string* shapes;  // sorted, with a space after each; empty unless violated
  const std::string* reason;  // empty for a pass
  Status status;
  bool judged;
  bool known;  // a known issue describes it
  bool through_perf = false;
  float figure = 0;  // of its check's gauge
  float limit = 0;   // 0 if there is none

  [[nodiscard]] bool is_bad() const { return judged && is_violated(status); }
};

/// What `history` keeps of a report.
struct PastRun {
  std::string file;
  std::string machine;
  std::string arch;
  std::string kernel;
  std::string kernel_build;
  std::string perf;
  std::string started;
  std::optional<time_t> time;  // of that start
  /// What can set its machine apart from others, as in "arch s390x".
  std::vector<const std::string*> traits;
  std::string counts;
  bool complete = true;
  bool tested_hardware = false;
  bool of_recordings = false;  // whose results no command runs again
  std::vector<CaseOutcome> outcomes;
  std::string modelled;  // the hardware that the lab has modelled, if any
};

/// The runs of each machine, the oldest first.
class RunSet {
 public:
  /// Throws InputError that names each of `files` which is no report.
  RunSet(const Strings& files, Gauges gauges);

  [[nodiscard]] const std::map<std::string, std::vector<PastRun>>& by_machine() const {
    return by_machine_;
  }

 private:
  PastRun reduce(const std::string& file, const Report& report);
  /// One copy of each text, so that equal ones have one address.
  const std::string* kept(const std::string& text);

  Gauges gauges_;
  std::mutex texts_lock_;
  std::unordered_set<std::string> texts_;
  std::map<std::string, std::vector<PastRun>> by_machine_;
};

/// Whether a case went through another perf in the later run.
bool perf_has_changed(const PastRun& before, const PastRun& after, const std::string& id);

/// Whether a figure climbs towards its limit. `used` is the share of the limit that it took in
/// each run, the oldest first.
bool drifts(const std::vector<double>& used);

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
  Strings shapes;     // one for each case, as CaseOutcome has them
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

/// Episodes of one kind, on any machines, that show the same cases broken in the same way.
struct FleetFault {
  Episode::Kind kind;
  std::vector<const Episode*> episodes;  // the earliest first
  Strings cases;
  Strings reasons;
  Strings machines;
  Strings shared;  // the traits that set those machines apart from the ones that hold
};

struct History {
  std::unique_ptr<RunSet> runs;  // which the rest points into
  std::vector<MachineHistory> machines;
  std::vector<FleetFault> faults;
  std::vector<const MachineHistory*> silent;
  bool judged_a_case = false;  // in any run

  [[nodiscard]] size_t count(Episode::Kind kind) const;
  [[nodiscard]] size_t count_drifts() const;
};

/// Throws InputError for the first of `files` that is no report.
History history_of(const Strings& files, const Gauges& gauges);

std::vector<FleetFault> faults_across(const std::vector<MachineHistory>& machines);
/// The machines that have missed two of their usual runs by the time of the newest report.
std::vector<const MachineHistory*> silent_among(const std::vector<MachineHistory>& machines);

/// The command that bisects a regression. Empty if both runs were on one kernel.
std::string bisect_command(const Episode& regression, const std::string& id);

}  // namespace pmucheck
