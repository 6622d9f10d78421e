
#include "cli/selection.h"
#include "oracle/checks/registry.h"

namespace pmucheck {
namespace {

/// The ids of recordings and of findings are not known beforehand.
bool may_be_for_no_case(const KnownIssue& issue) {
  const auto is_of_files = [](const std::string& name) {
    const CheckType& check = *find_check(name);
    return check.intake != Intake::kUsual || check.on_every_trace;
  };
  const auto is_made_later = [](const std::string& glob) {
    return glob.starts_with("file.") || glob.starts_with("explore.");
  };
  return std::ranges::any_of(issue.checks, is_of_files) ||
         std::ranges::any_of(issue.cases, is_made_later);
}

}  // namespace

Strings idle_entries(const Judge& judge, const Selection& selection, const Host& host) {
  std::vector<KnownIssue> issues = concatenated(judge.known_issues, judge.profile.known_issues);
  std::erase_if(issues, [](const KnownIssue& issue) {
    return issue.from.starts_with("arch/") || may_be_for_no_case(issue);
  });
  Strings globs = selection.excluded;
  if (issues.empty() && globs.empty()) return {};
  for (const Planned& planned : plan_cases(load_cases(selection.paths), host, allowed_cpus())) {
    const Case& each = planned.of;
    const Traits traits = traits_of(outline_of(planned), 0, each.id);
    std::erase_if(issues, [&](const KnownIssue& issue) {
      return issue.covers(each.id, each.check->name, traits);
    });
    std::erase_if(globs, [&](const std::string& glob) { return selects(glob, each.id); });
  }
  Strings warnings;
  for (const KnownIssue& issue : issues) {
    const std::string warning = fmt::format(
        "the known issue at {} matches no case; check its 'case', 'check' and 'when'", issue.from);
    if (!contains(warnings, warning)) warnings.push_back(warning);
  }
  for (const std::string& glob : globs)
    warnings.push_back(
        fmt::format("--exclude '{}' matches no case; 'pmucheck list' shows the ids", glob));
  return warnings;
}

}  // namespace pmucheck
