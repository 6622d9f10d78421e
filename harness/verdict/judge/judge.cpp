#include "verdict/judge/judge.h"

#include <algorithm>
#include <cmath>

#include "oracle/checks/registry.h"
#include "report/compare/change.h"
#include "verdict/judge/kernel_trouble.h"
#include "verdict/judge/status.h"

namespace pmucheck {
namespace {

using Found = Standing::Found;
using Before = Standing::Before;

std::string outcome_name(Outcome outcome) {
  if (outcome == Outcome::kHolds) return "holds";
  return outcome == Outcome::kViolated ? "violated" : "undecided";
}

void note_limits(const Limits& limits, Found found, Result& result) {
  for (const std::string& name : limits.used()) {
    const Limit& limit = limits.all().at(name);
    JsonValue value = limit.word;
    if (limit.word.empty()) value = std::isinf(limit.number) ? JsonValue() : limit.number;
    result.limits[name] = {value, limit.basis, limit.why, limit.from};
    if (limit.basis == "provisional" && found >= Found::kSound) result.provisional = true;
  }
}

IssueNote note_of(const KnownIssue& issue, const char* state) {
  return {state, issue.about, issue.source, issue.ticket, issue.from};
}

class Deliberation {
 public:
  Deliberation(const Judge& judge, const Grounds& grounds, Result& result)
      : judge_(judge), grounds_(grounds), issues_(judge.issues_for(grounds)), result_(result) {}

  /// Fills in all of the result that follows from the trials.
  Found weigh_trials() {
    const std::vector<Finding>& trials = grounds_.trials;
    for (const Finding& trial : trials)
      result_.trials.push_back(
          {outcome_name(trial.outcome), trial.reason, trial.shape, trial.metrics});
    Found found = Found::kNothing;
    for (const Finding& trial : trials) {
      if (trial.outcome == Outcome::kViolated) found = weigh_violations(trial, found);
    }
    if (found == Found::kNothing) found = weigh_without_violation();
    if (deciding_ == nullptr) return found;
    if (trials.size() > 1 && found != Found::kTrouble && found != Found::kNothing) {
      result_.reason += fmt::format(
          " ({} in {} of {} trials)", outcome_name(deciding_->outcome),
          std::ranges::count(trials, deciding_->outcome, &Finding::outcome), trials.size());
    }
    if (result_.remedy.empty()) result_.remedy = deciding_->remedy;
    result_.metrics = deciding_->metrics;
    result_.series = deciding_->series;
    return found;
  }

 private:
  /// The first shape that is not known decides, or else the first of all.
  Found weigh_violations(const Finding& trial, Found found) {
    for (const Violation& violation : trial.violations) {
      if (!contains(result_.shapes, violation.shape)) result_.shapes.push_back(violation.shape);
      // An issue can also name a sweep's shapes together, as "mixed".
      const bool is_one_of_them =
          std::ranges::count(trial.violations, trial.shape, &Violation::shape) > 0;
      const auto note = issue_of(violation.shape, is_one_of_them ? violation.shape : trial.shape);
      const bool known = note && note->state == "shows";
      if (found == Found::kFault || (known && found == Found::kKnownFaults)) continue;
      found = known ? Found::kKnownFaults : Found::kFault;
      deciding_ = &trial;
      const bool is_told = !is_one_of_them || violation.shape == trial.shape;
      result_.shape = is_told ? trial.shape : violation.shape;
      result_.reason = is_told ? trial.reason : violation.reason;
      result_.known_issue = note;
      if (note && note->state == "expired") {
        result_.remedy = "the known issue has expired: fix it, or renew it at " + note->from;
      } else if (note && note->state == "should-be-fixed") {
        result_.remedy =
            "this release should not have the known issue: report it to the kernel's builder";
      }
    }
    return found;
  }

  Found weigh_without_violation() {
    const std::vector<Finding>& trials = grounds_.trials;
    const auto held = std::ranges::find(trials, Outcome::kHolds, &Finding::outcome);
    if (!trials.empty()) deciding_ = held == trials.end() ? trials.data() : &*held;
    const std::optional<Finding>& hindrance =
        grounds_.trouble ? grounds_.trouble : grounds_.obstacle;
    const Finding& told =
        hindrance ? *hindrance : trials.at(static_cast<size_t>(deciding_ - trials.data()));
    result_.reason = told.reason;
    result_.remedy = told.remedy;
    if (grounds_.trouble) return Found::kTrouble;
    if (held == trials.end()) return Found::kNothing;
    for (const KnownIssue* issue : issues_) {
      if (issue->is_expected_in(result_.id) && !issue->is_ruled_out_in(judge_.machine.kernel))
        result_.known_issue = note_of(*issue, "no-longer-shows");
    }
    return Found::kSound;
  }

  /// The issue that excuses one of two shapes, or else one that would have.
  [[nodiscard]] std::optional<IssueNote> issue_of(const std::string& shape,
                                                  const std::string& other) const {
    std::optional<IssueNote> note;
    for (const KnownIssue* issue : issues_) {
      if (issue->shape != shape && issue->shape != other) continue;
      if (issue->is_ruled_out_in(judge_.machine.kernel)) {
        note = note_of(*issue, "should-be-fixed");
      } else if (!issue->expires.empty() && judge_.today > issue->expires) {
        note = note_of(*issue, "expired");
      } else {
        return note_of(*issue, "shows");
      }
    }
    return note;
  }

  const Judge& judge_;
  const Grounds& grounds_;
  std::vector<const KnownIssue*> issues_;
  Result& result_;
  const Finding* deciding_ = nullptr;
};

/// No known issue excuses it, and it stands whatever else became of the case.
void note_kernel_warning(const std::string& line, Result& result) {
  result.reason = fmt::format("the kernel logged trouble in perf code: {}; beside that, {}", line,
                              result.reason);
  result.shape = "kernel-warning";
  result.shapes.insert(result.shapes.begin(), result.shape);
  result.remedy = "report the kernel's messages to its builder";
  result.hurts = "the whole machine";
  result.known_issue.reset();
}

/// What to put before the reason, where a flag moved the status from `alone`.
const char* preface(const Standing& standing, Status alone) {
  if (standing.found == Found::kNothing) {
    if (standing.required) return "required, but not judged: ";
    return standing.before == Before::kNotJudged ? "" : "covered by the baseline, but not judged: ";
  }
  if (!is_violated(alone)) return "";
  if (standing.before == Before::kSound) return "passed in the baseline, but now ";
  if (standing.before == Before::kOtherFault)
    return "broken in another way in the baseline, but now ";
  return standing.before == Before::kSameFault && alone == Status::kFail
             ? "an old fault, as in the baseline: "
             : "";
}

}  // namespace

std::vector<const KnownIssue*> Judge::issues_for(const Grounds& grounds) const {
  std::vector<const KnownIssue*> issues;
  for (const auto* list : {&known_issues, &profile.known_issues}) {
    for (const KnownIssue& issue : *list) {
      if (issue.covers(grounds.facts.id, grounds.facts.check, grounds.traits) &&
          issue.match.fits(machine))
        issues.push_back(&issue);
    }
  }
  return issues;
}

Result Judge::decide(const Grounds& grounds, const Baseline* baseline) const {
  Result result = grounds.facts;
  Standing standing{.found = Deliberation(*this, grounds, result).weigh_trials(),
                    .strict = strict,
                    .required = selects_any(required, result.id)};
  if (const CheckType* check = find_check(result.check);
      check != nullptr && !grounds.trials.empty()) {
    result.least_effects = check->least_effects;
    if (!result.shape.empty()) result.hurts = check->hurts;
  }
  note_limits(grounds.limits, standing.found, result);
  if (const auto line = trouble_in_perf(result.kernel_log)) {
    note_kernel_warning(*line, result);
    standing.found = Found::kFault;
  }
  const Status alone = result.status = status_of(standing);
  if (const Result* old = baseline == nullptr ? nullptr : baseline->counterpart_of(result)) {
    const Before fault = is_worse_fault(*old, result) ? Before::kOtherFault : Before::kSameFault;
    standing.before = old->status == Status::kPass ? Before::kSound : fault;
    result.status = status_of(standing);
  }
  result.reason.insert(0, preface(standing, alone));
  result.unjudged = standing.found == Found::kNothing && result.status == Status::kFail;
  return result;
}

}  // namespace pmucheck
