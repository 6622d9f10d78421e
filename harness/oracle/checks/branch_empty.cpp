// Few branch stacks are empty, the idle task left out.

#include <cmath>

#include "oracle/examine/check.h"
#include "oracle/examine/synthetic.h"

namespace pmucheck {
namespace {

/// With no filter to apply, Intel's driver hands over the entries that the LBR has not filled.
bool is_empty(const Sample& sample) {
  return std::ranges::all_of(sample.branches,
                             [](const Branch& each) { return each.from == 0 && each.to == 0; });
}

class BranchEmpty final : public Check {
 public:
  explicit BranchEmpty(const Subject& subject)
      : Check(subject),
        knows_tasks_(subject.attr().samples(abi::sample::kTid)),
        most_in_ramp_(subject.attr().has(abi::flag::kFreq) ? whole(subject.limits["ramp_samples"])
                                                           : 0),
        ramps_(subject.attr(), subject.run().system_wide) {}

  void on_sample(const Sample& sample) override {
    if (is_of_unrecorded_mode(sample)) return;
    // Any task can call itself "swapper"; only the idle task has pid 0.
    Stacks& stacks = knows_tasks_ && sample.pid == 0 ? idle_ : busy_;
    ++stacks.all;
    if (&stacks == &busy_ && is_empty(sample) && has_tiny_period(sample)) {
      ++at_tiny_periods_;
    } else if (&stacks == &busy_) {
      follow_ramp(sample);
    }
    if (!is_empty(sample)) return;
    ++stacks.empty;
    if ((sample.misc & abi::misc::kModeMask) == abi::misc::kKernel) ++stacks.empty_in_kernel;
    if (empty_by_pid_.size() < kMostTasks || empty_by_pid_.contains(sample.pid)) {
      ++empty_by_pid_[sample.pid];
    }
  }

  Finding finish(const Seen& /*seen*/) override {
    if (busy_.empty < busy_.all) in_ramps_ += std::exchange(at_tiny_periods_, 0);
    const Stacks judged{busy_.all - in_ramps_, busy_.empty - in_ramps_};
    const double ratio = share(judged.empty, judged.all);
    const double ratio_with_idle = share(busy_.empty + idle_.empty, busy_.all + idle_.all);
    std::map<std::string, JsonValue> by_pid;
    for (const auto& [pid, count] : empty_by_pid_) by_pid[std::to_string(pid)] = count;
    const JsonValue metrics = {{"samples", busy_.all + idle_.all},
                               {"empty", busy_.empty + idle_.empty},
                               {"idle_samples", idle_.all},
                               {"idle_empty", idle_.empty},
                               {"ramp_empty", in_ramps_},
                               {"empty_ratio", ratio},
                               {"empty_ratio_with_idle", ratio_with_idle},
                               {"empty_by_pid", by_pid}};

    const std::string observed =
        fmt::format("{} of {} branch stacks are empty outside the idle task {}({}; {} with {})",
                    grouped(judged.empty), grouped(judged.all),
                    in_ramps_ > 0 ? "and the first samples of a ramp " : "", percent(ratio),
                    percent(ratio_with_idle), in_ramps_ > 0 ? "them" : "it");
    const double allowed = subject_.limits["empty_share"];
    if (std::isinf(allowed)) {
      return undecided(fmt::format("{}, and no limit holds for the filter '{}'", observed,
                                   branch_filter_of(subject_.attr())),
                       "record with -j any, any_call, any_ret or call", metrics);
    }
    const double least = subject_.limits["least_samples"];
    // A short run is judged only if a long enough one would be mostly empty with as many.
    if (real(judged.all) < least && real(judged.empty) <= least * subject_.limits["mostly_empty"]) {
      return short_of_samples(
          fmt::format("{}: under {} samples is too few to judge", observed, least),
          "sample a longer workload that keeps its CPUs busy", metrics);
    }
    const uint64_t wiped = wiped_before_the_interrupt(judged.all);
    const std::string reason =
        fmt::format("{}; {} allowed{}", observed, percent(allowed),
                    wiped > 0 ? fmt::format(", and {} of kernel mode on top", wiped) : "");
    if (share(above(judged.empty, wiped), judged.all) <= allowed) return holds(reason, metrics);
    return violated(ratio > subject_.limits["mostly_empty"] ? "mostly-empty" : "some-empty", reason,
                    metrics);
  }

 private:
  static constexpr size_t kMostTasks = 64;
  struct Stacks {
    uint64_t all = 0;
    uint64_t empty = 0;
    uint64_t empty_in_kernel = 0;
  };

  struct Ramp {
    uint64_t empty = 0;
    bool over = false;
  };

  /// After a context switch, a stack stays empty for as long as the task runs in a mode whose
  /// branches are left out. The event asks for such samples, unlike those that skid there.
  [[nodiscard]] bool is_of_unrecorded_mode(const Sample& sample) const {
    using namespace abi::branch;
    const Attr& attr = subject_.attr();
    const bool in_kernel = (sample.misc & abi::misc::kModeMask) == abi::misc::kKernel;
    return (attr.branch_sample_type & (kUser | kKernel)) == (in_kernel ? kUser : kKernel) &&
           !attr.has(in_kernel ? abi::flag::kExcludeKernel : abi::flag::kExcludeUser) &&
           subject_.run().is_of_a_case() && is_empty(sample);
  }

  /// An ordinary interrupt waits until a context switch has ended, which wipes the frozen stack.
  [[nodiscard]] uint64_t wiped_before_the_interrupt(uint64_t stacks) const {
    if (!subject_.run().system_wide || busy_.empty_in_kernel == 0) return 0;
    return std::min(busy_.empty_in_kernel, whole(subject_.limits["masked_share"] * real(stacks)));
  }

  /// Between two such samples the task takes hardly a branch, and the return from each interrupt
  /// pushes an entry out of the stack. Where handlers are slow, a ramp stays there for long.
  [[nodiscard]] bool has_tiny_period(const Sample& sample) const {
    return most_in_ramp_ > 0 && subject_.run().is_of_a_case() && sample.period > 0 &&
           real(sample.period) < subject_.limits["tiny_period"];
  }

  /// A schedule-in wipes the stack, and a ramp that starts at period 1 samples again before a
  /// branch is taken. Those are left out once a stack with entries shows that the PMU does record.
  void follow_ramp(const Sample& sample) {
    if (most_in_ramp_ == 0) return;
    Ramp& ramp = ramps_.of(sample);
    if (ramp.over) return;
    ramp.over = !is_empty(sample);
    if (ramp.over) {
      in_ramps_ += std::min(ramp.empty, most_in_ramp_);
    } else {
      ++ramp.empty;
    }
  }

  bool knows_tasks_;
  uint64_t most_in_ramp_;
  Instances<Ramp> ramps_;
  uint64_t in_ramps_ = 0;
  uint64_t at_tiny_periods_ = 0;  // empty stacks
  Stacks busy_;
  Stacks idle_;
  std::map<uint32_t, uint64_t> empty_by_pid_;
};

std::vector<Capture> plant_empty_stacks(const Planting& in) {
  Synthetic made(in.event, 1'000'000, 0, abi::sample::kBranchStack);
  for (uint64_t i = 0; i < 2000; ++i)
    made.sample(i).branches.resize(is_hit(in.size, i) ? 0 : 1, {0x1010, 0x2000});
  return {made.capture()};
}

}  // namespace

CheckType branch_empty_check() {
  return {
      .name = "branch-empty",
      .hurts = "users of branch stacks, such as AutoFDO and BOLT",
      .gauge = Gauge{"empty_ratio", "empty_share"},
      .invariant =
          "Few branch stacks are empty, the idle task left out of both sides of the ratio.",
      .source =
          "perf_event_open(2), PERF_SAMPLE_BRANCH_STACK: a sample holds the most recent branches.",
      .shapes = {"some-empty", "mostly-empty"},
      .limits = {{"empty_share", kShare, "share of the stacks that may be empty"},
                 {"masked_share", kShare,
                  "share of a CPU's stacks that a switch may wipe while their interrupt is masked"},
                 {"ramp_samples", kCount,
                  "empty stacks at the start of an instance's ramp that are left out"},
                 threshold("tiny_period", kCount,
                           "in frequency mode, an empty stack at a shorter period is left out"),
                 threshold("least_samples", kCount, "fewer samples than this are not judged"),
                 threshold("mostly_empty", kShare,
                           "with more empty stacks than this, the shape is mostly-empty")},
      .lacks =
          [](const Model& model) {
            return unless(model.attr().samples(abi::sample::kBranchStack),
                          "branch stacks (-b, or -j FILTER)");
          },
      .make = make_check<BranchEmpty>,
      .recording_id = "branch.empty",
      .least_effects = {{"empty_ratio", 0.005}},
      .faults = {{"empty stacks", "share", 5e-4, 0.25, kOnHardware, plant_empty_stacks}}};
}

}  // namespace pmucheck
