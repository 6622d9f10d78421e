#include "verdict/judge/status.h"

namespace pmucheck {

Status status_of(const Standing& standing) {
  using Before = Standing::Before;
  switch (standing.found) {
    case Standing::Found::kTrouble:
      return Status::kError;
    case Standing::Found::kSound:
      return Status::kPass;
    case Standing::Found::kNothing:
      return standing.required || standing.before != Before::kNotJudged ? Status::kFail
                                                                        : Status::kSkip;
    case Standing::Found::kKnownFaults:
      if (standing.before == Before::kNotJudged && !standing.strict) return Status::kXfail;
      break;
    case Standing::Found::kFault:
      break;
  }
  return standing.before == Before::kSameFault ? Status::kXfail : Status::kFail;
}

}  // namespace pmucheck
