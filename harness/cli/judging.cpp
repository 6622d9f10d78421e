#include "cli/judging.h"

#include "oracle/checks/registry.h"

namespace pmucheck {

std::vector<Option> Judging::options() {
  return {{"--profile", "NAME|FILE", "Limits to judge by, in place of those that fit the machine",
           &profile},
          {"--known-issues", "FILE", "Known issues, in place of the built-in list", &known_issues},
          {"--add-known-issues", "FILE", "Known issues to add to the list; may be repeated",
           &more_known_issues},
          {"--strict", "", "Make a known issue a failure", &strict},
          {"--require", "GLOB", "Make a skip of these cases a failure", &required},
          {"--exit-codes", "default|bisect",
           "With bisect: 0 good, 1 bad, 125 cannot tell, 128 bad usage", &exit_codes_name}};
}

std::vector<KnownIssue> Judging::added_issues() const {
  std::vector<KnownIssue> issues;
  for (const std::string& file : more_known_issues) {
    if (file.empty()) throw InputError("--add-known-issues: the value is empty");
    issues = concatenated(issues, load_known_issues(file));
  }
  return issues;
}

Judge Judging::judge_for(const Machine& machine, const Report& report) const {
  // The user's entries come first, so that a result names the user's ticket.
  const std::vector<KnownIssue> added = added_issues();
  const std::vector<KnownIssue> issues = concatenated(added, load_known_issues(known_issues));
  return {.machine = machine,
          .profile = load_profile(profile, machine),
          .known_issues = issues,
          .strict = strict,
          .required = required,
          .today = split(report.started, 'T')[0]};
}

Judge Judging::begin_report(const Machine& machine, Report& report) const {
  Judge judge = judge_for(machine, report);
  report.machine = machine;
  report.profile = judge.profile.note;
  return judge;
}

void Judging::require_matches(const std::vector<Result>& results) const {
  Strings ids;
  for (const Result& result : results) ids.push_back(result.id);
  for (const std::string& glob : required) {
    if (std::ranges::any_of(ids, [&](const std::string& id) { return selects(glob, id); }))
      continue;
    throw InputError(
        fmt::format("--require: no result matches '{}'; the ids are {}", glob, first_few(ids, 20)));
  }
}

ExitCodes Judging::exit_codes() const {
  const std::string name = lower(exit_codes_name);
  if (name.empty() || name == "default") return ExitCodes::kDefault;
  if (name == "bisect") return ExitCodes::kBisect;
  throw InputError(fmt::format("--exit-codes cannot be '{}'{}", exit_codes_name,
                               did_you_mean(name, {"default", "bisect"})));
}

void Judging::note_idle_rules(const Profile& profile, Report& report) {
  for (const Rule& rule : profile.rules) {
    // A rule for a case is idle whenever that case is not selected.
    if (rule.set.empty() || rule.when.empty() || rule.when.contains("case")) continue;
    const std::string& place = rule.set.begin()->second.from;
    bool judged = false;
    bool used = place.starts_with("arch/");
    for (const Result& result : report.results) {
      judged = judged || (result.check == rule.check && is_judged(result.status));
      for (const auto& [name, limit] : result.limits)
        used = used || (rule.set.contains(name) && rule.set.at(name).from == limit.from);
    }
    if (judged && !used)
      report.warnings.push_back(
          fmt::format("the rule at {} applied to no case; check its 'when'", place));
  }
}

Strings Judging::repeated() const {
  Strings flags;
  if (!profile.empty()) flags.insert(flags.end(), {"--profile", profile});
  if (!known_issues.empty()) flags.insert(flags.end(), {"--known-issues", known_issues});
  for (const std::string& file : more_known_issues)
    flags.insert(flags.end(), {"--add-known-issues", file});
  if (strict) flags.emplace_back("--strict");
  return flags;
}

std::string Judging::reproduce_line(const std::string& program, Strings naming) const {
  naming.insert(naming.begin(), {program, "reproduce"});
  if (!profile.empty()) naming.insert(naming.end(), {"--profile", profile});
  return shell_line(for_the_reader(naming));
}

Option fail_on_option(Strings& values) {
  return {"--fail-on", "CAUSE[=SHARE]",
          "Make a shortfall of this cause a failure, above that share; may be repeated", &values};
}

void judge_file(perfdata::Reader& reader, const RecordingFacts& facts, const Judge& judge,
                UniqueNames& ids, Report& report) {
  const auto first = std::ssize(report.results);
  judge_recording(reader, facts, judge, ids, report);
  const std::vector<Result> own(report.results.begin() + first, report.results.end());
  Strings unmet = judge.required;
  for (const Result& result : own)
    std::erase_if(unmet, [&](const std::string& glob) { return selects(glob, result.id); });
  for (const CheckType& check : all_checks()) {
    if (check.recording_id.empty() || check.intake == Intake::kWholeFile) continue;
    const auto told = std::ranges::find(own, check.name, &Result::check);
    const bool has_remedy = told != own.end() && told->status == Status::kSkip;
    for (const Event& event : reader.description().events) {
      const std::string id = check.recording_id + "." + event_id_parts(event, judge.machine) +
                             (facts.id_part.empty() ? "" : "." + facts.id_part);
      if (!takes_samples(event.attr) || !selects_any(unmet, id)) continue;
      report.results.push_back(judge.decide(
          {.facts = {ids.take(id), check.name},
           .obstacle = undecided(
               fmt::format("the recording cannot answer {} for {}", check.name, event.name),
               has_remedy ? told->remedy : "record this event alone")}));
    }
  }
}

}  // namespace pmucheck
