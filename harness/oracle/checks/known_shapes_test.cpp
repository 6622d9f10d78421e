// For every shape of the checks that go by known work, synthetic evidence that has it alone.

#include <gtest/gtest.h>

#include <cerrno>

#include "abi/records/bytes.h"
#include "oracle/checks/testing.h"

namespace pmucheck {
namespace {

constexpr uint32_t kWorker = Synthetic::kPid;
using Change = std::function<void(Synthetic&)>;

/// Adds a step of 100 known faults, with so many samples.
Mark& add_faults(Synthetic& made, uint64_t samples = 100, uint32_t tid = kWorker) {
  Mark& mark = made.steady(100, 1, [&](uint64_t i, uint64_t time) {
    for (uint64_t n = i; n < samples; n += 100) made.sample(time, tid);
  });
  mark.work->known = {Source::kFault, 100, 0, true};
  return mark;
}

Example known(const char* shape, const Change& change, uint64_t flags = 0) {
  Synthetic made(synthetic_event(Kind::kSoftware), 1, flags);
  made.run().ring_bytes = 1 << 20;
  made.run().events[0].attr.read_format |= abi::format::kTimeEnabled | abi::format::kTimeRunning;
  add_faults(made);
  change(made);
  return of("known-work", shape, made);
}

Mark& add_children(Synthetic& made, const std::vector<uint32_t>& tids, uint32_t sampled_as) {
  Mark& mark = add_faults(made, 100 * tids.size(), sampled_as);
  mark.operation = op::Work{{"forks"}};
  mark.work->tasks = tids;
  mark.work->faults = 100 * tids.size();
  mark.readings[0].value += 100 * (tids.size() - 1);
  return mark;
}

std::vector<Example> examples_of_counts() {
  return {planted("known-work", "samples-short", 0),
          planted("known-work", "count-short", 1),
          known("count-excess", [](Synthetic& made) { add_faults(made).readings[0].value += 40; }),
          known("counts-while-off",
                [](Synthetic& made) {
                  const Reading before = made.act(op::Disable{}).readings[0];
                  add_faults(made, 0).readings[0] = {200, before.enabled, before.running, 0};
                }),
          known("not-reset", [](Synthetic& made) { made.act(op::Reset{}); }),
          known("wrong-time", [](Synthetic& made) { add_faults(made).work->slept = 1000; }),
          known("samples-excess", [](Synthetic& made) { add_faults(made, 140); }),
          known(
              "wrong-task", [](Synthetic& made) { add_children(made, {7}, kWorker); },
              abi::flag::kInherit),
          known("wrong-id", [](Synthetic& made) { made.sample(50).sample.id = 9; }),
          known("wrong-read", [](Synthetic& made) { made.sample(50).counts = {{101}}; }),
          known(
              "no-read-record",
              [](Synthetic& made) {
                add_children(made, {7}, 7);
                add_children(made, {8}, 8);
              },
              abi::flag::kInherit | abi::flag::kInheritStat),
          known("wrong-losses", [](Synthetic& made) { made.act(op::Read{}).readings[0].lost = 1; }),
          known(
              "no-wakeup", [](Synthetic& made) { made.act(op::Poll{}, 0); }, abi::flag::kWatermark),
          known("wrong-hangup", [](Synthetic& made) { made.act(op::Exit{}, 0); }),
          known("wrong-signals",
                [](Synthetic& made) {
                  made.run().signal = Signal::kOverflow;
                  made.act(op::End{}, 99);
                }),
          known("signals-extra", [](Synthetic& made) {
            made.run().signal = Signal::kOverflow;
            made.act(op::End{}, 9999);
          })};
}

std::vector<Example> examples_of_calls() {
  const auto tried = [](const char* shape, const char* due, int error) {
    return altered("errno", shape, [=](Run& run) {
      run.marks[1].operation = op::Try{"open", {}, due};
      run.marks[1].error = error;
    });
  };
  const auto unpinned = [](Run& run, uint64_t flags) {
    run.events[0].attr.flags = (run.events[0].attr.flags & ~abi::flag::kPinned) | flags;
  };
  return {
      planted("errno", "accepted", 0),
      tried("refused", "none", EINVAL),
      tried("wrong-errno", "E2BIG ENOENT", EINVAL),
      planted("multiplexing", "wrong-time", 0),
      altered("multiplexing", "never-rotated", [](Run& run) { run.rival_readings[0] = {0, 1, 0}; }),
      altered("multiplexing", "wrong-time",
              [](Run& run) {
                run.rival_readings[1].running += std::exchange(run.rival_readings[0].running, 0);
              }),
      altered("multiplexing", "pinned-multiplexed",
              [](Run& run) { run.marks[0].readings[0].running /= 2; }),
      altered("multiplexing", "exclusive-shared",
              [=](Run& run) { unpinned(run, abi::flag::kExclusive); }),
      altered("multiplexing", "group-split",
              [](Run& run) {
                run.events.push_back(run.events[0]);
                run.marks[0].readings.push_back({1});
              }),
      planted("mapped-page", "wrong-count", 0),
      altered("mapped-page", "wrong-time", [](Run& run) { run.marks[1].page->running = 0; }),
      altered("mapped-page", "stale-while-waiting",
              [](Run& run) {
                for (Mark& mark : run.marks) mark.readings[0] = {.enabled = 1000};
                run.rival_readings = {{1, 1000, 1000}};
                Page& page = *run.marks[1].page;
                page.count = page.enabled = page.running = 0;
              }),
      altered("mapped-page", "wrong-header", [](Run& run) { run.marks[1].page->data_offset = 0; })};
}

/// The check's sound evidence, with each of its records passed through `change`.
Example rewritten(const char* check, const char* shape,
                  const std::function<void(RawRecord, Sink&)>& raw,
                  const std::function<void(Sample, Sink&)>& sampled = {}) {
  struct Rewriter : Sink {
    std::function<void(const RawRecord&)> raw;
    std::function<void(const Sample&)> sample;
    void on_raw(const RawRecord& record) override { raw(record); }
    void on_sample(const Sample& record) override { sample(record); }
  };
  Example example = planted(check, shape, 0, 0);
  example.trial[0].replay = [=, sound = example.trial[0].replay](Sink& sink) {
    Rewriter rewriter;
    rewriter.raw = [&](const RawRecord& record) { raw(record, sink); };
    rewriter.sample = [&](const Sample& sample) { sampled(sample, sink); };
    sound(rewriter);
  };
  return example;
}

std::vector<Example> examples_of_records() {
  const auto landmark = [](const char* shape, const std::function<void(Attr&, Landmark&)>& change) {
    return altered("sample-content", shape,
                   [=](Run& run) { change(run.events[0].attr, *run.marks[0].work->landmark); });
  };
  return {planted("side-band", "record-missing", 0),
          altered("side-band", "record-unasked",
                  [](Run& run) { run.events[0].attr.flags &= ~abi::flag::kMmap; }),
          rewritten("side-band", "record-repeated",
                    [](RawRecord record, Sink& sink) {
                      sink.on_raw(record);
                      sink.on_raw(record);
                    }),
          rewritten("side-band", "wrong-sample-id",
                    [](RawRecord record, Sink& sink) {
                      record.cpu = 1;
                      sink.on_raw(record);
                    }),
          planted("switch-pairs", "wrong-task", 0),
          altered("switch-pairs", "switches-missing",
                  [](Run& run) { run.marks[0].work->preemptions = 1; }),
          rewritten("switch-pairs", "unpaired",
                    [](RawRecord record, Sink& sink) {
                      if (record.misc != 0) sink.on_raw(record);
                    }),
          planted("overwrite", "newest-missing", 0),
          altered("overwrite", "oldest-missing", [](Run& run) { run.ring_bytes *= 2; }),
          rewritten("overwrite", "out-of-sequence", {},
                    [](Sample sample, Sink& sink) {
                      sink.on_sample(sample);
                      sink.on_sample(sample);
                    }),
          planted("sample-content", "wrong-stack", 0),
          planted("sample-content", "wrong-callchain", 1),
          landmark("sample-missing", [](Attr&, Landmark& known) { ++known.ip; }),
          landmark("wrong-field",
                   [](Attr& attr, Landmark& known) {
                     attr.sample_type |= abi::sample::kAddr;
                     known.address = 1;
                   }),
          landmark("wrong-registers",
                   [](Attr& attr, Landmark&) { attr.sample_type |= abi::sample::kRegsUser; }),
          landmark("entry-caller-missing", [](Attr& attr, Landmark& known) {
            attr = {.type = 9,
                    .sample_period = 1,
                    .sample_type = abi::sample::kCallchain,
                    .probe = "/program"};
            known.called = known.ip;
          })};
}

TEST(SwitchPairs, OnlyAProfileLetsAnotherProgramsTaskRunWithoutRecords) {
  const auto outcome = [](uint32_t unrecorded, const std::map<std::string, double>& limits) {
    Synthetic made(synthetic_event(Kind::kSoftware), 1);
    const auto add = [&](uint64_t time, uint16_t misc, uint32_t own, uint32_t other) {
      made.add(Synthetic::Raw{{Synthetic::at(time, own), abi::record::kSwitchCpuWide, misc},
                              Packer(std::endian::native).u32(other).u32(other).bytes()});
    };
    made.steady(100, 1000,
                [&](uint64_t i, uint64_t time) {
                  add(time, abi::misc::kSwitchOut, kWorker, i == 50 ? unrecorded : 7);
                  add(time, 0, 7, i == 50 ? unrecorded : kWorker);
                })
        .work->tasks = {8};
    return found("switch-pairs", made, limits).outcome;
  };
  EXPECT_EQ(outcome(341, {}), Outcome::kViolated);
  EXPECT_EQ(outcome(341, {{"withheld_share", 0.005}}), Outcome::kViolated);
  EXPECT_EQ(outcome(341, {{"withheld_share", 0.25}}), Outcome::kHolds);
  EXPECT_EQ(outcome(8, {{"withheld_share", 0.25}}), Outcome::kViolated);
  EXPECT_EQ(outcome(0, {{"withheld_share", 0.25}}), Outcome::kViolated);
}

TEST(KnownWork, AThrottleOfTheIdleTaskExcusesOneTick) {
  const auto outcome = [](uint32_t throttled, uint64_t missing) {
    Synthetic made(synthetic_event(Kind::kClock), Synthetic::kTick / 20 + 1);
    made.run().system_wide = true;
    made.run().events[0].attr.flags &= ~abi::flag::kExcludeKernel;
    made.add(Throttle{Synthetic::at(0, throttled), true});
    made.add(Throttle{Synthetic::at(1, throttled), false});
    made.steady(200, made.run().events[0].attr.sample_period, [&](uint64_t i, uint64_t time) {
      if (i >= missing) made.sample(time);
    });
    return found("known-work", made).outcome;
  };
  EXPECT_EQ(outcome(0, 20), Outcome::kHolds);
  EXPECT_EQ(outcome(0, 40), Outcome::kViolated);
  EXPECT_EQ(outcome(kWorker, 20), Outcome::kViolated);
}

TEST(KnownWork, OnlyAFullRingCanHaveLostTheSamplesOfOneTask) {
  const auto outcome = [](uint64_t ring_bytes) {
    Synthetic made(synthetic_event(Kind::kSoftware), 1, abi::flag::kInherit);
    made.run().ring_bytes = ring_bytes;
    add_children(made, {7, 8}, 7);
    return found("known-work", made).outcome;
  };
  EXPECT_EQ(outcome(4096), Outcome::kUndecided);
  EXPECT_EQ(outcome(1 << 20), Outcome::kViolated);
}

TEST(KnownWork, OnlyACpusEventSeesAReapedTask) {
  const auto finding = [](bool system_wide) {
    Synthetic made(synthetic_event(Kind::kSoftware), 1);
    made.run().system_wide = system_wide;
    add_faults(made);
    made.sample(50, kReaped).sample.pid = kReaped;
    made.run().marks.back().readings[0].value += 1;
    return found("known-work", made);
  };
  EXPECT_EQ(finding(true).outcome, Outcome::kHolds) << finding(true).reason;
  EXPECT_EQ(finding(false).shape, "wrong-task");
}

TEST(KnownWork, WhatAnIoctlTurnsOffIsNotDue) {
  for (const Operation& operation :
       std::vector<Operation>{op::SetFilter{"", 0}, op::JoinCgroup{"outside"}, op::Toggle{false}}) {
    Synthetic made(synthetic_event(Kind::kSoftware), 1);
    add_faults(made);
    made.act(operation);
    add_faults(made, 0).readings[0].value = 100;
    EXPECT_EQ(found("known-work", made).outcome, Outcome::kHolds) << name_of(operation);
    made.run().marks[1].operation = op::Read{};
    EXPECT_EQ(found("known-work", made).shape, "count-short");
  }
}

TEST(KnownWork, ASoftwareEventWaitsWithTheHardwareInItsGroup) {
  Synthetic made(synthetic_event(Kind::kSoftware), 0);
  made.add_member();
  made.run().events[0].attr.read_format |= abi::format::kTimeEnabled | abi::format::kTimeRunning;
  for (Reading& reading : add_faults(made, 0).readings) reading = {50, 100, 50};
  EXPECT_EQ(found("known-work", made).outcome, Outcome::kViolated);
  made.run().events[1].attr = synthetic_event(Kind::kHardware).attr;
  const Finding finding = found("known-work", made);
  EXPECT_EQ(finding.outcome, Outcome::kUndecided);
  EXPECT_TRUE(finding.reason.starts_with("the PMU is busy")) << finding.reason;
}

}  // namespace

std::vector<Example> known_work_examples() {
  std::vector<Example> all;
  for (const auto examples : {examples_of_counts, examples_of_calls, examples_of_records})
    std::ranges::copy(examples(), std::back_inserter(all));
  return all;
}

}  // namespace pmucheck
