// For the tests of checks: synthetic evidence, under tight limits.

#pragma once

#include "oracle/checks/registry.h"
#include "oracle/examine/examiner.h"
#include "oracle/examine/synthetic.h"
#include "verdict/profiles/profile.h"

namespace pmucheck {

/// The generic limits, but 1 for an allowance that is a count, 1% for a share, and the first word.
inline Limits tight_limits(const CheckType& check) {
  static const Profile generic = load_profile("generic", {});
  Limits limits = generic.limits_for(check, {}, "");
  for (const LimitSpec& spec : check.limits) {
    if (!spec.is_allowance) continue;
    limits.set(spec.name,
               {spec.unit == kShare ? 0.01 : 1, spec.words.empty() ? "" : spec.words[0]});
  }
  return limits;
}

/// What a check finds under tight limits, but for those in `others` and `words`.
inline Finding found(const char* name, const Synthetic& made,
                     const std::map<std::string, double>& others = {},
                     const std::map<std::string, std::string>& words = {}) {
  const CheckType& check = *find_check(name);
  Limits limits = tight_limits(check);
  for (const auto& [limit, number] : others) limits.set(limit, {number});
  for (const auto& [limit, word] : words) limits.set(limit, {0, word});
  return examine(check, limits, std::vector{made.capture()});
}

}  // namespace pmucheck
