#include "oracle/checks/sample_count/account.h"

#include <algorithm>

namespace pmucheck {
namespace {

struct CauseName {
  const char* key;
  const char* words;
};

constexpr std::array<CauseName, kCauseCount> kCauseNames = {
    {{"below_least_period", "below the least period"},
     {"lost", "lost"},
     {"filtered", "filtered"},
     {"throttled", "throttled"},
     {"skid", "skid"},
     {"late_timer", "late timer"},
     {"unexplained", "unexplained"}}};

/// Null for a run that was refused, or never had the PMU.
const SampleAccount* account_of(const Finding& run) {
  return std::any_cast<SampleAccount>(&run.figures);
}

/// The smallest periods of a sweep give the same number of samples, though more are expected.
struct Plateau {
  uint64_t samples;
  uint64_t from_period;
  Cause cause;
};

std::optional<Plateau> find_plateau(const std::vector<Finding>& runs, const Limits& limits) {
  std::multimap<uint64_t, const SampleAccount*> by_period;
  for (const Finding& run : runs) {
    if (const SampleAccount* account = account_of(run)) by_period.emplace(account->period, account);
  }
  if (by_period.size() < 2) return std::nullopt;
  const SampleAccount& smallest = *by_period.begin()->second;
  const uint64_t level = smallest.observed;
  const SampleAccount* largest = &smallest;
  for (const auto& [period, account] : by_period) {
    if (real(distance(account->observed, level)) > limits["plateau_flatness"] * real(level)) break;
    largest = account;
  }
  if (level == 0 || smallest.expected <= level ||
      real(smallest.expected) < limits["plateau_span"] * real(largest->expected))
    return std::nullopt;
  const auto cause = std::ranges::max_element(smallest.missing) - smallest.missing.begin();
  return Plateau{level, largest->period, static_cast<Cause>(cause)};
}

double unexplained_share(const Finding& run) {
  return run.outcome == Outcome::kUndecided ? 0 : account_of(run)->share_missing(kUnexplained);
}

Finding with_every_shape(Finding broken, const std::vector<Finding>& runs) {
  for (const Finding& run : runs) broken.add_shapes_of(run);
  if (broken.violations.size() == 1) return broken;
  broken.shape = "mixed";
  broken.reason += "; and " + broken.violations[1].reason;
  return broken;
}

/// The run that is furthest off, or else the last that holds.
Finding deciding_run(const std::vector<Finding>& runs) {
  const Finding* broken = nullptr;
  const Finding* last_held = nullptr;
  size_t held = 0;
  bool exact = true;
  for (const Finding& run : runs) {
    if (run.outcome == Outcome::kHolds) {
      last_held = &run;
      ++held;
      exact = exact && account_of(run)->observed == account_of(run)->expected;
    }
    if (run.outcome != Outcome::kViolated) continue;
    if (broken == nullptr || unexplained_share(run) > unexplained_share(*broken)) broken = &run;
  }
  if (broken != nullptr) return with_every_shape(*broken, runs);
  if (last_held == nullptr || runs.size() == 1) return runs.front();
  Finding sweep = *last_held;
  sweep.reason = fmt::format("{} {} of {} periods; {}", exact ? "exact at" : "accounted for at",
                             held, runs.size(), sweep.reason);
  return sweep;
}

}  // namespace

std::string SampleAccount::text() const {
  Strings parts;
  for (size_t cause = 0; cause < kCauseCount; ++cause) {
    if (missing[cause] > 0)
      parts.push_back(fmt::format("{} {}", grouped(missing[cause]), kCauseNames[cause].words));
  }
  return fmt::format("at period {}, {} samples of {} expected{}", grouped(period),
                     grouped(observed), grouped(expected),
                     parts.empty() ? "" : " (" + join(parts, ", ") + ")");
}

JsonValue SampleAccount::json() const {
  JsonValue row = {{"period", period},     {"reference", reference}, {"expected", expected},
                   {"observed", observed}, {"throttles", throttles}, {"allowed", allowed}};
  for (size_t cause = 0; cause < kCauseCount; ++cause)
    row = row.with({{kCauseNames[cause].key, missing[cause]}});
  return row;
}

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
    if (plateau->cause == kSkid && sweep.outcome == Outcome::kHolds) {
      sweep = undecided("skid cannot be told from a fault",
                        "calibrate the skid on a machine that you trust");
    }
    const CauseName& cause = kCauseNames[plateau->cause];
    sweep.reason = fmt::format("a plateau of {} samples from period {} down ({}): {}",
                               grouped(plateau->samples), grouped(plateau->from_period),
                               cause.words, sweep.reason);
    plateau_metrics = {
        {"samples", plateau->samples}, {"from_period", plateau->from_period}, {"cause", cause.key}};
  }
  sweep.metrics = {
      {"periods", rows}, {"plateau", plateau_metrics}, {"unexplained_share", worst_share}};
  return sweep;
}

}  // namespace pmucheck
