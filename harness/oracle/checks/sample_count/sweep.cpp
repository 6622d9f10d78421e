#include "oracle/checks/sample_count/sweep.h"

namespace pmucheck {
namespace {

/// Null for a run that did not come to its end.
const SweptPeriod* figures_of(const Finding& run) {
  return std::any_cast<SweptPeriod>(&run.figures);
}

/// The smallest periods of a sweep give the same number of samples, though more are expected.
struct Plateau {
  uint64_t samples;
  uint64_t from_period;
  std::string cause;
};

std::optional<Plateau> find_plateau(const std::vector<Finding>& runs, const Limits& limits) {
  std::multimap<uint64_t, const SweptPeriod*> by_period;
  for (const Finding& run : runs) {
    if (const SweptPeriod* figures = figures_of(run)) by_period.emplace(figures->period, figures);
  }
  if (by_period.size() < 2) return std::nullopt;
  const SweptPeriod& smallest = *by_period.begin()->second;
  const uint64_t level = smallest.observed;
  const SweptPeriod* largest = &smallest;
  for (const auto& [period, figures] : by_period) {
    if (real(distance(figures->observed, level)) > limits["plateau_flatness"] * real(level)) break;
    largest = figures;
  }
  if (level == 0 || smallest.expected <= level ||
      real(smallest.expected) < limits["plateau_span"] * real(largest->expected))
    return std::nullopt;
  return Plateau{level, largest->period, smallest.main_cause};
}

double unexplained_share(const Finding& run) {
  const SweptPeriod* figures = figures_of(run);
  if (run.outcome == Outcome::kUndecided || figures == nullptr) return 0;
  return share(figures->unexplained, figures->expected);
}

/// A sweep holds if every period does that this PMU lets be judged. Faults are at the short
/// periods, so one that something else left undecided is not made up for by the others.
Finding deciding_run(const std::vector<Finding>& runs) {
  const auto weight = [](const Finding& run) {
    return std::pair(
        run.foreseen && run.outcome == Outcome::kUndecided ? Outcome::kHolds : run.outcome,
        run.outcome == Outcome::kViolated ? unexplained_share(run) : 0);
  };
  Finding sweep = *std::ranges::max_element(runs, {}, weight);
  for (const Finding& run : runs) sweep.add(run.violations);
  if (weight(sweep).first != Outcome::kHolds || runs.size() == 1) return sweep;
  size_t held = 0;
  bool exact = true;
  for (const Finding& run : runs) {
    if (run.outcome != Outcome::kHolds) continue;
    sweep = run;
    ++held;
    exact = exact && figures_of(run)->observed == figures_of(run)->expected;
  }
  if (held > 0) {
    sweep.reason = fmt::format("{} {} of {} periods; {}", exact ? "exact at" : "accounted for at",
                               held, runs.size(), sweep.reason);
  }
  return sweep;
}

}  // namespace

Finding combine_sweep(const std::vector<Finding>& runs, const Limits& limits) {
  std::vector<JsonValue> rows;
  double worst_share = 0;
  for (const Finding& run : runs) {
    const bool judged = run.outcome != Outcome::kUndecided;
    rows.push_back(judged ? run.metrics : run.metrics.with({{"not_judged", run.reason}}));
    worst_share = std::max(worst_share, unexplained_share(run));
  }
  Finding sweep = deciding_run(runs);
  JsonValue plateau_metrics;
  if (const auto plateau = find_plateau(runs, limits)) {
    if (plateau->cause == "skid" && sweep.outcome == Outcome::kHolds)
      sweep.withdraw("skid cannot be told from a fault",
                     "calibrate the skid on a machine that you trust");
    sweep.reason = fmt::format("a plateau of {} samples from period {} down ({}): {}",
                               grouped(plateau->samples), grouped(plateau->from_period),
                               cause_text(plateau->cause), sweep.reason);
    plateau_metrics = {{"samples", plateau->samples},
                       {"from_period", plateau->from_period},
                       {"cause", plateau->cause}};
  }
  sweep.metrics = {
      {"periods", rows}, {"plateau", plateau_metrics}, {"unexplained_share", worst_share}};
  return sweep;
}

}  // namespace pmucheck
