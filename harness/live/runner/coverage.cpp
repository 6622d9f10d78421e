#include "live/runner/coverage.h"

#include <algorithm>

namespace pmucheck {

void PmuCoverage::add(const std::string& reason, const std::string& remedy) {
  ++cases_;
  if (!reason.empty()) skips_.emplace_back(reason, remedy);
}

std::string PmuCoverage::alert(const Machine& machine) const {
  Strings names;
  for (const Pmu& pmu : machine.core_pmus()) names.push_back(pmu.name);
  if (names.empty() || 2 * skips_.size() <= cases_) return "";
  std::map<std::string, size_t> by_remedy;
  for (const auto& [reason, remedy] : skips_) ++by_remedy[remedy];
  const auto& [reason, remedy] = *std::ranges::max_element(
      skips_, {}, [&](const auto& skip) { return by_remedy[skip.second]; });
  return fmt::format(
      "the PMU ({}) is hardly tested: {} of the {} cases that it could serve are not judged. For "
      "{} of them, {}. Remedy: {}",
      join(names, ", "), skips_.size(), cases_, by_remedy[remedy], reason, remedy);
}

}  // namespace pmucheck
