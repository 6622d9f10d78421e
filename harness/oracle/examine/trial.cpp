#include <deque>

#include "abi/records/bytes.h"
#include "oracle/checks/registry.h"
#include "oracle/examine/examiner.h"

namespace pmucheck {
namespace {

bool can_judge(const CheckType& type, const Run& run, size_t event) {
  const Model model(run, event);
  if (event > 0 && (type.reach == Reach::kFirstEvent || type.intake == Intake::kWholeFile))
    return false;
  return type.lacks(model).empty() && (!type.needs_samples || takes_samples(model.attr()));
}

/// One pass over the records of a run. What the check finds on the events that have to hold goes
/// to `own`, and all other violations to `beside`. Throws Malformed.
void examine_run(const CheckType& type, const Limits& limits, const Capture& capture,
                 std::span<const Capture> trial, const LimitsOf& others, Finding& own,
                 Finding& beside) {
  const Run& run = capture.run;
  Examiner examiner(run);
  std::deque<Limits> kept;
  std::vector<size_t> deciding = {examiner.add(type, run, 0, limits, trial)};
  std::vector<size_t> further;
  for (const CheckType& check : all_checks()) {
    const bool is_own = check.name == type.name;
    if (!is_own && (!check.on_every_trace || !others)) continue;
    for (size_t event = is_own ? 1 : 0; event < run.events.size(); ++event) {
      const bool decides = is_own && check.reach == Reach::kEveryEvent;
      const auto its_limits = others ? others(check, run.events[event]) : limits;
      if (!its_limits || (!decides && !can_judge(check, run, event))) continue;
      (decides ? deciding : further)
          .push_back(examiner.add(check, run, event, kept.emplace_back(*its_limits), trial));
    }
  }
  capture.replay(examiner);
  std::vector<Finding> findings;
  findings.reserve(deciding.size());
  for (const size_t number : deciding) findings.push_back(examiner.finish(number));
  own = heaviest_of(findings);
  for (const size_t number : further) {
    const Finding finding = examiner.finish(number);
    if (examiner.type_of(number).tells_beside && finding.outcome == Outcome::kHolds &&
        own.outcome == Outcome::kHolds)
      own.reason += "; " + finding.reason;
    Violations found = finding.violations;
    // The case's own check has said what any check would say of the run.
    std::erase_if(found, [&](const Violation& each) {
      return each.check != type.name && contains(common_shapes(), each.shape);
    });
    beside.add(found);
  }
}

Strings signs_of_failure(const std::string& failure) {
  if (glob_matches("*killed by signal*Captured and wrote*", failure)) return {"crashes-at-exit"};
  if (failure.starts_with("perf report was killed by signal")) return {"report-crashes"};
  if (glob_matches("*PMU of 'topdown-*No supported events*", failure)) return {"needs-topdown"};
  return sign_if(glob_matches("*comp_mmap_len (0)*", failure), "refuses-compressed-header");
}

/// For a run that did not come to its end.
Finding finding_without_records(const Run& run) {
  if (!run.refused.empty()) {
    Finding finding =
        undecided(run.refused, "use a longer period",
                  {{"period", run.events[0].attr.sample_period}, {"refused", run.refused}});
    finding.foreseen = true;
    return finding;
  }
  if (run.perf && !run.perf->failure.empty()) {
    return violated({{"perf-failed", run.perf->failure, signs_of_failure(run.perf->failure)}},
                    JsonValue::object());
  }
  if (run.fork_error.empty())
    return violated("malformed", "the kernel wrote a malformed record: " + run.malformed,
                    JsonValue::object());
  return violated(
      {{"operation-refused", "a task that has the inherited events cannot fork: " + run.fork_error,
        sign_if(run.fork_error == errno_text(EINVAL), "fork-invalid")}},
      JsonValue::object());
}

}  // namespace

Finding examine(const CheckType& type, const Limits& limits, std::span<const Capture> trial,
                const LimitsOf& others) {
  std::vector<Finding> runs(trial.size());
  std::vector<JsonValue> metrics;
  Finding beside;
  for (size_t i = 0; i < trial.size(); ++i) {
    try {
      if (trial[i].run.was_completed()) {
        examine_run(type, limits, trial[i], trial, others, runs[i], beside);
      } else {
        runs[i] = finding_without_records(trial[i].run);
      }
    } catch (const Malformed& error) {
      runs[i] = violated(
          {{"malformed",
            fmt::format("{} wrote a malformed record: {}",
                        trial[i].run.perf ? "perf" : "the kernel", error.what()),
            sign_if(std::ranges::any_of(trial[i].run.events, sample_size_can_wrap, &Event::attr),
                    "size-wraps")}},
          JsonValue::object());
    }
    if (runs[i].outcome == Outcome::kViolated) runs[i].run = i;
    if (beside.outcome == Outcome::kViolated && !beside.run) beside.run = i;
    metrics.push_back(runs[i].metrics);
  }
  Finding finding = type.combine ? type.combine(runs, limits) : heaviest_of(runs);
  if (!type.combine && runs.size() > 1) finding.metrics = finding.metrics.with({{"runs", metrics}});
  finding.add(beside.violations);
  if (!finding.run) finding.run = beside.run;
  return finding;
}

}  // namespace pmucheck
