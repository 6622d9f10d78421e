#pragma once

#include "oracle/examine/check.h"

namespace pmucheck {

/// What a sweep needs to know of the run at one period. It is that finding's `figures`.
struct SweptPeriod {
  uint64_t period = 0;
  uint64_t expected = 0;
  uint64_t observed = 0;
  uint64_t unexplained = 0;
  std::string main_cause = "unexplained";  // that explains the most of what is missing
};

/// Joins the findings of a sweep's runs, and looks for a plateau.
Finding combine_sweep(const std::vector<Finding>& runs, const Limits& limits);

/// The words for a cause's name in the metrics.
inline std::string cause_text(const std::string& cause) {
  return cause == "below_least_period" ? "below the least period" : replace_all(cause, "_", " ");
}

}  // namespace pmucheck
