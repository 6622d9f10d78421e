// results.json, for a tmt test with "result: custom".

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "report/wording.h"

namespace pmucheck {

std::string tmt_text(const Report& report) {
  Json results = Json::array();
  for (const Result& result : report.results) {
    // "warn" would fail the plan, which an xfail must not.
    constexpr std::array kNames = {"pass", "fail", "info", "skip", "error"};
    const long seconds = std::lround(std::clamp(result.seconds, 0.0, 1e9));
    results.push_back({{"name", "/" + result.id},
                       {"result", kNames.at(static_cast<size_t>(result.status))},
                       {"note", explanation_of(result)},
                       {"duration", fmt::format("{:02}:{:02}:{:02}", seconds / 3600,
                                                seconds / 60 % 60, seconds % 60)}});
  }
  return json_text(results);
}

}  // namespace pmucheck
