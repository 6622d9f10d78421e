#include "files/recording/stacks/stacks.h"

#include <algorithm>

namespace pmucheck {
namespace {

struct StackConvention {
  const char* arch;   // how uname's name begins
  int stack_pointer;  // its bit in sample_regs_user, from asm/perf_regs.h
  const char* frame_flag = "-fno-omit-frame-pointer";
};

constexpr auto kStackConventions = std::to_array<StackConvention>({
    {"x86", 7},
    {"i386", 7},
    {"i586", 7},
    {"i686", 7},
    {"aarch64", 31},
    {"arm", 13},
    {"ppc", 1},
    {"s390", 15, "-mbackchain"},
    {"riscv", 2},
    {"loongarch", 3},
    {"", -1},
});

}  // namespace

Stacks::Stacks(const perfdata::Description& description, const Machine& machine)
    : lbr_depth_(description.branch_depth),
      by_simpleperf_(description.by_simpleperf ||
                     (!description.command.empty() &&
                      description.command[0].find("simpleperf") != std::string::npos)),
      walks_(code_, description.events.size()) {
  const StackConvention& convention = *std::ranges::find_if(
      kStackConventions, [&](const auto& each) { return machine.arch.starts_with(each.arch); });
  frame_flag_ = convention.frame_flag;
  if (const auto sysctl = machine.sysctls.find("kernel.perf_event_max_stack");
      sysctl != machine.sysctls.end())
    max_stack_ = parse_integer(trim(sysctl->second));
  for (const Event& event : description.events) {
    const Attr& attr = event.attr;
    OfEvent& own = events_.emplace_back(OfEvent{attr});
    has_mmap2_ = has_mmap2_ || attr.has(abi::flag::kMmap2);
    if (by_simpleperf_ || !event.made_by.empty()) continue;
    if (attr.samples(abi::sample::kBranchStack) &&
        (attr.branch_sample_type & abi::branch::kCallStack) != 0) {
      own.source = Source::kLbr;
    } else if (attr.samples(abi::sample::kStackUser) && attr.samples(abi::sample::kRegsUser)) {
      own.source = Source::kDump;
      const uint64_t bit = convention.stack_pointer < 0 ? 0 : 1ULL << convention.stack_pointer;
      if ((attr.sample_regs_user & bit) != 0)
        own.stack_pointer = std::popcount(attr.sample_regs_user & (bit - 1));
    } else if (attr.samples(abi::sample::kCallchain)) {
      own.source = Source::kWalk;
    }
    needs_code_ = needs_code_ || own.source == Source::kWalk || own.source == Source::kDump;
  }
}

void Stacks::add(Samples samples) {
  if (samples.front().event >= events_.size()) return;
  OfEvent& event = events_[samples.front().event];
  if (event.source == Source::kWalk) {
    walks_.add(samples);
  } else if (event.source == Source::kDump) {
    for (const Sample& sample : samples) add_dump(sample, event);
  } else if (event.source == Source::kLbr) {
    event.stacks += samples.size();
    for (const Sample& sample : samples) {
      if (sample.branches.size() > event.deepest) event.cut = 0;
      event.deepest = std::max<uint64_t>(event.deepest, sample.branches.size());
      event.cut += sample.branches.size() == event.deepest ? 1 : 0;
    }
  }
}

void Stacks::add_dump(const Sample& sample, OfEvent& event) {
  // A kernel thread has no user registers.
  if (!event.stack_pointer || sample.user_registers.values.empty() || sample.stack.empty()) return;
  Cursor registers(sample.user_registers.values, sample.order, "the registers");
  registers.words(*event.stack_pointer);
  const Dumps::Extent extent = dumps_.extent_of(sample, registers.u64());
  event.stacks += extent != Dumps::Extent::kUnknown ? 1 : 0;
  event.cut += extent == Dumps::Extent::kCut ? 1 : 0;
}

void Stacks::add(const OtherRecord& record) {
  if (record.type == abi::record::kCallchainDeferred && record.event < events_.size() &&
      events_[record.event].source == Source::kWalk)
    walks_.add_deferred(record, record.callchain);
}

void Stacks::add(const Mmap& mapping) {
  if (!needs_code_) return;
  make_room();
  code_.add(mapping);
}

void Stacks::add(const Task& task) {
  if (!needs_code_) return;
  make_room();
  code_.add(task);
}

void Stacks::make_room() {
  if (!code_.is_crowded()) return;
  walks_.settle();
  code_.forget_the_dead();
}

}  // namespace pmucheck
