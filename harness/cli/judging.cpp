#include "cli/judging.h"

#include "cli/reader.h"

namespace pmucheck {

std::vector<Option> Judging::options() {
  return {{"--profile", "NAME|FILE", "Limits to judge by, in place of those that fit the machine",
           &profile},
          {"--known-issues", "FILE", "Known issues, in place of the built-in list", &known_issues},
          {"--add-known-issues", "FILE", "Known issues beside those; may be repeated",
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
    std::ranges::copy(load_known_issues(file), std::back_inserter(issues));
  }
  return issues;
}

Judge Judging::judge_for(const Machine& machine, const Report& report) const {
  // A team's own entry comes first, so that a result has its ticket.
  std::vector<KnownIssue> issues = added_issues();
  std::ranges::copy(load_known_issues(known_issues), std::back_inserter(issues));
  return {.machine = machine,
          .profile = load_profile(profile, machine),
          .known_issues = issues,
          .strict = strict,
          .required = required,
          .today = split(report.started, 'T')[0]};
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

}  // namespace pmucheck
