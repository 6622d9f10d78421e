#include <algorithm>

#include "report/compare/comparison.h"

namespace pmucheck {

const Result* Baseline::counterpart_of(const Result& result) const {
  auto found = std::ranges::find(old_.results, result.id, &Result::id);
  if (found == old_.results.end() && result.status == Status::kSkip) {
    // When a hybrid machine's PMUs are gone, so are their names from the ends of the ids.
    found = std::ranges::find_if(old_.results, [&](const Result& each) {
      return each.id.starts_with(result.id + ".") && was_judged(&each);
    });
  }
  return found != old_.results.end() && was_judged(&*found) ? &*found : nullptr;
}

Strings Baseline::warnings(const Report& now) const {
  Strings warnings;
  for (const std::string& doubt : doubts_between(old_, now)) {
    warnings.push_back("the baseline and this run are not comparable: " + doubt);
  }
  const ResultsById results = results_by_id(now);
  Strings left_out;
  for (const Result& old : old_.results) {
    if (was_judged(&old) && !results.contains(old.id)) left_out.push_back(old.id);
  }
  if (!left_out.empty()) {
    constexpr size_t kMostNamed = 5;
    const size_t count = left_out.size();
    left_out.resize(std::min(count, kMostNamed));
    warnings.push_back(
        fmt::format("this run left out {} of the cases that the baseline judged: {}{}", count,
                    join(left_out, ", "), count > kMostNamed ? ", ..." : ""));
  }
  return warnings;
}

}  // namespace pmucheck
