#include "base/clock.h"
#include "files/evidence/evidence.h"

namespace pmucheck {
namespace {

bool is_current(const Json& saved) { return saved.value("revision", 1) >= kEvidenceRevision; }

/// The time_enabled of an inherited event was saved as the mean over its CPUs, and not as the sum.
void undo_mean_of_times(Run& run) {
  const uint64_t cpus = run.events[0].attr.has(abi::flag::kInherit) ? run.events[0].ids.size() : 1;
  if (run.reference) run.reference->enabled *= cpus;
  for (Reading& rival : run.rival_readings) rival.enabled *= cpus;
  for (Mark& mark : run.marks) {
    if (mark.reference) mark.reference->enabled *= cpus;
    for (Reading& reading : mark.readings) reading.enabled *= cpus;
  }
}

}  // namespace

void migrate_run(const Json& saved, Run& run) {
  if (is_current(saved) || !run.is_of_a_case()) return;
  // Without "started", the events are taken to have been enabled up to a second earlier.
  if (!saved.contains("started"))
    run.started = run.marks[0].begin - std::min(run.marks[0].begin, kSecond);
  undo_mean_of_times(run);
  for (size_t i = 0; i < run.marks.size(); ++i) {
    Mark& mark = run.marks[i];
    // Before "known", a workload gave only the number of the first event's that it had caused.
    if (const Json& work = saved.at("marks").at(i).value("work", Json());
        mark.work && !work.contains("known") && work.value("caused", Json()).is_number())
      mark.work->known = {source_of(run.events[0]), work.at("caused"), run.events[0].attr.config1};
    const auto* call = std::get_if<op::Try>(&mark.operation);
    if (call == nullptr) continue;
    // A call that was left out was saved as one whose preparation gave EPERM.
    const bool can_be_left_out =
        call->with.contains("as_nobody") || call->with.contains("paranoid");
    if (can_be_left_out && mark.result == op::Try::kNotPrepared && mark.error == EPERM)
      mark.result = op::Try::kNotTried;
  }
}

/// Built-in entries had no signs, and so excused other faults of their shape. Today's take their
/// place, and the user's own stay.
void migrate_known_issues(const Json& saved_index, Judge& judge) {
  if (is_current(saved_index)) return;
  const auto renew = [](std::vector<KnownIssue>& saved, const std::vector<KnownIssue>& built_in) {
    std::vector<KnownIssue> issues;
    bool had_built_in = false;
    for (const KnownIssue& issue : saved) {
      had_built_in = had_built_in || issue.from.starts_with("arch/");
      for (const std::string& shape :
           issue.from.starts_with("arch/") ? Strings() : shapes_meant_by(issue.shape))
        issues.emplace_back(issue).shape = shape;
    }
    if (had_built_in) issues.insert(issues.end(), built_in.begin(), built_in.end());
    saved = issues;
  };
  renew(judge.known_issues, load_known_issues(""));
  std::string last_built_in = "generic";
  for (const std::string& name : judge.profile.note.chain) {
    if (contains(built_in_profiles(), name)) last_built_in = name;
  }
  renew(judge.profile.known_issues, load_profile(last_built_in, judge.machine).known_issues);
}

}  // namespace pmucheck
