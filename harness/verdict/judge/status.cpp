#include "verdict/judge/status.h"

namespace pmucheck {

Status status_of(const StatusInputs& inputs) {
  using Before = StatusInputs::Before;
  switch (inputs.found) {
    case StatusInputs::Found::kTrouble:
      return Status::kError;
    case StatusInputs::Found::kSound:
      return Status::kPass;
    case StatusInputs::Found::kNothing:
      return inputs.required || inputs.before != Before::kNotJudged ? Status::kFail : Status::kSkip;
    case StatusInputs::Found::kKnownFaults:
      if (inputs.before == Before::kNotJudged && !inputs.strict) return Status::kXfail;
      break;
    case StatusInputs::Found::kFault:
      break;
  }
  return inputs.before == Before::kSameFault ? Status::kXfail : Status::kFail;
}

}  // namespace pmucheck
