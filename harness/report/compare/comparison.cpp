#include "report/compare/comparison.h"

#include <algorithm>
#include <set>

#include "report/wording.h"

namespace pmucheck {
namespace {

void label_sides(std::vector<Side>& sides) {
  std::vector<Strings> choices;
  for (const Side& side : sides) {
    const Machine& machine = side.report.machine;
    choices.push_back({split(machine.kernel, '+')[0], machine.kernel,
                       trim(machine.arch + " " + machine.kernel), Path(side.file).filename(),
                       side.file, fmt::format("report {}", choices.size() + 1)});
  }
  for (size_t choice = 0; choice < choices[0].size(); ++choice) {
    std::set<std::string> labels = {""};
    for (size_t i = 0; i < sides.size(); ++i) labels.insert(sides[i].label = choices[i][choice]);
    if (labels.size() > sides.size()) return;
  }
}

std::optional<Result> copy_of(const Result* result) {
  return result == nullptr ? std::nullopt : std::optional(*result);
}

/// Adds what became of a case in the last of `results`, which has one entry a side.
void follow_case(const std::string& id, const std::vector<const Result*>& results,
                 Transition& step) {
  const Result* after = results.back();
  size_t since = results.size() - 2;
  if (was_judged(after)) {
    // A run that skipped the case must not hide a regression across it.
    for (size_t side = 0; side + 1 < results.size(); ++side) {
      if (was_judged(results[side])) since = side;
    }
  }
  const Result* before = results[since];
  const auto kind = change_between(before, after);
  if (kind) step.changes.push_back({*kind, id, since, copy_of(before), copy_of(after)});
  if (kind.value_or(ChangeKind::kRestated) == ChangeKind::kRestated && was_judged(before) &&
      was_judged(after)) {
    for (const Move& move : moves_between(*before, *after)) step.moves.push_back(move);
  }
}

Strings ids_of(const std::vector<Side>& sides) {
  Strings ids;
  std::set<std::string> seen;
  for (const Side& side : sides) {
    for (const Result& result : side.report.results) {
      if (seen.insert(result.id).second) ids.push_back(result.id);
    }
  }
  return ids;
}

}  // namespace

size_t Comparison::count(ChangeKind kind) const {
  size_t total = 0;
  for (const Transition& step : steps) {
    total += static_cast<size_t>(std::ranges::count(step.changes, kind, &Change::kind));
  }
  return total;
}

size_t Comparison::count_moves() const {
  size_t total = 0;
  for (const Transition& step : steps) total += step.moves.size();
  return total;
}

bool Comparison::got_worse() const {
  return count(ChangeKind::kRegressed) + count(ChangeKind::kLost) > 0;
}

bool Comparison::ends_unjudged() const {
  return std::ranges::none_of(sides.back().report.results,
                              [](const Result& result) { return was_judged(&result); });
}

Comparison compare(std::vector<Side> sides) {
  label_sides(sides);
  std::vector<Transition> steps;
  std::vector<ResultsById> indexes = {results_by_id(sides[0].report)};
  for (size_t i = 1; i < sides.size(); ++i) {
    const Report& before = sides[i - 1].report;
    const Report& after = sides[i].report;
    indexes.push_back(results_by_id(after));
    Transition& step = steps.emplace_back();
    step.differences = differences_between(before, after);
    step.doubts = doubts_between(before, after);
    if (!after.complete) {
      const Result end = missing_end_of(after);
      step.changes.push_back({ChangeKind::kLost, end.id, i - 1, std::nullopt, end});
    }
  }

  std::vector<MatrixRow> matrix;
  for (const std::string& id : ids_of(sides)) {
    MatrixRow& row = matrix.emplace_back(MatrixRow{id, {}});
    std::vector<const Result*> results;
    for (const ResultsById& index : indexes) {
      const Result* result = results.emplace_back(find_result(index, id));
      row.statuses.push_back(result == nullptr ? std::nullopt : std::optional(result->status));
      if (results.size() > 1) follow_case(id, results, steps[results.size() - 2]);
    }
  }
  return {std::move(sides), std::move(steps), std::move(matrix)};
}

}  // namespace pmucheck
