// For every shape of every check, synthetic evidence that has that shape and no other.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cerrno>

#include "abi/records/bytes.h"
#include "oracle/checks/testing.h"

namespace pmucheck {
namespace {

using Made = Synthetic::Made;
using enum Kind;
namespace flag = abi::flag;

/// 100 periods of 1000 events, each with a sample that `fill` is given with its number.
Synthetic sampled(const std::function<void(uint64_t, Made&)>& fill, Kind kind = kHardware,
                  uint64_t flags = 0) {
  Synthetic made(synthetic_event(kind), 1000, flags);
  made.steady(100, 1000, [&](uint64_t i, uint64_t time) { fill(i, made.sample(time)); })
      .work->ranges = synthetic_functions();
  return made;
}

/// 100 samples in which the leader rises by 1000 and the member by `rise`.
Synthetic group_with(const std::function<uint64_t(uint64_t)>& rise,
                     std::optional<uint64_t> throttled = {}) {
  Synthetic made(synthetic_event(kSoftware), 1000);
  made.add_member();
  uint64_t member = 0;
  for (uint64_t i = 1; i <= 100; ++i) {
    if (i == throttled) made.throttled(i, i);
    made.sample(i).counts = {{i * 1000}, {member += rise(i)}};
  }
  return made;
}

std::vector<Example> group_examples() {
  constexpr const char* kCheck = "group-agreement";
  Synthetic dead(synthetic_event(kHardware), 1000);
  dead.add_member();
  dead.sample(1).counts = {{0}, {0}};
  return {of(kCheck, "member-runs-while-throttled",
             group_with([](uint64_t i) { return i == 9 ? 9000 : 1000; }, 9)),
          of(kCheck, "apart-after-throttle",
             group_with([](uint64_t i) { return i == 9 ? 100 : 1000; }, 9)),
          of(kCheck, "member-stuck", group_with([](uint64_t) { return 0; })),
          of(kCheck, "samples-differ", group_with([](uint64_t) { return 1100; })),
          of(kCheck, "counts-stuck", dead),
          altered(kCheck, "totals-differ", [](Run& run) { run.marks[0].readings[1].value *= 2; })};
}

/// Steps of 100 periods, with these numbers of samples.
Synthetic steps_with(const std::vector<uint64_t>& samples, bool disabled = false) {
  Synthetic made(synthetic_event(kSoftware), 1000);
  for (const uint64_t count : samples) {
    if (disabled && !made.run().marks.empty()) made.act(op::Disable{});
    made.steady(100, 1000, [&](uint64_t i, uint64_t time) {
      for (uint64_t n = i; n < count; n += 100) made.sample(time);
    });
  }
  return made;
}

std::vector<Example> count_examples() {
  return {
      planted("sample-count", "unexplained-shortfall", 0),
      planted("sample-count", "excess", 1),
      altered("sample-count", "count-short",
              [](Run& run) {
                run.events[0] = synthetic_event(kSoftware);
                run.events[0].attr.sample_period = 1'000'000;
                run.marks[0].work->known = {Source::kFault, run.reference->value + 1};
              }),
      planted("readings", "count-goes-back", 0),
      planted("readings", "wrong-time", 1),
      planted("readings", "count-jumps", 2),
      altered("readings", "wrong-time", [](Run& run) { run.marks[1].work->cpu_time *= 2; }),
      altered("readings", "wrong-losses",
              [](Run& run) {
                run.events[0].attr.type = abi::type::kTracepoint;
                run.ring_bytes = 1 << 20;
                run.marks[1].readings[0].lost = 1;
              }),
      planted("rate-limit", "not-lowered", 0),
      planted("period-outlier", "periods-outrun-time", 1),
      altered("rate-limit", "under-one-a-tick", [](Run& run) { run.max_sample_rate_after = 249; }),
      of("continuity", "step-silent", steps_with({100, 0})),
      of("continuity", "step-short", steps_with({100, 80})),
      of("continuity", "step-excess", steps_with({100, 120})),
      of("continuity", "samples-while-disabled", steps_with({100, 1}, true)),
      planted("continuity", "gap", 1, 0.1),
      planted("clock-time", "clock-behind", 0),
      planted("clock-time", "clock-ahead", 1),
      planted("loss-accounting", "losses-uncounted", 0),
      altered("loss-accounting", "losses-overcounted", [](Run& run) { run.reference->value /= 2; }),
      altered("loss-accounting", "records-differ-from-read",
              [](Run& run) {
                run.marks.insert(run.marks.begin(),
                                 {.operation = op::Drain{}, .readings = {{.lost = 5}}});
              }),
      planted("loss-monotonic", "lost-count-drops", 0)};
}

std::vector<Example> frequency_examples() {
  const auto armed_next = [](uint64_t i, Made& made) {
    made.counts = {{(i + 1) * (i + 2) / 2}};
    made.sample.period = i + 2;
  };
  return {
      planted("period-outlier", "one-period-dominates", 0),
      of("period-outlier", "no-periods", sampled([](uint64_t, Made&) {}, kHardware, flag::kFreq)),
      planted("period-weight", "periods-differ", 0),
      of("period-weight", "period-is-next", sampled(armed_next, kSoftware, flag::kFreq)),
      planted("frequency-rate", "rate-too-low", 0),
      planted("frequency-rate", "rate-too-high", 1)};
}

std::vector<Example> delivery_examples() {
  Synthetic once = steps_with({1});
  once.run().signal = Signal::kRearm;
  once.act(op::End{}, 1);
  Synthetic unstopped = sampled([](uint64_t, Made&) {});
  unstopped.run().max_sample_rate = unstopped.run().max_sample_rate_after = 100'000;
  unstopped.add(Throttle{Synthetic::at(99'000), true});
  for (const uint64_t time : {99'001, 99'002}) unstopped.sample(time);
  return {planted("signal-count", "signals-missing", 0),
          altered("signal-count", "signals-extra", [](Run& run) { run.marks.back().result *= 2; }),
          planted("signal-count", "overflows-missing", 1),
          of("signal-count", "not-rearmed", once),
          planted("wakeup", "no-wakeup", 0),
          altered("wakeup", "early-wakeup", [](Run& run) { run.events[0].attr.wakeup *= 2; }),
          planted("watermark-signal", "signals-differ", 0),
          planted("watermark-signal", "no-signal", 0, 4),
          planted("throttling", "over-limit", 0),
          planted("throttling", "slow-to-resume", 1),
          altered("throttling", "throttled-early",
                  [](Run& run) { run.max_sample_rate = run.max_sample_rate_after = 8000; }),
          planted("throttling", "unpaired", 2),
          of("throttling", "samples-while-throttled", unstopped)};
}

std::vector<Example> switch_examples() {
  Synthetic twice(synthetic_event(kSoftware), 1, flag::kContextSwitch);
  twice
      .steady(20, 1000,
              [&](uint64_t, uint64_t time) { twice.add(Switch{Synthetic::at(time), true}); })
      .work->blocks = 20;
  return {planted("offcpu-minimum", "block-missing", 0),
          planted("offcpu-minimum", "no-blocks", 0, 400),
          of("switch-count", "not-alternating", twice),
          planted("switch-count", "switches-missing", 0),
          planted("switch-count", "switches-extra", 1),
          planted("offcpu-time", "off-cpu-short", 0),
          altered("offcpu-time", "off-cpu-long",
                  [](Run& run) { run.marks[0].work->cpu_time = run.marks[0].end / 2; })};
}

/// One call that the workload makes, among 99 from addresses that are in no code.
Synthetic mostly_wild_branches() {
  Synthetic made(synthetic_event(Kind::kHardware), 1000, 0, abi::sample::kBranchStack);
  made.run().events[0].attr.branch_sample_type = abi::branch::kCall;
  made.run().code = synthetic_functions();
  made.steady(100, 1000,
              [&](uint64_t i, uint64_t time) {
                made.sample(time).branches = {{i == 0 ? 0x1010U : 0xbad0'0000U, 0x2000}};
              })
      .work->ranges = synthetic_functions();
  return made;
}

std::vector<Example> content_examples() {
  const auto chains = [](const std::vector<uint64_t>& chain, uint16_t mode) {
    return sampled([&](uint64_t, Made& made) {
      made.sample.ip = 0x3000;
      made.sample.misc = mode;
      made.callchain = chain;
    });
  };
  return {planted("sample-origin", "wrong-task", 0),
          planted("sample-origin", "time-goes-back", 1),
          altered("sample-origin", "wrong-cpu", [](Run& run) { run.cpus = {1}; }),
          altered("sample-origin", "time-outside-run", [](Run& run) { run.started = 5'000'000; }),
          planted("sample-address", "outside-code", 0),
          planted("sample-address", "excluded-mode", 1),
          planted("data-address", "wrong-data-address", 0),
          planted("call-chain", "wrong-caller", 0),
          of("call-chain", "wrong-first-frame", chains({0x2000}, abi::misc::kUser)),
          of("call-chain", "first-frame-twice", chains({0x3000, 0x3000}, abi::misc::kKernel)),
          of("call-chain", "callers-missing", chains({0x3000}, abi::misc::kUser)),
          planted("branch-empty", "some-empty", 0),
          planted("branch-empty", "mostly-empty", 0, 3),
          planted("branch-edges", "edge-never-taken", 0),
          planted("branch-edges", "filter-leaks", 1),
          planted("branch-order", "out-of-order", 0),
          planted("branch-order", "stale", 1),
          planted("branch-order", "not-frozen", 2),
          planted("kernel-address", "kernel-ip", 0),
          planted("kernel-address", "kernel-branch", 1),
          planted("precision", "not-exact", 0),
          of("branch-edges", "edge-never-taken", mostly_wild_branches()),
          altered("call-chain", "wrong-caller",
                  [](Run& run) {
                    run.code = {synthetic_functions()[2]};
                    std::erase_if(run.marks[0].work->ranges,
                                  [](const AddressRange& each) { return each.name == "outer"; });
                  }),
          altered("branch-edges", "kind-missing",
                  [](Run& run) { run.events[0].attr.branch_sample_type = abi::branch::kAnyCall; })};
}

std::vector<Example> common_examples() {
  Example malformed = planted("continuity", "malformed", 0, 0);
  malformed.trial[0].replay = [](Sink&) { throw Malformed("a record"); };
  Synthetic refused = steps_with({100});
  refused.act(op::Disable{}).error = EINVAL;
  return {of("continuity", "silent", steps_with({0})), malformed,
          altered("continuity", "operation-refused",
                  [](Run& run) { run.fork_error = "Invalid argument"; }),
          of("continuity", "operation-refused", refused)};
}

Finding finding_of(const Example& example) {
  std::map<std::string, double> numbers;
  std::map<std::string, std::string> words = {{"entry_caller", "required"}};
  for (const auto& [name, limit] : example.limits) {
    if (limit.word.empty()) {
      numbers[name] = limit.number;
    } else {
      words[name] = limit.word;
    }
  }
  return found(example.check, example.trial, numbers, words);
}

std::vector<Example> file_examples() {
  const auto in_kernel = [](uint64_t, Made& made) {
    made.sample.ip = 0x1000;
    made.callchain = {abi::kContextKernel, ~0xffffULL};
  };
  return {of("file-stream", "count-goes-back",
             sampled([](uint64_t i, Made& made) { made.counts = {{i % 50}}; })),
          of("file-mode", "kernel-frames", sampled(in_kernel, kClock)),
          planted("file-stream", "wrong-size", 0),
          planted("file-stream", "unknown-id", 1),
          planted("file-stream", "time-goes-back", 2),
          planted("file-stream", "wrong-time", 4),
          planted("file-stream", "unpaired", 5),
          planted("file-mode", "mode-against-address", 0),
          planted("file-mode", "excluded-mode", 1),
          planted("file-origin", "no-such-cpu", 0),
          planted("file-origin", "unknown-task", 1),
          planted("file-origin", "task-not-alive", 2),
          planted("file-origin", "unmapped-address", 3),
          planted("file-rate", "rate-too-high", 0),
          planted("file-rate", "rate-too-low", 1),
          planted("file-rate", "wrong-period", 2)};
}

TEST(Shapes, AnEventWithNoRateOfItsOwnIsNamedForWhatItIs) {
  auto run = planted("file-rate", "wrong-period", 2).trial[0].run;
  const auto lacking = [&run](uint32_t type, uint64_t config) {
    run.events[0].attr.type = type;
    run.events[0].attr.config = config;
    return find_check("file-rate")->lacks(Model(run, 0));
  };
  EXPECT_EQ(lacking(abi::type::kSoftware, abi::software::kBpfOutput),
            "an event other than bpf-output");
  EXPECT_THAT(lacking(abi::type::kTracepoint, 1), testing::HasSubstr("other than a tracepoint"));
}

TEST(Shapes, EachHasEvidenceThatShowsItAlone) {
  std::set<std::pair<std::string, std::string>> shown;
  for (const auto examples :
       {group_examples, count_examples, frequency_examples, delivery_examples, switch_examples,
        content_examples, common_examples, known_work_examples, driver_examples, file_examples,
        perf_and_bpf_examples}) {
    for (const Example& example : examples()) {
      const Finding finding = finding_of(example);
      EXPECT_EQ(finding.shape, example.shape) << finding.reason;
      EXPECT_EQ(finding.violations.size(), 1U) << example.shape;
      shown.emplace(example.check, finding.shape);
    }
  }
  for (const CheckType& check : all_checks()) {
    for (const std::string& shape : check.shapes)
      EXPECT_TRUE(shown.contains({check.name, shape})) << shape;
  }
  for (const std::string& shape : common_shapes())
    EXPECT_TRUE(shown.contains({"continuity", shape})) << shape;
}

TEST(Shapes, ARareOneIsKeptBesideTheCommonest) {
  const Finding finding = finding_of(of("continuity", "", steps_with({120, 20, 120})));
  EXPECT_THAT(finding.violations,
              testing::ElementsAre(testing::Field(&Violation::shape, "step-excess"),
                                   testing::Field(&Violation::shape, "step-short")));
}

}  // namespace
}  // namespace pmucheck
