#include "checks/registry.h"

#include <algorithm>

namespace pmucheck {

// One line a check: the function, in the check's own file, that describes it.
#define PMUCHECK_CHECKS(X) \
  X(group_agreement_check) \
  X(sample_count_check)    \
  X(branch_empty_check)    \
  X(offcpu_minimum_check)  \
  X(period_outlier_check)  \
  X(period_weight_check)

#define PMUCHECK_DECLARE(name) CheckType name();
#define PMUCHECK_CALL(name) name(),

PMUCHECK_CHECKS(PMUCHECK_DECLARE)

const std::vector<CheckType>& all_checks() {
  static const std::vector<CheckType> checks = {PMUCHECK_CHECKS(PMUCHECK_CALL)};
  return checks;
}

Strings check_names() {
  Strings names;
  for (const CheckType& check : all_checks()) names.push_back(check.name);
  return names;
}

const CheckType* find_check(const std::string& name) {
  const auto found = std::ranges::find(all_checks(), name, &CheckType::name);
  return found == all_checks().end() ? nullptr : &*found;
}

}  // namespace pmucheck
