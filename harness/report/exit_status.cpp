#include "report/exit_status.h"

#include <algorithm>

namespace pmucheck {

int bad_usage_status(ExitCodes codes) { return codes == ExitCodes::kBisect ? 128 : 2; }

int error_status(ExitCodes codes) { return codes == ExitCodes::kBisect ? 125 : 2; }

int exit_status(const Report& report, ExitCodes codes) {
  const auto any = [&](Status status) { return count_of(report, status) > 0; };
  const bool broken = any(Status::kError) || !report.complete;
  if (codes == ExitCodes::kBisect) {
    // A skip that --require made a failure has no shape, and says nothing of the commit.
    const auto violated = [](const Result& result) { return !result.shape.empty(); };
    if (std::ranges::any_of(report.results, violated)) return 1;
    return broken || any(Status::kFail) || !any(Status::kPass) ? error_status(codes) : 0;
  }
  if (broken) return error_status(codes);
  if (any(Status::kFail)) return 1;
  return any(Status::kPass) || any(Status::kXfail) ? 0 : 4;
}

}  // namespace pmucheck
