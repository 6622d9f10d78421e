// For tests: synthetic evidence, under the limits of a built-in profile.

#pragma once

#include "oracle/checks/registry.h"
#include "oracle/examine/examiner.h"
#include "oracle/examine/synthetic.h"
#include "verdict/judge/judge.h"

namespace pmucheck {

inline Result judged(const std::string& check_name, const std::string& profile,
                     const std::vector<Capture>& trial) {
  const CheckType& check = *find_check(check_name);
  const Judge judge{.profile = load_profile(profile, {})};
  const Limits limits = judge.profile.limits_for(check, trial[0].run.events[0], "synthetic");
  return judge.decide({{"synthetic", check_name}, {examine(check, limits, trial)}, limits});
}

}  // namespace pmucheck
