#pragma once

#include "report/report.h"

namespace pmucheck {

/// An earlier report, against which a run fails only for what got worse.
class Baseline {
 public:
  explicit Baseline(Report old) : old_(std::move(old)) {}

  /// The old result of the same case; null unless it was judged.
  [[nodiscard]] const Result* counterpart_of(const Result& result) const;
  /// For the finished run: why it may not be comparable, and what of the baseline it left out.
  [[nodiscard]] Strings warnings(const Report& now) const;

 private:
  Report old_;
};

}  // namespace pmucheck
