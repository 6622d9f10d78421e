#pragma once

#include <span>
#include <string>
#include <vector>

#include "oracle/examine/check.h"

namespace pmucheck {

struct MeasuredLimit {
  const LimitSpec* spec = nullptr;
  double inherited = 0;
  double least_needed = 0;  // by any one trial
  double most_needed = 0;
  double value = 0;
};

/// Either new limits for one case, or why there are none.
struct Calibration {
  std::vector<MeasuredLimit> limits;
  std::string refusal;
};

/// Finds for each allowance in turn the least at which every trial holds, and multiplies it by
/// `margin`. A limit that the kernel promises is left alone, and only a provisional one is ever
/// widened: at most fourfold, and never so far that the audit fails.
Calibration calibrate(const CheckType& check, Limits limits,
                      std::span<const std::vector<Capture>> trials, double margin);

}  // namespace pmucheck
