#include <algorithm>
#include <cmath>
#include <set>

#include "report/compare/comparison.h"

namespace pmucheck {
namespace {

std::set<std::string> shapes_of(const Result& result, bool all) {
  if (all) return {result.shapes.begin(), result.shapes.end()};
  std::set<std::string> shapes = {result.shape};
  for (const TrialResult& trial : result.trials) shapes.insert(trial.shape);
  shapes.erase("");
  return shapes;
}

std::vector<double> sorted_values(const Result& result, const std::string& metric) {
  std::vector<double> values;
  for (const TrialResult& trial : result.trials) {
    const auto value = trial.metrics.number(metric);
    if (trial.outcome != "undecided" && value) values.push_back(*value);
  }
  std::ranges::sort(values);
  return values;
}

double median(const std::vector<double>& sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

/// The Mann-Whitney test at 1%. With five trials a side it asks that they do not overlap at all.
bool lie_apart(const std::vector<double>& left, const std::vector<double>& right) {
  double wins = 0;
  for (const double value : left) {
    const auto ties = std::ranges::equal_range(right, value);
    wins +=
        static_cast<double>(ties.begin() - right.begin()) + (static_cast<double>(ties.size()) / 2);
  }
  const auto n = static_cast<double>(left.size());
  const auto m = static_cast<double>(right.size());
  constexpr double kDeviations = 2.576;
  return std::abs(wins - (n * m / 2)) >= kDeviations * std::sqrt(n * m * (n + m + 1) / 12);
}

}  // namespace

ResultsById results_by_id(const Report& report) {
  ResultsById results;
  for (const Result& result : report.results) results[result.id] = &result;
  return results;
}

const Result* find_result(const ResultsById& results, const std::string& id) {
  const auto found = results.find(id);
  return found == results.end() ? nullptr : found->second;
}

bool was_judged(const Result* result) {
  return result != nullptr && is_judged(result->status) && !result->unjudged;
}

bool is_worse_fault(const Result& before, const Result& after) {
  if (before.shape.empty() || after.shape.empty())
    return before.status == Status::kXfail && after.status == Status::kFail;
  // A report without `shapes` has only the first of each trial, so only those can be compared.
  const bool all = !before.shapes.empty() && !after.shapes.empty();
  return !std::ranges::includes(shapes_of(before, all), shapes_of(after, all));
}

std::optional<ChangeKind> change_between(const Result* before, const Result* after) {
  if (before == nullptr) return after == nullptr ? std::nullopt : std::optional(ChangeKind::kNew);
  if (after == nullptr) return was_judged(before) ? ChangeKind::kLost : ChangeKind::kRestated;
  if (was_judged(before) != was_judged(after)) {
    return was_judged(before) ? ChangeKind::kLost : ChangeKind::kNew;
  }
  if (was_judged(before)) {
    if (is_violated(before->status) != is_violated(after->status)) {
      return is_violated(after->status) ? ChangeKind::kRegressed : ChangeKind::kFixed;
    }
    if (is_violated(after->status) && is_worse_fault(*before, *after))
      return ChangeKind::kRegressed;
  }
  return before->status == after->status ? std::nullopt : std::optional(ChangeKind::kRestated);
}

std::vector<Move> moves_between(const Result& before, const Result& after) {
  constexpr size_t kLeastTrials = 5;
  std::vector<Move> moves;
  for (const auto& [metric, least_effect] : after.least_effects) {
    const std::vector<double> old_values = sorted_values(before, metric);
    const std::vector<double> new_values = sorted_values(after, metric);
    if (std::min(old_values.size(), new_values.size()) < kLeastTrials) continue;
    const Move move = {after.id, metric, median(old_values), median(new_values), least_effect};
    if (std::abs(move.after - move.before) >= least_effect && lie_apart(old_values, new_values)) {
      moves.push_back(move);
    }
  }
  return moves;
}

}  // namespace pmucheck
