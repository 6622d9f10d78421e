// Branch stacks hold the edges that the workload really takes, of the kinds that the filter names.

#include "oracle/checks/edges.h"
#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

struct EdgeKind {
  const char* name;
  uint64_t filters;  // that let it through
};

// In the order of Edge. Addresses cannot tell a conditional jump from another, so both count as
// jumps.
constexpr std::array<EdgeKind, 4> kEdgeKinds = {{
    {"jump", abi::branch::kAny | abi::branch::kCond | abi::branch::kIndJump},
    {"direct call", abi::branch::kAny | abi::branch::kAnyCall | abi::branch::kCall},
    {"indirect call", abi::branch::kAny | abi::branch::kAnyCall | abi::branch::kIndCall},
    {"return", abi::branch::kAny | abi::branch::kAnyReturn},
}};

/// The index in kEdgeKinds; nothing if the workload has no such edge.
std::optional<size_t> kind_of_edge(const AddressRange& from, const AddressRange& to,
                                   uint64_t target, uint64_t entry_size) {
  const auto edge = edge_between(from, to);
  const bool is_call = edge == Edge::kDirectCall || edge == Edge::kIndirectCall;
  if (!edge || (is_call && target - to.begin >= entry_size)) return std::nullopt;
  return static_cast<size_t>(*edge);
}

class BranchEdges final : public Check {
 public:
  explicit BranchEdges(const Subject& subject)
      : Check(subject),
        filter_(subject.attr().branch_sample_type),
        entry_size_(whole(subject.limits["entry_size"])) {}

  void on_sample(const Sample& sample) override {
    const Work* work = subject_.model.step_at(sample.time).work;
    if (work != nullptr && !work->ranges.empty()) ++in_workload_;
    for (const Branch& branch : sample.branches) {
      if (branch.wrong_path) continue;
      const AddressRange* from = subject_.model.range_at(sample.time, branch.from);
      const AddressRange* to = subject_.model.range_at(sample.time, branch.to);
      if (is_wild(sample, branch.from) || is_wild(sample, branch.to)) {
        ++edges_;
        mismatches_.add("edge-never-taken", [&] {
          return fmt::format(
              "a branch from {:#x} to {:#x}, one of which is in no code of the workload",
              branch.from, branch.to);
        });
        continue;
      }
      // The others are interrupts, and the code around the workload.
      if (from == nullptr || to == nullptr) continue;
      ++edges_;
      const auto kind = kind_of_edge(*from, *to, branch.to, entry_size_);
      if (kind) ++by_kind_.at(*kind);
      if (kind && (kEdgeKinds.at(*kind).filters & filter_) != 0) continue;
      mismatches_.add(kind ? "filter-leaks" : "edge-never-taken", [&] {
        return fmt::format("a {} from {}+{:#x} to {}+{:#x}",
                           kind ? kEdgeKinds.at(*kind).name : "branch that is never taken,",
                           from->name, branch.from - from->begin, to->name, branch.to - to->begin);
      });
    }
  }

  Finding finish(const Seen& seen) override {
    std::map<std::string, JsonValue> by_kind;
    for (size_t i = 0; i < kEdgeKinds.size(); ++i) by_kind[kEdgeKinds.at(i).name] = by_kind_.at(i);
    const JsonValue metrics = {{"samples", seen.samples},
                               {"edges", edges_},
                               {"wrong", mismatches_.total()},
                               {"by_kind", by_kind}};
    const uint64_t allowed = whole(subject_.limits["wrong_share"] * real(edges_));
    Violations found = mismatches_.beyond(allowed, edges_, "edges");
    const bool enough = real(in_workload_) >= subject_.limits["least_samples"];
    const std::string filter = branch_filter_of(subject_.attr());
    for (size_t i = 0; i < kEdgeKinds.size() && enough; ++i) {
      if ((kEdgeKinds.at(i).filters & filter_) == 0 || by_kind_.at(i) > 0) continue;
      found.push_back(
          {"kind-missing",
           fmt::format("no {} is among {} edges in {} samples, though the filter '{}' takes them",
                       kEdgeKinds.at(i).name, grouped(edges_), grouped(seen.samples), filter)});
      break;
    }
    if (!found.empty()) return violated(found, metrics);
    if (!enough) return too_few(in_workload_, "samples", metrics);
    return holds(
        fmt::format("{} of {} edges are not the workload's or not of the filter '{}'; {} allowed",
                    grouped(mismatches_.total()), grouped(edges_), filter, grouped(allowed)),
        metrics);
  }

 private:
  /// A PMU gives 0 for the end of an edge that it hides, and the kernel's addresses are not known.
  [[nodiscard]] bool is_wild(const Sample& sample, uint64_t address) const {
    return address != 0 && !is_in_kernel_half(address) &&
           subject_.model.is_outside_code(sample, address);
  }

  uint64_t filter_;
  uint64_t entry_size_;
  uint64_t in_workload_ = 0;  // samples
  uint64_t edges_ = 0;
  std::array<uint64_t, kEdgeKinds.size()> by_kind_{};
  Mismatches mismatches_;
};

/// Direct calls, of which `size` are replaced by the edge `other`.
std::vector<Capture> plant_in_edges(const Event& event, double size, Branch other) {
  Synthetic made(event, 1000, 0, abi::sample::kBranchStack);
  made.run().events[0].attr.branch_sample_type = abi::branch::kCall;
  made.steady(1000, 1000,
              [&](uint64_t i, uint64_t time) {
                made.sample(time).branches = {is_hit(size, i) ? other : Branch{0x1010, 0x2000}};
              })
      .work->ranges = synthetic_functions();
  return {made.capture()};
}

}  // namespace

CheckType branch_edges_check() {
  return {.name = "branch-edges",
          .hurts = "users of branch stacks, such as AutoFDO and BOLT",
          .invariant =
              "Branch stacks hold the edges that the workload really takes, and a filter lets only "
              "its own kind through.",
          .source = "perf_event_open(2), branch_sample_type and PERF_SAMPLE_BRANCH_STACK.",
          .shapes = {"edge-never-taken", "filter-leaks", "kind-missing"},
          .limits = {{"wrong_share", kShare, "share of the edges that may be wrong"},
                     threshold("least_samples", kCount,
                               "in fewer samples, a kind of branch need not show"),
                     threshold("entry_size", kCount,
                               "bytes at the start of a function that a call may land in")},
          .understands = {any_program_and_period().kinds | operations<op::Replug>()},
          .lacks =
              [](const Model& model) {
                return unless(model.attr().samples(abi::sample::kBranchStack) &&
                                  model.runs(&WorkloadType::names_functions),
                              "a 'branch_filter', over the workload brstack");
              },
          .make = make_check<BranchEdges>,
          .faults = {{"invent edges", "share", 1e-3, 0.2, kOnHardware,
                      [](const Planting& in) {
                        return plant_in_edges(in.event, in.size, {0x3010, 0x4000});
                      }},
                     {"leak returns through a filter", "share", 1e-3, 0.2, kOnHardware,
                      [](const Planting& in) {
                        return plant_in_edges(in.event, in.size, {0x2010, 0x1014});
                      }}}};
}

}  // namespace pmucheck
