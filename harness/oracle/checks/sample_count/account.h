#pragma once

#include <array>

#include "oracle/examine/check.h"

namespace pmucheck {

/// Why samples are missing, in the order that the causes are tried.
enum Cause : uint8_t {
  kBelowLeastPeriod,
  kLostSamples,
  kFiltered,
  kThrottled,
  kSkid,
  kLateTimer,
  kUnexplained,
  kCauseCount
};

/// The samples of one run, against its reference count.
struct SampleAccount {
  uint64_t period = 0;
  uint64_t reference = 0;
  uint64_t expected = 0;
  uint64_t observed = 0;
  uint64_t throttles = 0;
  uint64_t allowed = 0;                         // to be missing unexplained
  std::array<uint64_t, kCauseCount> missing{};  // by cause

  [[nodiscard]] double share_missing(Cause cause) const { return share(missing[cause], expected); }
  [[nodiscard]] std::string text() const;
  [[nodiscard]] JsonValue json() const;
};

/// Joins the findings of a sweep's runs, whose `figures` are accounts, and looks for a plateau.
Finding combine_sweep(const std::vector<Finding>& runs, const Limits& limits);

}  // namespace pmucheck
