#include <algorithm>

#include "base/embedded.h"
#include "base/json.h"
#include "report/report.h"

namespace pmucheck {
namespace {

const Json& interface() {
  static const Json parsed = parse_json(embedded_files().at("harness/interface.json"));
  return parsed;
}

}  // namespace

Exit exit_of(const Report& report, ExitCodes codes) {
  const auto any = [&](Status status) { return count_of(report, status) > 0; };
  const bool broken = any(Status::kError) || !report.complete;
  if (codes == ExitCodes::kBisect) {
    // A skip that --require made a failure has no shape, and says nothing of the commit.
    const auto violated = [](const Result& result) { return !result.shape.empty(); };
    if (std::ranges::any_of(report.results, violated)) return Exit::kFailed;
    if (any(Status::kFail)) return Exit::kNothingJudged;
  }
  if (broken) return Exit::kError;
  if (any(Status::kFail)) return Exit::kFailed;
  return any(Status::kPass) || any(Status::kXfail) ? Exit::kHeld : Exit::kNothingJudged;
}

std::string model_of(const std::string& hardware) {
  return interface().at("model_of_hardware").value(hardware, "");
}

int exit_status(Exit exit, ExitCodes codes) {
  constexpr std::array kKeys = {"held", "failed", "error", "bad_usage", "nothing_judged"};
  return interface()
      .at("exit_statuses")
      .at(codes == ExitCodes::kBisect ? "bisect" : "default")
      .at(kKeys.at(static_cast<size_t>(exit)));
}

std::string path_role(const std::string& flag) {
  return interface().at("path_flags").value(flag, "");
}

bool has_path_operands(const std::string& command) {
  return contains(interface().at("commands_with_path_operands").get<Strings>(), command);
}

}  // namespace pmucheck
