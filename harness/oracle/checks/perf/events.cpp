// perf opens the events that its command line asks for, and they sample.

#include "abi/records/fields.h"
#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

void judge_attr(const Run& run, size_t index, Mismatches& found) {
  using namespace abi::flag;
  namespace field = abi::sample;
  const Event& asked = run.perf->asked[index];
  const Attr& want = asked.attr;
  const Attr& got = run.events[index].attr;
  const auto require = [&](const char* name, uint64_t due, uint64_t seen) {
    found.unless(due == seen, "wrong-attr",
                 "perf opened {} with {} = {:#x}, where {:#x} was asked for", asked.name, name,
                 seen, due);
  };
  // A PMU's own encoding can stand for a generic event.
  if (want.type == got.type || kind_of(want) != Kind::kHardware) {
    require("type", want.type, got.type);
    require("config", want.config & UINT32_MAX, got.config & UINT32_MAX);
  }
  if (want.type == abi::type::kBreakpoint) {
    require("bp_addr", want.config1, got.config1);
    require("bp_len", want.config2, got.config2);
    require("bp_type", want.bp_type, got.bp_type);
  }
  require("its leader's number", asked.leader, run.events[index].leader);
  uint64_t bits = kExcludeUser | kExcludeKernel | kPinned | kExclusive;
  if (want.sample_period > 0) bits |= kFreq;
  if (!run.perf->defaults) {
    require("sample_period", want.sample_period, got.sample_period);
    require("precise_ip", (want.flags & kPreciseMask) / kPreciseUnit,
            (got.flags & kPreciseMask) / kPreciseUnit);
  }
  // perf does not inherit a group that it reads, unless both it and the kernel are 6.12 or later.
  if (!run.system_wide && !run.perf->asked[asked.leader].attr.samples(field::kRead))
    bits |= kInherit;
  for (const AttrBit& bit : kAttrBits) {
    if ((bit.mask & bits) != 0)
      require(bit.name.data(), want.has(bit.mask) ? 1 : 0, got.has(bit.mask) ? 1 : 0);
  }
  if (want.sample_period == 0) return;
  const uint64_t fields = want.sample_type & ~(field::kIdentifier | field::kCpu);
  const uint64_t weight = got.samples(field::kWeightStruct) ? field::kWeight : 0;
  require("these bits of sample_type", fields, (got.sample_type | weight) & fields);
  const uint64_t branches = want.branch_sample_type | abi::branch::kKinds;
  require("these bits of branch_sample_type", want.branch_sample_type,
          got.branch_sample_type & branches);
}

class PerfEvents final : public Check {
 public:
  using Check::Check;

  void on_sample(const Sample& sample) override {
    const std::optional<uint32_t> cpu = subject_.run().perf->cpu;
    if (cpu && sample.cpu != *cpu)
      found_.unless(false, "wrong-cpu", "perf was to watch CPU {}, and has a sample of CPU {}",
                    *cpu, sample.cpu);
  }

  Finding finish(const Seen& seen) override {
    const Run& run = subject_.run();
    const size_t asked = run.perf->asked.size();
    for (size_t i = 0; i < asked && run.events[i].made_by.empty(); ++i) judge_attr(run, i, found_);
    const JsonValue metrics = {{"events", uint64_t{asked}}, {"samples", seen.samples}};
    // The known work tells whether a software event has samples due.
    found_.unless(
        seen.samples + seen.lost > 0 || subject_.kind() == Kind::kSoftware ||
            subject_.model.sampled_steps() == 0 ||
            (run.reference && run.reference->value < 2 * period_in_effect(subject_.attr())),
        "no-samples", "perf's file has no sample of {}", subject_.event().name);
    if (const auto finding = found_.finding(metrics)) return *finding;
    if (seen.samples == 0) return too_few(0, "samples", metrics);
    return holds(fmt::format("perf opened {} as asked", counted(asked, "event")), metrics);
  }

 private:
  Mismatches found_;
};

std::vector<Capture> plant_wrong_period(const Planting& in) {
  Synthetic made(in.event, 1000);
  made.run().perf = {.asked = made.run().events};
  made.steady(100, 1000, [&](uint64_t /*i*/, uint64_t time) { made.sample(time); });
  made.run().events[0].attr.sample_period += whole(in.size);
  return {made.capture()};
}

}  // namespace

CheckType perf_events_check() {
  return {
      .name = "perf-events",
      .hurts = "every profile that is recorded with these options",
      .invariant =
          "perf record opens the events, periods, modes, fields and CPUs that its command line "
          "asks for.",
      .source = "perf-record(1) and perf-list(1).",
      .shapes = {"wrong-attr", "wrong-cpu", "no-samples"},
      .understands = any_run(),
      .lacks =
          [](const Model& model) { return unless(model.run().perf.has_value(), "the key 'perf'"); },
      .make = make_check<PerfEvents>,
      .on_every_trace = true,
      .faults = {{"open another period", "events", 1, 1, kAnyKind, plant_wrong_period}}};
}

}  // namespace pmucheck
