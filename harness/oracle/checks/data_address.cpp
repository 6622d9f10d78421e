#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

class DataAddress final : public Check {
 public:
  explicit DataAddress(const Subject& subject) : Check(subject) {}

  void on_sample(const Sample& sample) override {
    if (subject_.model.in_force_at(sample.time).period != 1) return;
    const AddressRange* range = subject_.model.range_at(sample.time, sample.addr);
    if (range != nullptr && range->name == "data") {
      ++inside_;
    } else if (outside_++ == 0) {
      stray_ = sample.addr;
    }
  }

  Finding finish(const Seen& seen) override {
    const Source source = source_of(subject_.run().events[subject_.model.event()]);
    if (source == Source::kSyscall || source == Source::kCall)
      return undecided("a tracepoint or a probe has no data address",
                       "use a fault or a breakpoint");
    uint64_t touched = 0;
    uint64_t counted = 0;
    const Ledger ledger(subject_);
    for (const Step& step : subject_.model.steps()) {
      if (step.in_force.period != 1) continue;
      counted += step.counted;
      if (step.work != nullptr && !step.work->ranges.empty())
        touched += ledger.counted(step).due.least;
    }
    const JsonValue metrics = {{"samples", seen.samples},
                               {"touched", touched},
                               {"in_touched_memory", inside_},
                               {"lost", seen.lost}};
    if (are_few(subject_, touched)) return too_few(touched, "accesses of the workload", metrics);
    const std::string reason =
        fmt::format("{} of {} samples name the memory that the workload touched {} times",
                    grouped(inside_), grouped(seen.samples), grouped(touched));
    // The workload's own stack and code can fault too, but only as often as was counted on top.
    Settlement settled = settle(ledger.recorded(touched, inside_));
    if (settled.is_short && outside_ > above(counted, touched))
      settled.outcome = Outcome::kViolated;
    Mismatches found;
    found.add(settled, "wrong-data-address",
              fmt::format("{}; each access must show{}", reason,
                          stray_ ? fmt::format(", and one sample names {:#x}", *stray_) : ""));
    return found.finding(metrics).value_or(holds(reason, metrics));
  }

 private:
  uint64_t inside_ = 0;
  uint64_t outside_ = 0;
  std::optional<uint64_t> stray_;
};

std::vector<Capture> plant_stray_data(const Planting& in) {
  Synthetic made(in.event, 1, 0, abi::sample::kAddr);
  made.steady(100, 1,
              [&](uint64_t i, uint64_t time) {
                made.sample(time).sample.addr = real(i + 1) <= in.size ? 0 : 0x1000;
              })
      .work = {.ranges = {{"data", 0x1000, 0x2000}}, .known = {Source::kFault, 100}};
  return {made.capture()};
}

}  // namespace

CheckType data_address_check() {
  return {.name = "data-address",
          .hurts = "memory profiles, such as those of perf mem",
          .invariant = "The data addresses in samples are the ones that the workload touched.",
          .source = "perf_event_open(2), PERF_SAMPLE_ADDR.",
          .shapes = {"wrong-data-address"},
          .limits = {least_records()},
          .lacks =
              [](const Model& model) {
                const Attr& attr = model.attr();
                return unless(
                    attr.samples(abi::sample::kAddr) && attr.sample_period == 1 &&
                        model.has_fixed_period() && model.runs(&WorkloadType::names_data),
                    "'sample: addr' and 'period: 1', over the workload page-faults or writes");
              },
          .make = make_check<DataAddress>,
          .faults = {{"change data addresses", "samples", 1, 1, kOnSoftware, plant_stray_data}}};
}

}  // namespace pmucheck
