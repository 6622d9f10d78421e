#include "base/json.h"
#include "output/formats.h"

namespace pmucheck {

PMUCHECK_JSON_FIELDS(Move, id, metric, before, after, least_effect)
PMUCHECK_JSON_FIELDS(Difference, what, before, after)

namespace {

/// In the order of ChangeKind.
constexpr std::array kChangeKeys = {"regressions", "lost_coverage", "fixes", "new", "restated"};

Json verdict_json(const std::optional<Result>& result) {
  if (!result) return nullptr;
  return {{"status", status_name(result->status)},
          {"shape", result->shape},
          {"reason", result->reason}};
}

Json step_json(const Transition& step, size_t from) {
  Json out = {{"from", from},
              {"to", from + 1},
              {"moved_metrics", step.moves},
              {"differences", step.differences},
              {"comparable", step.doubts.empty()},
              {"warnings", step.doubts}};
  for (const char* key : kChangeKeys) out[key] = Json::array();
  for (const Change& change : step.changes) {
    out[kChangeKeys.at(static_cast<size_t>(change.kind))].push_back(
        {{"id", change.id},
         {"since", change.since},
         {"before", verdict_json(change.before)},
         {"after", verdict_json(change.after)}});
  }
  return out;
}

}  // namespace

std::string comparison_json(const Comparison& comparison) {
  Json out = {
      {"comparison_schema", 1}, {"worse", comparison.got_worse()}, {"matrix", Json::object()}};
  for (const Side& side : comparison.sides) {
    out["reports"].push_back({{"file", side.file},
                              {"label", side.label},
                              {"arch", side.report.machine.arch},
                              {"kernel", side.report.machine.kernel},
                              {"complete", side.report.complete}});
  }
  for (size_t i = 0; i < comparison.steps.size(); ++i) {
    out["steps"].push_back(step_json(comparison.steps[i], i));
  }
  for (const MatrixRow& row : comparison.matrix) {
    for (const auto& status : row.statuses) {
      out["matrix"][row.id].push_back(status ? Json(status_name(*status)) : Json());
    }
  }
  for (size_t kind = 0; kind < kChangeKeys.size(); ++kind) {
    out["summary"][kChangeKeys.at(kind)] = comparison.count(static_cast<ChangeKind>(kind));
  }
  out["summary"]["moved_metrics"] = comparison.count_moves();
  return json_text(out);
}

}  // namespace pmucheck
