// Each entry of a branch stack has the fields that were asked for, and a stack has all its entries.

#include "oracle/checks/edges.h"
#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

class BranchEntries final : public Check {
 public:
  explicit BranchEntries(const Subject& subject)
      : Check(subject), model_(subject.model), filter_(subject.attr().branch_sample_type) {}

  void on_sample(const Sample& sample) override {
    if (sample.branches.empty() || !model_.may_be_of_workload(sample)) return;
    // At the tiny periods of a ramp, a filter takes the return from the last interrupt out of each
    // stack.
    const bool is_early = subject_.attr().has(abi::flag::kFreq) &&
                          real(sample.period) < subject_.limits["ramp_period"];
    if (!is_early && stacks_++ == 0) first_index_ = sample.branch_index;
    index_moves_ = index_moves_ || (!is_early && sample.branch_index != first_index_);
    deepest_ = std::max<uint64_t>(deepest_, sample.branches.size());
    for (const Branch& branch : sample.branches) {
      if (branch.wrong_path) {
        ++wrong_paths_;
      } else {
        judge(sample, branch);
      }
    }
  }

  Finding finish(const Seen& /*seen*/) override {
    using namespace abi::branch;
    const JsonValue metrics = {{"stacks", stacks_},
                               {"deepest", deepest_},
                               {"into_kernel", into_kernel_},
                               {"out_of_kernel", out_of_kernel_}};
    if (real(stacks_) < subject_.limits["least_samples"])
      return found_.finding(metrics).value_or(too_few(stacks_, "branch stacks", metrics));
    // Between two context switches, brstack takes thousands of branches of every kind.
    const uint64_t depth = subject_.run().branch_depth;
    found_.unless(
        deepest_ >= depth || has(kCallStack) || !model_.runs(&WorkloadType::names_functions),
        "never-full", "the deepest of {} stacks has {} entries, and caps/branches says {}",
        grouped(stacks_), deepest_, depth);
    found_.unless(index_moves_ || !has(kHwIndex) || subject_.limits.word("hw_index") != "moves",
                  "index-stuck", "all {} stacks have the hw_idx {}", grouped(stacks_),
                  first_index_);
    judge_shares();
    if (has(kUser) && has(kKernel) &&
        std::ranges::count(model_.steps(), "syscalls", &Step::name) > 0) {
      found_.unless(
          into_kernel_ > 0 || !has(kAny | kAnyCall), "crossing-missing",
          "over system calls, none of {} stacks has a branch from user mode into the kernel",
          grouped(stacks_));
      found_.unless(out_of_kernel_ > 0 || !has(kAny | kAnyReturn), "crossing-missing",
                    "over system calls, none of {} stacks has a return from the kernel",
                    grouped(stacks_));
    }
    return found_.finding(metrics).value_or(holds(
        fmt::format("the entries of {} stacks, up to {} deep, have the fields that were asked for",
                    grouped(stacks_), deepest_),
        metrics));
  }

 private:
  [[nodiscard]] bool has(uint64_t bits) const { return (filter_ & bits) != 0; }

  /// The workloads' branches follow a short pattern, which any predictor learns in the main.
  void judge_shares() {
    using namespace abi::branch;
    const double most = subject_.limits["most_mispredicted"];
    found_.unless(share(wrong_paths_, wrong_paths_ + entries_) <= most, "wrong-flags",
                  "{} of {} entries are marked as of a wrong path", grouped(wrong_paths_),
                  grouped(wrong_paths_ + entries_));
    found_.unless(share(mispredicted_, entries_) <= most, "wrong-flags",
                  "{} of {} entries are marked as mispredicted", grouped(mispredicted_),
                  grouped(entries_));
    found_.unless(timed_ > 0 || has(kNoCycles) ||
                      real(subject_.run().branch_depth) < subject_.limits["timed_depth"],
                  "no-cycles", "none of {} entries has the cycles since the branch before",
                  grouped(entries_));
  }

  /// A change of mode is a call on its way into the kernel, and a return on its way out.
  void judge_crossing(const Branch& branch) {
    using namespace abi::branch;
    using namespace abi::branch_type;
    const bool enters = is_in_kernel_half(branch.to);
    ++(enters ? into_kernel_ : out_of_kernel_);
    require(branch, has(kAny | kCallStack | (enters ? kAnyCall : kAnyReturn)), "filter-leaks",
            "changes the mode, which the filter does not take");
    require(branch,
            !has(kTypeSave) || (enters ? branch.type == kSyscall || branch.type == kIrq
                                       : branch.type == kSysret || branch.type == kEret),
            {"wrong-type", sign_if(branch.type == 0, "crossing-without-type")},
            "changes the mode, and has the type of another kind of branch");
  }

  void require(const Branch& branch, bool sound, const Mismatches::Symptom& shape,
               const char* what) {
    found_.unless(sound, shape, "a branch from {:#x} to {:#x} {}", branch.from, branch.to, what);
  }

  void judge(const Sample& sample, const Branch& branch) {
    using namespace abi::branch;
    // Only a stack that passes through no filter keeps the entries that the PMU has not filled.
    if (branch.from == 0) {
      require(branch, has(kAny) && has(kUser) && has(kKernel), "empty-entry",
              "is an entry that the filter should have discarded");
      return;
    }
    const bool to_kernel = is_in_kernel_half(branch.to);
    ++entries_;
    mispredicted_ += branch.mispredicted ? 1 : 0;
    timed_ += branch.cycles > 0 ? 1 : 0;
    require(branch, to_kernel || !model_.is_outside_code(sample, branch.to), "wild-target",
            "ends neither in the kernel nor in the workload's code");
    // The architectural LBR gives all ones for a source in a mode that it does not record.
    if (is_in_kernel_half(branch.from) != to_kernel && branch.from != UINT64_MAX)
      judge_crossing(branch);

    const AddressRange* from = model_.range_at(sample.time, branch.from);
    const AddressRange* to = model_.range_at(sample.time, branch.to);
    if (from == nullptr || to == nullptr) return;
    require(branch, has(kUser) || !has(kKernel), "filter-leaks",
            "is in user mode, and only the kernel's branches were asked for");
    require(branch, !branch.in_transaction, "wrong-flags", "is marked as part of a transaction");
    require(branch, branch.tells_prediction || has(kNoFlags), "no-prediction",
            "is marked neither as predicted nor as mispredicted");
    if (has(kTypeSave))
      found_.unless(is_type_of(branch.type, *from, *to), "wrong-type",
                    "a branch from {} to {} has the type {}", from->name, to->name, branch.type);
  }

  /// An edge that the workload never takes is for branch-edges to judge.
  [[nodiscard]] bool is_type_of(uint8_t type, const AddressRange& from,
                                const AddressRange& to) const {
    using namespace abi::branch_type;
    const uint64_t kinds = filter_ & abi::branch::kKinds;
    if (kinds == abi::branch::kCond) return type == kConditional;
    if (kinds == abi::branch::kIndJump) return type == kIndirect;
    const auto edge = edge_between(from, to);
    if (edge == Edge::kJump) return type >= kConditional && type <= kIndirect;
    if (edge == Edge::kReturn) return type == kReturn;
    return !edge || type == (edge == Edge::kIndirectCall ? kIndirectCall : kDirectCall);
  }

  const Model& model_;
  uint64_t filter_;
  uint64_t stacks_ = 0;
  uint64_t deepest_ = 0;
  uint64_t entries_ = 0;  // but for those of a wrong path
  uint64_t wrong_paths_ = 0;
  uint64_t mispredicted_ = 0;
  uint64_t timed_ = 0;
  uint64_t into_kernel_ = 0;
  uint64_t out_of_kernel_ = 0;
  uint64_t first_index_ = 0;
  bool index_moves_ = false;
  Mismatches found_;
};

/// Direct calls, of which `size` are replaced by the entry `other`.
Fault replacing_entries(const char* name, Branch other) {
  const auto plant = [=](const Planting& in) {
    Synthetic made(in.event, 1000, 0, abi::sample::kBranchStack);
    made.run().events[0].attr.branch_sample_type = abi::branch::kCall | abi::branch::kTypeSave;
    made.steady(1000, 1000,
                [&](uint64_t i, uint64_t time) {
                  made.sample(time).branches = {
                      is_hit(in.size, i) ? other : Branch{0x1010, 0x2000, false, true, 4}};
                })
        .work->ranges = synthetic_functions();
    return std::vector{made.capture()};
  };
  return {name, "share", 1e-3, 0.01, kOnHardware, plant};
}

}  // namespace

CheckType branch_entries_check() {
  return {
      .name = "branch-entries",
      .hurts = "users of branch stacks, such as AutoFDO and BOLT",
      .invariant =
          "A branch stack is as deep as the PMU says, has the branches across modes that were "
          "asked for, and each entry has its type and its prediction.",
      .source =
          "perf_event_open(2), branch_sample_type and struct perf_branch_entry; the PMU's "
          "caps/branches in sysfs.",
      .shapes = {"wrong-type", "no-prediction", "empty-entry", "wild-target", "never-full",
                 "index-stuck", "crossing-missing", "filter-leaks", "wrong-flags", "no-cycles"},
      .limits = {{"hw_index",
                  kWord,
                  "whether hw_idx follows the top of a ring of entries",
                  {"moves", "unknown"}},
                 {"most_mispredicted", kShare,
                  "share of the entries that may be mispredicted, or of a wrong path"},
                 {"timed_depth", kCount,
                  "a stack of this depth or more has the cycles of each branch"},
                 threshold("ramp_period", kCount,
                           "a sample with a shorter period is of a frequency ramp, and need not "
                           "have a full stack"),
                 threshold("least_samples", kCount, "in fewer stacks, what is rare need not show")},
      .understands = built_in_workloads(),
      .lacks =
          [](const Model& model) {
            return unless(model.attr().samples(abi::sample::kBranchStack), "a 'branch_filter'");
          },
      .make = make_check<BranchEntries>,
      .faults = {replacing_entries("leave out types", {0x1010, 0x2000, false, true, 0}),
                 replacing_entries("leave out predictions", {0x1010, 0x2000, false, false, 4}),
                 replacing_entries("keep discarded entries", {0, 0x2000})}};
}

}  // namespace pmucheck
