#include <algorithm>
#include <set>

#include "report/compare/comparison.h"
#include "report/wording.h"

namespace pmucheck {
namespace {

std::vector<Difference> setting_differences(const Report& before, const Report& after) {
  std::map<std::string, Difference> by_name;
  for (const auto& [name, value] : setting_of(before)) by_name[name].before = value;
  for (const auto& [name, value] : setting_of(after)) by_name[name].after = value;
  std::vector<Difference> differences;
  for (const auto& [name, values] : by_name) {
    if (values.before != values.after) differences.push_back({name, values.before, values.after});
  }
  return differences;
}

/// A profile can change under the same name, so the limits themselves are compared.
std::vector<Difference> limit_differences(const Report& before, const Report& after) {
  const auto old_results = results_by_id(before);
  std::set<Difference> distinct;
  for (const Result& result : after.results) {
    const Result* old = find_result(old_results, result.id);
    if (old == nullptr) continue;
    for (const auto& [name, limit] : result.limits) {
      if (!old->limits.contains(name) || old->limits.at(name).value == limit.value) continue;
      distinct.insert({fmt::format("limit {} of {}", name, result.check),
                       value_text(old->limits.at(name).value.json()),
                       value_text(limit.value.json())});
    }
  }
  return {distinct.begin(), distinct.end()};
}

bool share_a_judged_case(const Report& before, const Report& after) {
  const auto old_results = results_by_id(before);
  return std::ranges::any_of(after.results, [&](const Result& result) {
    return was_judged(&result) && was_judged(find_result(old_results, result.id));
  });
}

}  // namespace

std::vector<Difference> differences_between(const Report& before, const Report& after) {
  return concatenated(setting_differences(before, after), limit_differences(before, after));
}

Strings doubts_between(const Report& before, const Report& after) {
  const Strings weighty = {"architecture", "CPU", "CPUs", "hypervisor", "modelled", "profile"};
  Strings unlike;
  for (const Difference& difference : setting_differences(before, after)) {
    if (contains(weighty, difference.what)) unlike.push_back(difference.what);
  }
  if (!limit_differences(before, after).empty()) unlike.emplace_back("limits");

  Strings doubts;
  if (!unlike.empty()) {
    doubts.push_back(
        fmt::format("they differ in {}, so a change may not be the kernel's", join(unlike, ", ")));
  }
  if (machine_name(before) != machine_name(after) &&
      (!unlike.empty() || (!before.label.empty() && !after.label.empty())))
    doubts.emplace_back("they are of different machines, which 'pmucheck history' keeps apart");
  if (!share_a_judged_case(before, after)) doubts.emplace_back("no case was judged in both");
  if (!before.complete) doubts.emplace_back("the earlier run was cut short");
  return doubts;
}

}  // namespace pmucheck
