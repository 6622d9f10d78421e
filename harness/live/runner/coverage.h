#pragma once

#include <string>
#include <vector>

#include "report/report.h"

namespace pmucheck {

/// Counts the hardware cases that a PMU could serve, so that a run in which most of them skip is
/// not taken for a test of it.
class PmuCoverage {
 public:
  /// A case that the PMU has the features for. `reason` is empty if it is judged.
  void add(const std::string& reason, const std::string& remedy);
  /// What to say at the top; empty if half of them or more are judged.
  [[nodiscard]] std::string alert(const Machine& machine) const;

 private:
  size_t cases_ = 0;
  std::vector<std::pair<std::string, std::string>> skips_;
};

}  // namespace pmucheck
