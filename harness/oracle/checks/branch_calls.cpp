// What a context switch leaves in a branch stack: the task's own calls, and no other task's.

#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

class BranchCalls final : public Check {
 public:
  explicit BranchCalls(const Subject& subject)
      : Check(subject),
        model_(subject.model),
        is_call_stack_((subject.attr().branch_sample_type & abi::branch::kCallStack) != 0) {}

  void on_sample(const Sample& sample) override {
    const AddressRange* function = model_.range_at(sample.time, sample.ip);
    if (function == nullptr || function->caller.empty() || !model_.may_be_of_workload(sample))
      return;
    if (is_call_stack_) {
      judge_calls(sample, function);
    } else if (!model_.step_at(sample.time).work->tasks.empty()) {
      judge_owner(sample, function);
    }
  }

  Finding finish(const Seen& /*seen*/) override {
    const JsonValue metrics = {{"stacks", stacks_}, {"wrong", found_.total()}};
    if (real(stacks_) < subject_.limits["least_samples"])
      return too_few(stacks_, "branch stacks", metrics);
    if (is_call_stack_ && was_multiplexed(subject_, subject_.final_reading().value_or(Reading{})))
      return undecided("the PMU is busy: the LBR missed the calls made while the event was off it",
                       kFreeThePmu, metrics);
    // Skid moves a sample out of its function, and never into another task.
    const uint64_t allowed =
        is_call_stack_ ? whole(subject_.limits["skid_share"] * real(stacks_)) : 0;
    if (found_.total() > allowed)
      return violated(found_.beyond(allowed, stacks_, "stacks"), metrics);
    return holds(
        is_call_stack_
            ? fmt::format("{} of {} stacks lack their function's callers; {} allowed",
                          found_.total(), grouped(stacks_), allowed)
            : fmt::format("none of {} stacks has a branch of another task", grouped(stacks_)),
        metrics);
  }

 private:
  [[nodiscard]] const AddressRange* caller_of(const Sample& sample,
                                              const AddressRange* function) const {
    return caller_among(model_.step_at(sample.time).work->ranges, *function);
  }

  [[nodiscard]] const AddressRange* outermost(const Sample& sample,
                                              const AddressRange* function) const {
    for (size_t left = model_.step_at(sample.time).work->ranges.size();
         left > 0 && caller_of(sample, function) != nullptr; --left)
      function = caller_of(sample, function);
    return function;
  }

  void judge_calls(const Sample& sample, const AddressRange* function) {
    ++stacks_;
    const AddressRange* callee = function;
    const AddressRange* caller = caller_of(sample, callee);
    for (size_t depth = 0; caller != nullptr;
         ++depth, callee = caller, caller = caller_of(sample, callee)) {
      if (depth < sample.branches.size() && caller->holds(sample.branches[depth].from) &&
          callee->holds(sample.branches[depth].to))
        continue;
      found_.add({depth < sample.branches.size() ? "wrong-call" : "call-missing",
                  sign_if(sample.branches.empty(), "stack-empty")},
                 [&] {
                   return fmt::format(
                       "entry {} of the {} of a sample in {} is not the call of {} by {}", depth,
                       sample.branches.size(), function->name, callee->name, caller->name);
                 });
      return;
    }
    // The calls that led to the workload lie beyond the known ones, and stay as they are.
    size_t& deepest = deepest_[{sample.tid, function}];
    deepest = std::max(deepest, sample.branches.size());
    const auto is_oldest = [&](const Branch& call) {
      return call.from == sample.branches.back().from;
    };
    const bool repeats = std::ranges::count_if(sample.branches, is_oldest) > 1;
    found_.unless(sample.branches.size() == deepest,
                  {"call-missing", sign_if(repeats, "stack-repeats")},
                  "a sample in {} has {} calls, and an earlier one there had {}", function->name,
                  sample.branches.size(), deepest);
  }

  void judge_owner(const Sample& sample, const AddressRange* function) {
    ++stacks_;
    for (const Branch& branch : sample.branches) {
      const AddressRange* from = model_.range_at(sample.time, branch.from);
      if (from == nullptr || outermost(sample, from) == outermost(sample, function)) continue;
      found_.add("another-task", [&] {
        return fmt::format("a sample in {} has a branch from {}, which only the other thread runs",
                           function->name, from->name);
      });
      return;
    }
  }

  const Model& model_;
  bool is_call_stack_;
  uint64_t stacks_ = 0;
  std::map<std::pair<uint32_t, const AddressRange*>, size_t> deepest_;  // by task and function
  Mismatches found_;
};

/// Samples two calls deep, of which `size` have the stack `other`.
Fault replacing_calls(const char* name, uint64_t filter, const std::vector<Branch>& other) {
  const auto plant = [=](const Planting& in) {
    Synthetic made(in.event, 1000, 0, abi::sample::kBranchStack);
    made.run().events[0].attr.branch_sample_type = filter;
    Mark& mark = made.steady(1000, 1000, [&](uint64_t i, uint64_t time) {
      Synthetic::Made& sample = made.sample(time);
      sample.sample.ip = 0x3008;
      sample.branches =
          is_hit(in.size, i) ? other : std::vector<Branch>{{0x2010, 0x3000}, {0x1010, 0x2000}};
    });
    mark.work->ranges = concatenated(synthetic_functions(), {{"other", 0x5000, 0x5100}});
    mark.work->tasks = {Synthetic::kPid + 1};
    return std::vector{made.capture()};
  };
  return {name, "share", 1e-3, 0.3, kOnHardware, plant};
}

}  // namespace

CheckType branch_calls_check() {
  return {
      .name = "branch-calls",
      .hurts = "call graphs from the LBR, and any task whose branches another task's samples show",
      .invariant =
          "After a context switch or a migration, a stack in call-stack mode has the calls that "
          "led to its sample, and no stack has another task's branches.",
      .source =
          "perf_event_open(2), PERF_SAMPLE_BRANCH_CALL_STACK; the PMU's sched_task() saves or "
          "wipes the stack.",
      .shapes = {"call-missing", "wrong-call", "another-task"},
      .limits = {{"skid_share", kShare,
                  "share of the stacks that may be of a moment before or after a call"},
                 threshold("least_samples", kCount, "fewer stacks than this are not judged")},
      .lacks =
          [](const Model& model) {
            return unless(model.attr().samples(abi::sample::kBranchStack) &&
                              model.runs(&WorkloadType::keeps_paths),
                          "a 'branch_filter', over the workload nests");
          },
      .make = make_check<BranchCalls>,
      .faults = {
          replacing_calls("lose callers", abi::branch::kCallStack, {{0x2010, 0x3000}}),
          replacing_calls("restore an old stack", abi::branch::kCallStack, {{0x1020, 0x4000}}),
          replacing_calls("keep another task's branches", abi::branch::kAnyCall,
                          {{0x5010, 0x6000}})}};
}

}  // namespace pmucheck
