#include <cerrno>
#include <cmath>
#include <numeric>

#include "base/clock.h"
#include "live/executor/executor.h"
#include "oracle/numbers.h"

namespace pmucheck {
namespace {

/// With fewer samples in a step, a check's slack of a few samples hides a real loss.
constexpr double kEnoughSamples = 150;
/// A case that needs a longer stretch of its work than this factor skips, rather than hold up the
/// run.
constexpr double kMostLengthening = 16;

/// The overflows that a tick may have: the one that reaches the budget throttles.
double room_in_tick(const Capacity& capacity) {
  const double hz = std::round(1e9 / real(capacity.tick));
  return std::max(std::ceil(real(capacity.max_sample_rate) / hz) - 1, 1.0);
}

/// Calls `change` for each workload that goes on for a time, with the period then in force.
template <typename Change>
void for_timed_work(Draft& draft, Change change) {
  uint64_t period = draft.period;
  for (Operation& operation : draft.operations) {
    if (const auto* set = std::get_if<op::SetPeriod>(&operation)) period = set->period;
    Workload* workload = workload_of(operation);
    if (workload == nullptr) continue;
    Workload& work = workload->inner.empty() ? *workload : workload->inner[0];
    if (work["ms"] > 0) change(work, real(period));
  }
}

/// Lengthens each workload by up to `factor`, as far as it takes to get enough samples.
void lengthen(Draft& draft, double factor, double pace) {
  constexpr uint64_t kLeastSampleBytes = 48;
  // A ring that is not drained is there to be filled, several times over.
  const bool overflows_ring = !draft.drains && draft.ring_bytes() < Draft::kUsualRingBytes;
  const uint64_t to_fill = overflows_ring ? 4 * draft.ring_bytes() / kLeastSampleBytes : 0;
  const double samples = std::max(kEnoughSamples, real(to_fill));
  for_timed_work(draft, [&](Workload& work, double period) {
    const auto ms = real(work["ms"]);
    const double interval = period > 0 ? period / pace : 1e9 / real(draft.frequency);
    work.values["ms"] = static_cast<uint64_t>(std::ceil(
        std::clamp(samples * interval / 1e6, ms, ms * std::min(factor, kMostLengthening))));
  });
}

template <typename Change>
void change_periods(Draft& draft, Change change) {
  draft.period = change(draft.period);
  for (Operation& operation : draft.operations) {
    if (auto* set = std::get_if<op::SetPeriod>(&operation)) set->period = change(set->period);
  }
}

double shortest_period(const Draft& draft) {
  uint64_t shortest = draft.period;
  for (const Operation& operation : draft.operations) {
    if (const auto* set = std::get_if<op::SetPeriod>(&operation))
      shortest = std::min(shortest, set->period);
  }
  return real(shortest);
}

/// For a PMU or a timer that interrupts at each overflow. Half of the room is left for a change of
/// pace, and for the kernel to lower its limit.
void fit_to_interrupts(Draft& draft, const Capacity& capacity) {
  const double least = 2 * (capacity.pace * real(capacity.tick)) / room_in_tick(capacity);
  // Cases are written for an event a nanosecond or more. A slower one gets shorter periods.
  constexpr double kMostShortening = 8;
  const double shortening =
      std::clamp(std::exp2(std::floor(-std::log2(capacity.pace))), 1.0, kMostShortening);
  const double factor = std::ceil(least * shortening / shortest_period(draft));
  change_periods(draft, [&](uint64_t period) {
    return static_cast<uint64_t>(std::ceil(real(period) * factor / shortening));
  });
  lengthen(draft, factor, capacity.pace);
}

/// Hardware may round an interval to a multiple of its least. That is a whole number of
/// microseconds, so a multiple that shares a factor with 10 would be phase-locked to the tick.
uint64_t facility_period(const SamplingFacility& facility, double wanted) {
  auto multiple = static_cast<uint64_t>(std::ceil(wanted / real(facility.least_period)));
  while (std::gcd(multiple, 10U) != 1) ++multiple;
  return std::min(multiple * facility.least_period, facility.greatest_period);
}

/// The driver delivers a batch at once, and all of it counts against one tick's budget. Where a
/// block is too much for that, the workload naps, since a schedule-out drains a smaller batch.
/// `multiple` is of the shortest period that leaves a batch some ticks to fill.
void fit_to_facility(Draft& draft, const Capacity& capacity, const SamplingFacility& facility,
                     double multiple) {
  // Only a share of the budget is used, since a nap comes late by an iteration of the workload.
  constexpr double kUsedShare = 0.8;
  constexpr double kLeastTicksToNap = 4;
  const double room = room_in_tick(capacity);
  const double in_tick = capacity.pace * real(capacity.tick);
  // A program cannot nap while it starts. That takes 15 ms under emulation.
  constexpr double kProgramStart = 25e6;
  const bool execs = draft.has<op::Exec>();
  // A nap's batch can grow by a program's start, or by a step that ends within the same tick.
  const double on_top = in_tick + (execs ? kProgramStart * capacity.pace : 0);
  const double least =
      (std::max(kLeastTicksToNap * in_tick, on_top) + on_top) / (kUsedShare * room);
  const double factor = multiple * least / shortest_period(draft);
  change_periods(draft,
                 [&](uint64_t period) { return facility_period(facility, real(period) * factor); });
  lengthen(draft, kMostLengthening, capacity.pace);
  // Only its switch records tell how often a child or a command was scheduled in.
  for (const Workload& workload : draft.workloads()) {
    if (!workload.inner.empty()) draft.flags |= abi::flag::kContextSwitch;
  }
  if (SamplingFacility::kBlockEntries + (in_tick / least) < kUsedShare * room) return;
  if (throttles_every_batch(capacity)) {
    // Only a count that the samples are held against suffers from the throttling.
    if (!draft.reference && draft.events.size() < 2) return;
    throw Unavailable(
        fmt::format("kernel.perf_event_max_sample_rate is {}, which throttles any batch of the "
                    "sampling facility that has over {} samples",
                    capacity.max_sample_rate, room),
        fmt::format("as root, sysctl kernel.perf_event_max_sample_rate={}, or add --tune-system",
                    kDefaultSampleRate));
  }
  // Between two tasks that inherited the same events, the kernel swaps them and drains nothing.
  for (Operation& operation : draft.operations) {
    Workload* workload = workload_of(operation);
    if (workload != nullptr && workload->takes("together")) workload->values["together"] = 1;
  }
  for_timed_work(draft, [&](Workload& work, double period) {
    if (!work.takes("nap")) return;
    work.values["nap"] =
        static_cast<uint64_t>(((kUsedShare * room * period) - on_top) / capacity.pace / 1000);
  });
}

/// The driver refuses a period that is faster than the rate limit, but its batches are throttled
/// at any.
void provoke_facility(Draft& draft, const Capacity& capacity, const SamplingFacility& facility) {
  const double least = capacity.pace * 1e9 / real(capacity.max_sample_rate);
  change_periods(draft, [&](uint64_t) { return facility_period(facility, least); });
  lengthen(draft, kMostLengthening, capacity.pace);
}

/// A quarter is kept free, since the kernel can lower its limit again.
uint64_t highest_frequency(uint64_t limit) { return limit - (limit / 4); }

/// In frequency mode `set-period` sets a frequency, which keeps its ratio to the first one.
Draft under_rate_limit(const Recipe& recipe, uint64_t limit) {
  Draft draft = recipe.draft;
  if (limit == 0 || draft.frequency == 0) return draft;
  uint64_t asked = draft.frequency;
  for (const Operation& operation : draft.operations) {
    if (const auto* set = std::get_if<op::SetPeriod>(&operation))
      asked = std::max(asked, set->period);
  }
  const uint64_t highest = highest_frequency(limit);
  if (asked <= highest) return draft;
  const auto lower = [&](uint64_t& frequency) {
    frequency = std::max<uint64_t>(whole(real(frequency) * real(highest) / real(asked)), 1);
  };
  lower(draft.frequency);
  for (Operation& operation : draft.operations) {
    if (auto* set = std::get_if<op::SetPeriod>(&operation)) lower(set->period);
  }
  if (recipe.fits_machine) lengthen(draft, real(asked) / real(highest), 0);
  return draft;
}

/// The frequency of a copy of `first` with these settings; 0 if the copy has none.
uint64_t frequency_of(Attr first, const Settings& with) {
  apply_settings(first, with);
  return first.has(abi::flag::kFreq) ? first.sample_period : 0;
}

/// The frequency that a try gives to IOC_PERIOD; 0 if it gives none.
uint64_t new_frequency_of(const op::Try& call, const Attr& first) {
  const bool sets_one = call.call == "period" && frequency_of(first, call.with) > 0;
  return sets_one && call.with.contains("value") ? call.with.at("value") : 0;
}

bool may_give_einval(const op::Try& call) { return contains(errnos_of(call), "EINVAL"); }

}  // namespace

uint64_t time_for_further_cpus(const Draft& draft, size_t cpus) {
  // A round also has to migrate, and its workloads may share their CPU.
  constexpr uint64_t kMigrationMs = 50, kSlowdown = 4;
  if (!draft.on_each_cpu) return 0;
  uint64_t round = kMigrationMs;
  for (const Workload& workload : draft.workloads())
    round += kSlowdown * workload.innermost()["ms"];
  return above(cpus, 1) * round * 1'000'000;
}

uint64_t rate_for_whole_blocks(uint64_t tick) {
  // A tick can see two blocks, and the rest of one at a schedule-out.
  return 3 * SamplingFacility::kBlockEntries * kSecond / std::max<uint64_t>(tick, 1);
}

bool throttles_every_batch(const Capacity& capacity) {
  // A schedule-in may cost a sample, which must stay a small part of a batch.
  constexpr double kLeastBatch = 16;
  return capacity.facility && capacity.tick > 0 && capacity.max_sample_rate > 0 &&
         room_in_tick(capacity) < kLeastBatch;
}

void fit_frequency(Settings& with, const Attr& first, uint64_t limit) {
  if (limit == 0 || frequency_of(first, with) <= limit) return;
  with.erase("sample_period");
  with["sample_freq"] = highest_frequency(limit);
}

void fit_frequency(op::Try& call, const Attr& first, uint64_t limit) {
  if (limit == 0 || call.with.contains("least") || call.with.contains("most")) return;
  if (call.call != "open" || !may_give_einval(call)) fit_frequency(call.with, first, limit);
  if (new_frequency_of(call, first) > limit && !may_give_einval(call))
    call.with["value"] = highest_frequency(limit);
}

void excuse_by_rate_limit(const op::Try& call, const Attr& first, uint64_t limit, Mark& mark) {
  uint64_t refused = frequency_of(first, call.with);
  if (mark.result == op::Try::kMade) {
    if (may_give_einval(call)) return;
    if (call.call == "period") refused = new_frequency_of(call, first);
  }
  if (mark.error != EINVAL || limit == 0 || refused <= limit) return;
  mark.result = op::Try::kOverRateLimit;
  mark.remark = over_rate_limit(refused, limit);
}

std::vector<Draft> runs_of(const Recipe& recipe, const Capacity& capacity) {
  const Draft& draft = recipe.draft;
  if (draft.period == 0) return {under_rate_limit(recipe, capacity.max_sample_rate)};
  const bool fits =
      recipe.fits_machine && capacity.pace > 0 && capacity.tick > 0 && capacity.max_sample_rate > 0;
  std::vector<Draft> runs;
  for (const uint64_t period : recipe.sweeps() ? recipe.sweep : std::vector{draft.period}) {
    Draft& run = runs.emplace_back(draft);
    run.period = period;
    if (!fits) continue;
    if (capacity.facility && draft.expects_throttling) {
      provoke_facility(run, capacity, *capacity.facility);
    } else if (capacity.facility) {
      // A sweep keeps its order, each period twice the next shorter one.
      const auto shorter =
          std::ranges::count_if(recipe.sweep, [&](uint64_t other) { return other < period; });
      fit_to_facility(run, capacity, *capacity.facility, std::exp2(shorter));
    } else if (!recipe.sweeps() && !draft.expects_throttling) {
      fit_to_interrupts(run, capacity);
    }
  }
  return runs;
}

}  // namespace pmucheck
