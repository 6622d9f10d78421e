#pragma once

#include "cases/case.h"
#include "live/executor/executor.h"
#include "live/perf/tool.h"
#include "verdict/judge/judge.h"

namespace pmucheck {

/// A case as it would run on this machine.
struct Planned {
  Case of;  // on a hybrid machine, with a core PMU's name appended to its id
  std::vector<Event> events;
  std::vector<uint32_t> cpus;
  std::optional<Unavailable> obstacle;  // known before anything is opened
  std::string plain_id{};               // without that name
};

/// Every case, in the order to run them. Throws InputError for one that is wrong or unsafe.
std::vector<Planned> plan_cases(const std::vector<Case>& cases, const Host& host,
                                const std::vector<uint32_t>& cpus);
/// Those that the globs select; with no glob, all but the long ones. Throws InputError.
std::vector<Planned> select_cases(std::vector<Planned> plan, const Strings& globs, bool with_long);
/// Throws InputError for a glob that selects none of `plan`. `what` names where it was given.
void require_matches(const std::vector<Planned>& plan, const Strings& globs,
                     const std::string& what);

/// What is known of its run beforehand.
Run outline_of(const Planned& planned);
/// The first event as it will be opened, which decides the limits.
Event subject_of(const Planned& planned);

/// Counts the hardware cases that a PMU could serve, so that a run in which most of them skip is
/// not taken for a test of it.
class PmuCoverage {
 public:
  /// A case that the PMU has the features for. `reason` is empty if it is judged.
  void add(const std::string& reason, const std::string& remedy);
  /// What to say at the top; empty if half of them or more are judged.
  [[nodiscard]] std::string alert(const Machine& machine) const;

 private:
  size_t cases_ = 0;
  std::vector<std::pair<std::string, std::string>> skips_;
};

/// Takes a planned case through its trials.
struct Runner {
  const Host& host;
  const Judge& judge;
  const PerfTool& perf = PerfTool::on_path();
  uint64_t trials = 1;
  bool tune_system = false;
  bool disposable = false;
  /// The command that runs one case again, but for its id.
  Strings rerun;
  /// Sees the runs of each trial before they are judged.
  std::function<void(const Case& each, const Trial& trial)> on_trial{};
  KernelLog log{};
  PmuCoverage coverage{};  // of the cases that have run
  /// Of the cases on what perf relies on, each that has run: why it failed, or nothing.
  std::map<std::string, std::string> relied_on{};

  /// From opening each hardware case's events, before any has run.
  [[nodiscard]] PmuCoverage foreseen_coverage(const std::vector<Planned>& plan) const;
  /// Whatever goes wrong in the case is in what it returns. Throws Interrupted.
  ExaminedCase run(const Planned& planned);
};

/// Globs of the cases that must hold before a fault is put down to perf.
const Strings& cases_that_perf_relies_on();
/// Notes the verdict of a case, if it is on something that perf relies on.
void note_if_relied_on(Runner& runner, const Result& result);
/// Says whose fault the violation in a run through perf is. `ran` is the draft of that run.
void tell_layer(Runner& runner, const Planned& planned, const Draft& ran, ExaminedCase& examined);

}  // namespace pmucheck
