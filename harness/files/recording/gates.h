#pragma once

#include "files/recording/shortfall.h"
#include "oracle/examine/check.h"

namespace pmucheck {

/// A cause of an account that --fail-on makes a failure.
struct Gate {
  std::string cause;
  std::optional<double> most_share;  // Without it, a shortfall fails if the account names it.
};

/// Takes each CAUSE[=SHARE]. Throws InputError.
std::vector<Gate> parse_gates(const Strings& values);

/// It is undecided if the recording cannot show the cause.
Finding judge_gate(const Gate& gate, const std::vector<EventShortfalls>& events);

}  // namespace pmucheck
