// The ledger and its causes, on synthetic evidence under the generic limits.

#include <gtest/gtest.h>

#include "oracle/checks/testing.h"

namespace pmucheck {
namespace {

using enum Outcome;

TEST(Settle, HasOneRule) {
  const Row row{{100, 110},
                0,
                {{"guess", Basis::kGuess, 20, 5},
                 {"limit", Basis::kLimit, 2, 2},
                 {"stall", Basis::kMeasured, 10, 0, 0.08}}};
  const std::vector<std::pair<uint64_t, Outcome>> table = {
      {67, kViolated}, {68, kUndecided},  {91, kUndecided}, {92, kHolds},
      {112, kHolds},   {113, kUndecided}, {118, kViolated}};
  for (const auto& [seen, outcome] : table)
    EXPECT_EQ(settle({row.due, seen, row.allowances}).outcome, outcome) << seen;
  EXPECT_EQ(row.bounds(), (Range{88, 112}));
}

constexpr uint64_t kPeriod = 100'000;

TEST(Throttles, OneThatOvertakesTheLastUnthrottleLastsUntilTheNext) {
  const auto outcome = [](uint64_t samples_a_tick) {
    constexpr uint64_t kTick = Synthetic::kTick, kBudget = 20;
    Synthetic made(synthetic_event(Kind::kHardware), kTick / 100);
    made.run().max_sample_rate = made.run().max_sample_rate_after = kBudget * 1'000'000'000 / kTick;
    made.work(0, 50 * kTick, 50 * kTick).readings[0].value = 50 * kBudget * kTick / 100;
    for (uint64_t tick = 0; tick < 50; ++tick) {
      const uint64_t time = (tick * kTick) + (kBudget * kTick / 100);
      for (uint64_t i = 0; i < samples_a_tick; ++i) made.sample(time - 1);
      made.add(Throttle{Synthetic::at(time), true});
      if (tick > 0) made.add(Throttle{Synthetic::at(time + 1), false});
    }
    return found("continuity", made).outcome;
  };
  EXPECT_NE(outcome(20), kViolated);
  EXPECT_EQ(outcome(10), kViolated);
}

TEST(Throttles, OneThatAPausedRingHasDroppedCostsATickAtMost) {
  const auto outcome = [](uint64_t missing_ticks) {
    constexpr uint64_t kPerTick = Synthetic::kTick / kPeriod;
    Synthetic made(synthetic_event(Kind::kHardware), kPeriod);
    made.run().max_sample_rate = made.run().max_sample_rate_after = 1000;
    made.throttled(1, 2);
    made.steady(10 * kPerTick, kPeriod, [&](uint64_t, uint64_t time) { made.sample(time); });
    made.act(op::PauseOutput{});
    made.act(op::PauseOutput{false});
    made.steady(10 * kPerTick, kPeriod,
                [&](uint64_t i, uint64_t time) {
                  if (i >= missing_ticks * kPerTick) made.sample(time);
                })
        .readings[0]
        .value -= missing_ticks * Synthetic::kTick;
    return found("continuity", made).outcome;
  };
  EXPECT_EQ(outcome(1), kHolds);
  EXPECT_EQ(outcome(2), kViolated);
}

/// A run of 1,000 periods, which `change` gives a cause of missing samples.
struct Excused {
  const char* name;
  Kind kind;
  std::function<void(Synthetic& made, Mark& mark)> change;
  /// With so many samples missing it holds, and with one more than the second it is violated.
  uint64_t most_held;
  uint64_t most_undecided = most_held;
};

Outcome outcome_without(const Excused& run, uint64_t missing) {
  Synthetic made(synthetic_event(run.kind), kPeriod);
  made.run().ring_bytes = Draft::kUsualRingBytes;
  made.run().max_sample_rate = made.run().max_sample_rate_after = 100'000;
  made.run().tick = 3'333'333;
  Mark& mark = made.steady(1000, kPeriod, [&](uint64_t i, uint64_t time) {
    if (i >= missing) made.sample(time);
  });
  run.change(made, mark);
  return found("sample-count", made).outcome;
}

void throttle_for_a_fifth(Synthetic& made, Mark& mark) {
  for (uint64_t i = 0; i < 10; ++i) made.throttled(i * 20 * kPeriod, (i + 1) * 20 * kPeriod);
  mark.readings[0].value -= 200 * kPeriod;
}

void throttle_at_a_low_limit(Synthetic& made, Mark& mark) {
  made.run().max_sample_rate = made.run().max_sample_rate_after = 3000;
  throttle_for_a_fifth(made, mark);
}

void lose_50(Synthetic& made, Mark& mark) {
  made.run().ring_bytes = 4096;
  mark.readings[0].lost = 50;
}

void be_off_for_a_fifth(Synthetic& /*made*/, Mark& mark) {
  mark.readings[0].running -= 200 * kPeriod;
  mark.readings[0].value -= 200 * kPeriod;
}

std::vector<Excused> excused_runs() {
  using enum Kind;
  return {
      {"nothing, on an exact event", kSoftware, [](Synthetic&, Mark&) {}, 0},
      {"the tolerance of a PMU", kHardware, [](Synthetic&, Mark&) {}, 12},
      {"a loss from a full ring", kSoftware, lose_50, 50},
      {"a loss from a ring with room", kSoftware,
       [](Synthetic&, Mark& mark) { mark.readings[0].lost = 50; }, 0},
      {"a loss from a ring that the reader kept low", kSoftware,
       [](Synthetic& made, Mark& mark) {
         lose_50(made, mark);
         mark.fullest_ring = 2048;
       },
       0},
      {"a large loss", kSoftware,
       [](Synthetic& made, Mark& mark) {
         lose_50(made, mark);
         mark.readings[0].lost = 500;
       },
       100, 500},
      {"what a driver drops", kHardware,
       [](Synthetic&, Mark& mark) { mark.readings[0].lost = 500; }, 62},
      {"throttles after a whole budget", kHardware, throttle_at_a_low_limit, 219},
      {"throttles of which two had a budget before them", kHardware, throttle_for_a_fifth, 63},
      {"throttles of an event that counts by one", kSoftware, throttle_at_a_low_limit, 0},
      {"a busy PMU", kHardware, be_off_for_a_fifth, 12, 212},
      {"rivals", kHardware,
       [](Synthetic& made, Mark& mark) {
         made.run().rivals = 8;
         be_off_for_a_fifth(made, mark);
       },
       210},
      {"a time_running that the count belies", kHardware,
       [](Synthetic&, Mark& mark) { mark.readings[0].running /= 2; }, 12},
      // Four standard errors and the tolerance come on top of a stall, and then a phase lock.
      {"a stall", kClock,
       [](Synthetic&, Mark& mark) { mark.work->turn_time.back() -= 100 * kPeriod; }, 152, 163},
      {"a long stall", kClock,
       [](Synthetic&, Mark& mark) { mark.work->turn_time.back() -= 625 * kPeriod; }, 500, 768},
      {"re-arming", kSoftware,
       [](Synthetic& made, Mark& mark) {
         made.run().signal = Signal::kRearm;
         mark.readings[0].value /= 10;
       },
       1},
  };
}

TEST(Ledger, AnEventOfContextSwitchesMayMissOnlyWhatItsCountLacksBeforeItIsRearmed) {
  const auto outcome = [](uint64_t uncounted, uint64_t unsampled) {
    Event event = synthetic_event(Kind::kSoftware);
    event.attr.config = abi::software::kContextSwitches;
    Synthetic made(event, 1);
    made.run().signal = Signal::kRearm;
    for (uint64_t i = unsampled; i < 100; ++i) made.sample(1 + i);
    Mark& mark = made.work(0, 1'000'000'000, 100 - uncounted);
    mark.reference = made.run().reference = Reading{100, 1'000'000'000, 1'000'000'000};
    return found("sample-count", made).outcome;
  };
  EXPECT_EQ(outcome(3, 3), kHolds);
  EXPECT_EQ(outcome(3, 6), kViolated);
}

TEST(Ledger, EachCauseExcusesUpToItsBoundAndNoMore) {
  for (const Excused& run : excused_runs()) {
    uint64_t held = 0;
    uint64_t undecided = 0;
    for (uint64_t step = 512; step > 0; step /= 2) {
      if (held + step < 1000 && outcome_without(run, held + step) == kHolds) held += step;
      if (undecided + step < 1000 && outcome_without(run, undecided + step) != kViolated)
        undecided += step;
    }
    EXPECT_EQ(std::pair(held, undecided), std::pair(run.most_held, run.most_undecided)) << run.name;
  }
}

/// The model and the ledger together: operations in, and what is due in the step after them out.
TEST(Ledger, OperationsDecideWhatIsDue) {
  struct Due {
    std::vector<Operation> operations;
    size_t event;
    Range counted;
    Range written;
  };
  const std::vector<Due> table = {{{}, 0, {100, 100}, {10, 10}},
                                  {{}, 1, {100, 100}, {10, 10}},
                                  {{op::Disable{}}, 0, {0, 0}, {0, 0}},
                                  {{op::Disable{}}, 1, {0, 0}, {0, 0}},
                                  {{op::Disable{}, op::Enable{}}, 1, {100, 100}, {10, 10}},
                                  {{op::Toggle{false, 1}}, 0, {100, 100}, {10, 10}},
                                  {{op::Toggle{false, 1}}, 1, {0, 0}, {0, 0}},
                                  {{op::Toggle{false, 1, 1}, op::Enable{}}, 1, {0, 0}, {0, 0}},
                                  {{op::ToggleOwned{false}}, 1, {0, 0}, {0, 0}},
                                  {{op::SetPeriod{4}}, 0, {100, 100}, {25, 25}},
                                  {{op::SetPeriod{4}}, 1, {100, 100}, {10, 10}},
                                  {{op::SetFilter{"none", 0}}, 0, {0, 0}, {0, 0}},
                                  {{op::PauseOutput{}}, 1, {100, 100}, {0, 0}},
                                  {{op::SetOutput{false, 1}}, 0, {100, 100}, {10, 10}},
                                  {{op::SetOutput{false, 1}}, 1, {100, 100}, {0, 0}},
                                  {{op::Disable{}, op::Refresh{30}}, 0, {30, 30}, {3, 3}},
                                  {{op::JoinCgroup{"outside"}}, 0, {0, 0}, {0, 0}}};
  for (const Due& due : table) {
    Synthetic made({"syscalls:sys_enter_getppid", "", {.type = abi::type::kTracepoint}}, 10);
    made.run().events.push_back(made.run().events[0]);
    for (const Operation& operation : due.operations) made.act(operation).readings.resize(2);
    made.work(100, 200, 0).work->known = {Source::kSyscall, 100, 0, true};
    const Model model(made.run(), due.event);
    const Limits limits = generic_limits(*find_check("known-work"), made.run().events[0]);
    const Tally no_records(made.run());
    const Ledger ledger({model, limits, no_records}, Against::kKnownWork);
    SCOPED_TRACE(&due - table.data());
    EXPECT_EQ(ledger.counted(model.steps().back()).due, due.counted);
    EXPECT_EQ(ledger.written(&model.steps().back()).due, due.written);
  }
}

}  // namespace
}  // namespace pmucheck
