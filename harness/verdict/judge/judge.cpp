#include "verdict/judge/judge.h"

#include <cmath>

#include "oracle/checks/registry.h"
#include "oracle/examine/examiner.h"

namespace pmucheck {
namespace {

using Found = StatusInputs::Found;
using Before = StatusInputs::Before;

void note_limits(const Limits& limits, Found found, Result& result) {
  for (const std::string& name : limits.used()) {
    const Limit& limit = limits.all().at(name);
    JsonValue value = limit.word;
    if (limit.word.empty()) value = std::isinf(limit.number) ? JsonValue() : limit.number;
    result.limits[name] = {value, limit.basis, limit.why, limit.from};
    if (limit.basis == "provisional" && found >= Found::kSound) result.provisional = true;
  }
}

/// Whether the issue "shows", or else why it excuses nothing here.
const char* state_of(const KnownIssue& issue, const Judge& judge) {
  if (issue.is_ruled_out_on(judge.machine)) return "should-be-fixed";
  return !issue.expires.empty() && judge.today > issue.expires ? "expired" : "shows";
}

IssueNote note_of(const KnownIssue& issue, const char* state) {
  return {state, issue.about, issue.source, issue.ticket, issue.from};
}

/// The known issue that excuses a violation, or else one that would have, or else null.
const KnownIssue* issue_of(const Judge& judge, const ExaminedCase& examined,
                           const Violation& violation) {
  const KnownIssue* found = nullptr;
  for (const KnownIssue* issue : judge.issues_for(examined, violation)) {
    if (issue->shape != violation.shape || (issue->is_perfs && !examined.went_through_perf()) ||
        (!issue->sign.empty() && !contains(violation.signs, issue->sign)))
      continue;
    found = issue;
    if (std::string_view(state_of(*issue, judge)) == "shows") break;
  }
  return found;
}

/// For a new fault that one of the user's own entries describes, but for other machines.
std::string remedy_for_stale_entry(const Judge& judge, const ExaminedCase& examined,
                                   const Violation& violation) {
  for (const KnownIssue* issue : judge.issues_anywhere_for(examined, violation)) {
    if (issue->shape == violation.shape && !issue->from.starts_with("arch/") &&
        !issue->match.fits(judge.machine))
      return fmt::format(
          "the known issue at {} describes it, but its 'match' does not take in this machine with "
          "{}; widen that if the fault is the same",
          issue->from, judge.machine.kernel);
  }
  return "";
}

struct Decision {
  Found found = Found::kNothing;
  const Finding* trial = nullptr;  // that decided
};

/// The first violation that is not known decides, or else the first of all.
Decision weigh_violations(const Judge& judge, const ExaminedCase& examined, Result& result) {
  Decision decision;
  for (const Finding& trial : examined.trials) {
    for (const Violation& violation : trial.violations) {
      if (!contains(result.shapes, violation.shape)) result.shapes.push_back(violation.shape);
      const KnownIssue* issue = issue_of(judge, examined, violation);
      const auto note =
          issue != nullptr ? std::optional(note_of(*issue, state_of(*issue, judge))) : std::nullopt;
      const Found found = note && note->state == "shows" ? Found::kKnownFaults : Found::kFault;
      if (found <= decision.found) continue;
      decision = {found, &trial};
      result.shape = violation.shape;
      result.reason = &violation == trial.violations.data() ? trial.reason : violation.reason;
      result.known_issue = note;
      result.remedy = note ? "" : remedy_for_stale_entry(judge, examined, violation);
      result.layer = examined.facts.layer;
      result.layer_why = examined.facts.layer_why;
      if (issue != nullptr && found == Found::kKnownFaults && !result.layer.empty()) {
        result.layer = issue->is_perfs ? "perf" : "kernel";
        result.layer_why.clear();
      }
      const CheckType* check = find_check(violation.check.empty() ? result.check : violation.check);
      if (check != nullptr) result.hurts = check->hurts;
    }
  }
  const std::string state = result.known_issue ? result.known_issue->state : "";
  if (state == "expired")
    result.remedy =
        "the known issue has expired: fix it, or renew it at " + result.known_issue->from;
  if (state == "should-be-fixed")
    result.remedy = "this release should not have the known issue: report it to its builder";
  return decision;
}

Decision weigh_without_violation(const Judge& judge, const ExaminedCase& examined, Result& result) {
  const std::vector<Finding>& trials = examined.trials;
  const bool most_hold =
      2 * std::ranges::count(trials, Outcome::kHolds, &Finding::outcome) > std::ssize(trials);
  const auto deciding = std::ranges::find(trials, most_hold ? Outcome::kHolds : Outcome::kUndecided,
                                          &Finding::outcome);
  const Decision decision{.trial = trials.empty() ? nullptr : &*deciding};
  const std::optional<Finding>& hindrance = examined.trouble ? examined.trouble : examined.obstacle;
  const Finding& told = hindrance ? *hindrance : *deciding;
  result.reason = told.reason;
  result.remedy = told.remedy;
  if (examined.trouble) return {Found::kTrouble, decision.trial};
  if (!most_hold) return decision;
  for (const KnownIssue* issue : judge.issues_for(examined)) {
    if (issue->is_expected_in(result.id) && !issue->is_ruled_out_on(judge.machine))
      result.known_issue = note_of(*issue, "no-longer-shows");
  }
  return {Found::kSound, decision.trial};
}

/// Fills in all of the result that follows from the trials.
Found weigh_trials(const Judge& judge, const ExaminedCase& examined, Result& result) {
  const std::vector<Finding>& trials = examined.trials;
  for (const Finding& trial : trials)
    result.trials.push_back(
        {outcome_name(trial.outcome), trial.reason, trial.shape, trial.metrics});
  Decision decision = weigh_violations(judge, examined, result);
  if (decision.trial == nullptr) decision = weigh_without_violation(judge, examined, result);
  const auto [found, deciding] = decision;
  if (deciding == nullptr) return found;
  const auto alike = std::ranges::count(trials, deciding->outcome, &Finding::outcome);
  if (trials.size() > 1 && found != Found::kTrouble &&
      (found != Found::kNothing || alike < std::ssize(trials)))
    result.reason += fmt::format(" ({} in {} of {} trials)", outcome_name(deciding->outcome), alike,
                                 trials.size());
  if (result.remedy.empty()) result.remedy = deciding->remedy;
  result.metrics = deciding->metrics;
  result.series = deciding->series;
  return found;
}

/// No known issue excuses it, and it stands whatever else became of the case.
void note_kernel_warning(const std::string& line, Result& result) {
  result.reason = fmt::format("the kernel logged trouble in perf code: {}; beside that, {}", line,
                              result.reason);
  result.shape = "kernel-warning";
  result.shapes.insert(result.shapes.begin(), result.shape);
  result.remedy = "report the kernel's messages to its builder";
  result.hurts = "the whole machine";
  result.known_issue.reset();
  result.layer = "kernel";
  result.layer_why.clear();
}

/// What to put before the reason, where a flag moved the status from `alone`.
const char* preface(const StatusInputs& inputs, Status alone) {
  if (inputs.found == Found::kNothing) {
    if (inputs.required) return "required, but not judged: ";
    return inputs.before == Before::kNotJudged ? "" : "covered by the baseline, but not judged: ";
  }
  if (!is_violated(alone)) return "";
  if (inputs.before == Before::kSound) return "passed in the baseline, but now ";
  if (inputs.before == Before::kOtherFault)
    return "broken in another way in the baseline, but now ";
  return inputs.before == Before::kSameFault && alone == Status::kFail
             ? "an old fault, as in the baseline: "
             : "";
}

}  // namespace

std::vector<const KnownIssue*> Judge::issues_for(const ExaminedCase& examined,
                                                 const Violation& violation) const {
  std::vector<const KnownIssue*> issues = issues_anywhere_for(examined, violation);
  std::erase_if(issues, [&](const KnownIssue* issue) { return !issue->match.fits(machine); });
  return issues;
}

std::vector<const KnownIssue*> Judge::issues_anywhere_for(const ExaminedCase& examined,
                                                          const Violation& violation) const {
  const auto own = examined.traits.find(violation.event);
  const Traits traits = own != examined.traits.end() ? own->second
                        : examined.traits.empty()    ? Traits()
                                                     : examined.traits.begin()->second;
  std::vector<const KnownIssue*> issues;
  for (const auto* list : {&known_issues, &profile.known_issues}) {
    for (const KnownIssue& issue : *list) {
      const bool covers = issue.covers(examined.facts.id, examined.facts.check, traits) ||
                          issue.covers(examined.facts.id, violation.check, traits);
      if (covers) issues.push_back(&issue);
    }
  }
  return issues;
}

Finding Judge::examine(const CheckType& check, const Limits& limits, const std::string& id,
                       std::span<const Capture> trial) const {
  return pmucheck::examine(check, limits, trial, [&](const CheckType& other, const Event& event) {
    return profile.skip_for(other, event, id).empty()
               ? std::optional(profile.limits_for(other, event, id))
               : std::nullopt;
  });
}

Result Judge::decide(const ExaminedCase& examined, const Baseline* baseline) const {
  Result result = examined.facts;
  result.layer = result.layer_why = "";
  StatusInputs inputs{.found = weigh_trials(*this, examined, result),
                      .strict = strict,
                      .required = selects_any(required, result.id)};
  if (const CheckType* check = find_check(result.check);
      check != nullptr && !examined.trials.empty())
    result.least_effects = check->least_effects;
  note_limits(examined.limits, inputs.found, result);
  if (const auto line = trouble_in_perf(result.kernel_log)) {
    note_kernel_warning(*line, result);
    inputs.found = Found::kFault;
  }
  const Status alone = result.status = status_of(inputs);
  if (const Result* old = baseline == nullptr ? nullptr : baseline->counterpart_of(result)) {
    const Before fault = is_worse_fault(*old, result) ? Before::kOtherFault : Before::kSameFault;
    inputs.before = old->status == Status::kPass ? Before::kSound : fault;
    result.status = status_of(inputs);
  }
  result.reason.insert(0, preface(inputs, alone));
  result.unjudged = inputs.found == Found::kNothing && result.status == Status::kFail;
  return result;
}

Status status_of(const StatusInputs& inputs) {
  using Before = StatusInputs::Before;
  switch (inputs.found) {
    case StatusInputs::Found::kTrouble:
      return Status::kError;
    case StatusInputs::Found::kSound:
      return Status::kPass;
    case StatusInputs::Found::kNothing:
      return inputs.required || inputs.before != Before::kNotJudged ? Status::kFail : Status::kSkip;
    case StatusInputs::Found::kKnownFaults:
      if (inputs.before == Before::kNotJudged && !inputs.strict) return Status::kXfail;
      break;
    case StatusInputs::Found::kFault:
      break;
  }
  return inputs.before == Before::kSameFault ? Status::kXfail : Status::kFail;
}

}  // namespace pmucheck
