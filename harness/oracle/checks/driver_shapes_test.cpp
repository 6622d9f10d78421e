// For every shape that a driver's fault gives, synthetic evidence that has it alone.

#include <gtest/gtest.h>

#include "abi/records/bytes.h"
#include "oracle/checks/testing.h"
#include "portable/workloads/cpu.h"
#include "scenario/workloads/markers.h"

namespace pmucheck {
namespace {

using Fill = std::function<void(uint64_t, Synthetic::Made&)>;
constexpr uint64_t kMillion = 1'000'000;

/// 100 periods of a million cycles, each with a sample that `fill` is given with its number.
Synthetic hardware_samples(const Fill& fill, uint64_t fields = 0, uint64_t flags = 0) {
  Synthetic made(synthetic_event(Kind::kHardware), kMillion, flags, fields);
  made.steady(100, kMillion, [&](uint64_t i, uint64_t time) { fill(i, made.sample(time)); })
      .work->ranges = synthetic_functions();
  return made;
}

/// Counters with these exclude bits and counts, in millions, over one workload.
Synthetic counted_by(const char* workload,
                     const std::vector<std::pair<uint64_t, uint64_t>>& counters) {
  Synthetic made(synthetic_event(Kind::kHardware), 0);
  while (made.run().events.size() < counters.size()) made.add_member();
  Mark& mark = made.work(0, 100 * kMillion, 0);
  mark.operation = op::Work{{workload}};
  for (size_t i = 0; i < counters.size(); ++i) {
    made.run().events[i].attr.flags = counters[i].first;
    mark.readings[i].value = counters[i].second * kMillion;
  }
  return made;
}

Synthetic with_stacks(uint64_t filter, const std::vector<Branch>& stack,
                      const char* workload = "synthetic") {
  Synthetic made =
      hardware_samples([&](uint64_t, Synthetic::Made& sample) { sample.branches = stack; },
                       abi::sample::kBranchStack);
  made.run().events[0].attr.branch_sample_type = filter;
  made.run().marks[0].operation = op::Work{{workload}};
  made.run().code = synthetic_functions();
  return made;
}

Synthetic with_registers(uint64_t mask, uint64_t value, uint64_t fields = 0) {
  Synthetic made = hardware_samples(
      [&](uint64_t, Synthetic::Made& sample) {
        sample.sample.ip = 0x1007;
        sample.registers = Packer(std::endian::native).u64(value).bytes();
        sample.raw = Packer(std::endian::native).u32(1 << 5).bytes() + std::string(56, '\0');
      },
      abi::sample::kRegsUser | fields);
  made.run().events[0].attr.sample_regs_user = mask;
  return made;
}

/// Samples of a load of 0x8000, whose `field` is `value`. The event asks for 3 cycles or more.
Synthetic with_data(uint64_t field, uint64_t value) {
  Synthetic made = hardware_samples(
      [&](uint64_t, Synthetic::Made& sample) {
        sample.sample.ip = 0x1000;
        sample.sample.addr = 0x8000;
        sample.sample.misc |= abi::misc::kExactIp;
        sample.words.assign(64, value);
      },
      abi::sample::kAddr | field);
  made.run().events[0].attr.config1 = 3;
  made.run().marks[0].work->ranges = {{"accesses", 0x1000, 0x2000}, {"words", 0x8000, 0x9000}};
  return made;
}

Example page_that(const char* shape, const std::function<void(Page&)>& change) {
  return altered("mapped-page", shape, [=](Run& run) {
    run.self_monitoring = true;
    change(*run.marks[1].page);
  });
}

const Branch kSoundCall{0x1010, 0x2000, false, true, 4};

/// The leader counts 100 million, and the member so many.
Synthetic throttled_group(uint64_t member) {
  Synthetic made(synthetic_event(Kind::kHardware), kMillion);
  made.add_member();
  made.sample(1);
  made.throttled(2, 2 + Synthetic::kTick);
  made.work(0, 2 * Synthetic::kTick, 100 * kMillion).readings[1].value = member * kMillion;
  return made;
}

TEST(SameCount, AThrottleExcusesOnlyAnEventOutsideTheGroup) {
  Synthetic made = throttled_group(200);
  EXPECT_EQ(found("same-count", made).outcome, Outcome::kViolated);
  made.run().events[1].leader = 1;
  EXPECT_EQ(found("same-count", made).outcome, Outcome::kUndecided);
}

TEST(PreciseData, TheFieldsOfASoundLoadHold) {
  using namespace abi::sample;
  for (const auto& [field, value] :
       {std::pair{kPhysAddr, 0x5000}, {kDataPageSize, 0x1000}, {kDataSrc, 0x142}, {kWeight, 5}})
    EXPECT_EQ(found("precise-data", with_data(field, value)).outcome, Outcome::kHolds) << field;
}

TEST(PreciseData, WhereThePmuTellsTheSourceItIsAPlainHit) {
  using namespace abi::sample;
  constexpr uint64_t kLoadInL1 = 0x142, kTlbHit = 0xa << 26, kLocked = 1 << 25, kInL2 = 0x442;
  const auto shape = [](uint64_t field, uint64_t value, const char* detail) {
    return found("precise-data", with_data(field, value), {}, {{"data_source", detail}}).shape;
  };
  EXPECT_EQ(shape(kDataSrc, kInL2, "kind"), "");
  EXPECT_EQ(shape(kDataSrc, kInL2, "cache"), "wrong-source");
  EXPECT_EQ(shape(kDataSrc, kLoadInL1, "cache"), "");
  EXPECT_EQ(shape(kDataSrc, kLoadInL1 | kLocked, "cache"), "wrong-source");
  EXPECT_EQ(shape(kDataSrc, kLoadInL1, "cache-and-tlb"), "wrong-source");
  EXPECT_EQ(shape(kDataSrc, kLoadInL1 | kTlbHit, "cache-and-tlb"), "");
  EXPECT_EQ(shape(kWeight, (5ULL << 32) | 5, "kind"), "wrong-weight");
}

TEST(BranchEntries, OnlyAChangeOfModeWithNoTypeAtAllHasThatSign) {
  using namespace abi::branch;
  const auto signs = [](uint8_t type) {
    const Synthetic made =
        with_stacks(kAny | kTypeSave, {{0xffff'ffff'8100'0000, 0x2000, false, true, type}});
    return found("branch-entries", made).violations.at(0).signs;
  };
  EXPECT_EQ(signs(0), Strings{"crossing-without-type"});
  EXPECT_EQ(signs(abi::branch_type::kReturn), Strings{});
}

TEST(Errno, WhatATryMeasuresIsHeldAgainstTheBoundsOfItsCase) {
  const auto outcome = [](uint64_t measured) {
    Synthetic made(synthetic_event(Kind::kHardware), 0);
    made.work(0, 1000, 1000);
    Mark& mark = made.act(op::Try{"count-samples", {{"least", 2}, {"most", 4}}, "none"});
    mark.remark = "the number of samples";
    mark.measured = measured;
    return found("errno", made).outcome;
  };
  EXPECT_EQ(outcome(1), Outcome::kViolated);
  EXPECT_EQ(outcome(2), Outcome::kHolds);
  EXPECT_EQ(outcome(4), Outcome::kHolds);
  EXPECT_EQ(outcome(5), Outcome::kViolated);
}

TEST(Errno, OnlyACountThatIsOneRangeOfTheCounterTooHighHasThatSign) {
  const auto signs = [](uint64_t measured) {
    Synthetic made(synthetic_event(Kind::kHardware), 0);
    made.work(0, 1000, 1000);
    Mark& mark = made.act(op::Try{"churn", {{"most", 1000}}, "none"});
    mark.remark = "the largest count that was read";
    mark.measured = measured;
    return found("errno", made).violations.at(0).signs;
  };
  EXPECT_EQ(signs((1ULL << 48) + 1000), Strings{"off-by-48-bits"});
  EXPECT_EQ(signs((1ULL << 48) + 1001), Strings{});
  EXPECT_EQ(signs(1ULL << 47), Strings{});
  EXPECT_EQ(signs((5ULL << 48) - 1000), Strings{"under-48-bits"});
  EXPECT_EQ(signs((5ULL << 48) - 1001), Strings{});
}

TEST(SampleOrigin, AThreadsSampleHasThePidOfItsProcess) {
  const auto shape = [](uint32_t pid) {
    Synthetic made = hardware_samples([&](uint64_t, Synthetic::Made& sample) {
      sample.sample.tid = Synthetic::kPid + 1;
      sample.sample.pid = pid;
    });
    Mark& mark = made.run().marks[0];
    mark.operation = op::Work{{"threads"}};
    mark.work->tasks = {Synthetic::kPid + 1};
    mark.work->tasks_are_threads = true;
    return found("sample-origin", made).shape;
  };
  EXPECT_EQ(shape(Synthetic::kPid), "");
  EXPECT_EQ(shape(Synthetic::kPid + 1), "wrong-task");
}

TEST(Continuity, ARefreshedCounterGivesItsOverflowsAndNoMore) {
  const auto finding = [](uint64_t samples) {
    Synthetic made(synthetic_event(Kind::kHardware), kMillion);
    made.act(op::Refresh{16});
    made.steady(100, kMillion, [&](uint64_t i, uint64_t time) {
      if (i < samples) made.sample(time);
    });
    return found("continuity", made);
  };
  EXPECT_EQ(finding(16).outcome, Outcome::kHolds);
  EXPECT_EQ(finding(100).shape, "step-excess");
  EXPECT_EQ(finding(8).shape, "step-short");
}

TEST(Continuity, WhatAStopDeliversBelongsToTheWorkBeforeItIfTheTaskMakesTheCall) {
  const auto outcome = [](bool self_monitoring) {
    Synthetic made(synthetic_event(Kind::kHardware), kMillion);
    made.run().self_monitoring = self_monitoring;
    made.steady(100, kMillion, [](uint64_t, uint64_t) {});
    Mark& stop = made.act(op::Disable{});
    stop.end += 1000;
    for (uint64_t i = 0; i < 100; ++i) made.sample(stop.begin + i);
    return found("continuity", made).outcome;
  };
  EXPECT_EQ(outcome(true), Outcome::kHolds);
  EXPECT_EQ(outcome(false), Outcome::kViolated);
}

TEST(Continuity, OnlyAPreciseEventMayDropAFewSamplesAtContextSwitches) {
  const auto outcome = [](uint64_t missing, double dead_time) {
    Synthetic made(synthetic_event(Kind::kHardware), kMillion);
    made.steady(200, kMillion,
                [&](uint64_t i, uint64_t time) {
                  if (i >= missing) made.sample(time);
                })
        .work->blocks = 500;
    return found("continuity", made, {{"skid", 10'000}, {"dead_time", dead_time}}).outcome;
  };
  EXPECT_EQ(outcome(12, 1), Outcome::kHolds);
  EXPECT_EQ(outcome(12, 0), Outcome::kViolated);
  EXPECT_EQ(outcome(40, 1), Outcome::kViolated);
}

TEST(PeriodWeight, PeriodsMayNotRunAheadOfTheCountThoughTheSumsMeet) {
  const auto finding = [](uint64_t lead) {
    // The period swings between one million and two, and ends where it began.
    const auto period = [](uint64_t i) { return kMillion + (i % 20 * kMillion / 20); };
    Synthetic made(synthetic_event(Kind::kHardware), 1000, abi::flag::kFreq,
                   abi::sample::kPeriod | abi::sample::kRead);
    uint64_t count = 0;
    made.steady(200, kMillion, [&](uint64_t i, uint64_t time) {
      Synthetic::Made& sample = made.sample(time);
      sample.counts = {{count += period(i)}};
      sample.sample.period = period(i + lead);
    });
    return found("period-weight", made);
  };
  EXPECT_EQ(finding(0).outcome, Outcome::kHolds);
  EXPECT_EQ(finding(1).shape, "period-is-next");
}

TEST(SampleOrigin, OnlySkidGivesTheIdleTaskASampleOfUserMode) {
  const auto shape = [](uint64_t idle) {
    Synthetic made = hardware_samples([&](uint64_t i, Synthetic::Made& sample) {
      sample.sample.tid = i < idle ? 0 : Synthetic::kPid;
    });
    made.run().system_wide = made.run().sees_every_pid = true;
    return found("sample-origin", made).shape;
  };
  EXPECT_EQ(shape(2), "");
  EXPECT_EQ(shape(30), "wrong-task");
}

TEST(FrequencyRate, BatchesAreJudgedByTheirTotal) {
  const auto shape = [](uint64_t samples) {
    Synthetic made(synthetic_event(Kind::kHardware), 1000, abi::flag::kFreq);
    made.work(0, 500 * kMillion, 500 * kMillion);
    for (uint64_t i = 0; i < samples; ++i) made.sample((i / 100 * 70 * kMillion) + i);
    return found("frequency-rate", made, {}, {{"rate_from", "total"}}).shape;
  };
  EXPECT_EQ(shape(500), "");
  EXPECT_EQ(shape(690), "rate-too-high");
}

TEST(FrequencyRate, RoundingExcusesOneEventOfThePeriod) {
  const auto outcome = [](uint64_t period, uint64_t interval) {
    Synthetic made(synthetic_event(Kind::kSoftware), 1000, abi::flag::kFreq, abi::sample::kPeriod);
    made.steady(1000, interval,
                [&](uint64_t, uint64_t time) { made.sample(time).sample.period = period; });
    return found("frequency-rate", made).outcome;
  };
  EXPECT_EQ(outcome(2, 600'000), Outcome::kUndecided);
  EXPECT_EQ(outcome(2, 300'000), Outcome::kViolated);
  EXPECT_EQ(outcome(50, 600'000), Outcome::kViolated);
}

TEST(PreciseContent, WhereTheInterruptTakesTheRegistersTheyMayBeLaterButNotOfTheSameAddress) {
  const auto shape = [](uint64_t next) {
    Synthetic made = hardware_samples(
        [&](uint64_t, Synthetic::Made& sample) {
          sample.sample.ip = 0x1007;
          sample.sample.misc |= abi::misc::kExactIp;
          sample.registers = Packer(std::endian::native).u64(next).bytes();
        },
        abi::sample::kRegsUser);
    made.run().events[0].attr.sample_regs_user = 1;
    return found("precise-content", made, {}, {{"registers_from", "interrupt"}}).shape;
  };
  EXPECT_EQ(shape(0x1070), "");
  EXPECT_EQ(shape(0x1007), "wrong-address");
}

constexpr uint64_t kInKernel = 0xffff'ffff'8100'0000;

Example with_limit(Example example, const char* limit, const Limit& value) {
  example.limits[limit] = value;
  return example;
}

Synthetic with_mixed_registers() {
  Synthetic mixed = hardware_samples(
      [](uint64_t, Synthetic::Made& sample) {
        sample.sample.ip = 0x1007;
        sample.registers = Packer(std::endian::native).u64(0x100e).u64(0x1007).bytes();
      },
      abi::sample::kRegsUser);
  mixed.run().events[0].attr.sample_regs_user = 1 | (1U << markers::kInstructionPointer);
  return mixed;
}

std::vector<Example> branch_examples() {
  using namespace abi::branch;
  Synthetic shallow = with_stacks(kAnyCall, {kSoundCall}, "brstack");
  shallow.run().branch_depth = 16;
  Synthetic shrinking = hardware_samples(
      [](uint64_t i, Synthetic::Made& sample) {
        sample.sample.ip = 0x3008;
        sample.branches = {{0x2010, 0x3000}, {0x1010, 0x2000}};
        if (i < 50) sample.branches.push_back({0x9010, 0x1000});
      },
      abi::sample::kBranchStack);
  shrinking.run().events[0].attr.branch_sample_type = kCallStack;
  Synthetic untimed = with_stacks(kAnyCall, std::vector(32, kSoundCall));
  untimed.run().branch_depth = 32;
  return {
      of("branch-calls", "call-missing", shrinking),
      of("branch-entries", "filter-leaks", with_stacks(kAnyCall, {{kInKernel, 0x1000}})),
      of("branch-entries", "filter-leaks", with_stacks(kAny | kKernel, {kSoundCall})),
      of("branch-entries", "wrong-type", with_stacks(kAny | kTypeSave, {{0x1000, kInKernel}})),
      of("branch-entries", "wrong-flags", with_stacks(kAny, {{0x1010, 0x2000, true}})),
      of("branch-entries", "wrong-flags",
         with_stacks(kAny, {{0x1010, 0x2000, false, true, 4, true}})),
      with_limit(of("branch-entries", "no-cycles", untimed), "timed_depth", {32}),
      planted("branch-calls", "call-missing", 0),
      planted("branch-calls", "wrong-call", 1),
      planted("branch-calls", "another-task", 2),
      planted("branch-entries", "wrong-type", 0),
      planted("branch-entries", "no-prediction", 1),
      planted("branch-entries", "empty-entry", 2),
      of("branch-entries", "wild-target", with_stacks(kAny, {{0x1010, 0x03ff'ffff'8100'0000}})),
      of("branch-entries", "never-full", shallow),
      with_limit(of("branch-entries", "index-stuck", with_stacks(kAny | kHwIndex, {kSoundCall})),
                 "hw_index", {0, "moves"}),
      of("branch-entries", "crossing-missing",
         with_stacks(kAnyReturn | kUser | kKernel, {kSoundCall}, "syscalls"))};
}

}  // namespace

std::vector<Example> driver_examples() {
  using namespace abi::flag;
  Synthetic unfrozen = hardware_samples(
      [](uint64_t i, Synthetic::Made& sample) { sample.counts = {{i}, {i + 500}}; });
  unfrozen.add_member();
  unfrozen.run().marks[0].readings.resize(2, unfrozen.run().marks[0].readings[0]);
  Synthetic twice = with_registers(2, markers::kFactor);
  twice.sample(100 * kMillion).sample.ip = 0x1007;
  const Synthetic leaking_target = hardware_samples([&](uint64_t, Synthetic::Made& sample) {
    Packer raw(std::endian::native);
    raw.u32(1 << 5).u64(0).u64(0).u64(1ULL << 37).u64(0).u64(0).u64(0).u64(0).u64(kInKernel);
    sample.raw = raw.bytes();
  });
  std::vector<Example> examples = {
      planted("precise-data", "wrong-data-address", 0),
      of("precise-data", "wrong-physical-address", with_data(abi::sample::kPhysAddr, 0x5008)),
      of("precise-data", "wrong-physical-address", with_data(abi::sample::kDataPageSize, 0)),
      of("precise-data", "wrong-source", with_data(abi::sample::kDataSrc, 4)),
      of("precise-data", "wrong-weight", with_data(abi::sample::kWeight, 2)),
      of("precise-content", "wrong-registers", with_registers(1U << markers::kStackPointer, 0)),
      with_limit(of("precise-content", "mixed-registers", with_mixed_registers()), "registers_from",
                 {0, "interrupt"}),
      of("kernel-address", "kernel-registers", with_registers(1ULL << SP_REGISTER, kInKernel)),
      with_limit(of("kernel-address", "kernel-raw", leaking_target), "raw_data", {0, "ibs-op"}),
      of("sample-address", "claims-exact",
         [] {
           Synthetic made = hardware_samples([](uint64_t, Synthetic::Made& sample) {
             sample.sample.ip = 0x1000;
             sample.sample.misc |= abi::misc::kExactIp;
           });
           made.run().code = synthetic_functions();
           return made;
         }()),
      altered("multiplexing", "wrong-time",
              [](Run& run) {
                run.rival_readings[0].value += run.rival_readings[1].value * 9 / 10;
                run.rival_readings[1].value /= 10;
              }),
      planted("same-count", "counts-differ", 0),
      of("same-count", "counts-differ", throttled_group(50)),
      of("same-count", "member-runs-while-throttled", throttled_group(200)),
      of("same-count", "modes-differ",
         counted_by("synthetic", {{kExcludeUser, 10}, {kExcludeKernel, 50}, {0, 100}})),
      of("same-count", "counts-excluded", counted_by("synthetic", {{0, 100}, {kExcludeHost, 100}})),
      of("same-count", "counts-excluded", counted_by("brstack", {{0, 100}, {kExcludeUser, 100}})),
      with_limit(of("same-count", "not-frozen", unfrozen), "read_skew", {32}),
      planted("sample-spacing", "early", 0),
      planted("sample-spacing", "drifts", 1),
      altered("sample-spacing", "counts-differ", [](Run& run) { run.reference->value /= 2; }),
      planted("whole-blocks", "no-whole-block", 0),
      with_limit(planted("whole-blocks", "alerts-missed", 0, 0), "largest_batch", {100}),
      altered("whole-blocks", "unexplained-shortfall", [](Run& run) { run.reference->value *= 2; }),
      altered("whole-blocks", "excess", [](Run& run) { run.reference->value /= 2; }),
      planted("precise-content", "wrong-address", 0),
      planted("precise-content", "wrong-registers", 1),
      of("precise-content", "wrong-flags", with_registers(1U << markers::kFlags, 0)),
      with_limit(of("precise-content", "wrong-raw",
                    with_registers(2, markers::kFactor, abi::sample::kRaw)),
                 "raw_data", {0, "ibs-op"}),
      of("precise-content", "repeated", twice),
      of("precise-content", "wrong-segment", with_registers(1U << markers::kStackSegment, 0)),
      of("continuity", "wrong-period",
         hardware_samples(
             [](uint64_t, Synthetic::Made& sample) { sample.sample.period = 2 * kMillion; },
             abi::sample::kPeriod)),
      page_that("wrong-index", [](Page& page) { page.pmc_trapped = true; }),
      with_limit(page_that("wrong-index", [](Page& page) { page.capabilities |= 4; }), "index",
                 {0, "required"}),
      page_that("wrong-timer", [](Page& page) { page.age = kMillion; }),
      altered("errno", "wrong-outcome",
              [](Run& run) { run.marks[1].remark = "the task was killed"; }),
      altered("sample-content", "trampoline-shown",
              [](Run& run) { run.code = {{"[uprobes]", 19, 20}}; })};
  std::ranges::move(branch_examples(), std::back_inserter(examples));
  return examples;
}

}  // namespace pmucheck
