#pragma once

#include <optional>
#include <string>

#include "base/text.h"
#include "report/report.h"

namespace pmucheck {

/// All that a status rests on.
struct StatusInputs {
  enum class Found : uint8_t { kNothing, kTrouble, kSound, kKnownFaults, kFault };
  /// What a baseline has of the case. Two faults are the same if the new one has no new shape.
  enum class Before : uint8_t { kNotJudged, kSound, kSameFault, kOtherFault };

  Found found = Found::kNothing;
  Before before = Before::kNotJudged;
  bool strict = false;
  bool required = false;
};

/// The one way to a status.
Status status_of(const StatusInputs& inputs);

/// The first line of a warning or an oops in perf's code, if the log holds one.
std::optional<std::string> trouble_in_perf(const Strings& log);

}  // namespace pmucheck
