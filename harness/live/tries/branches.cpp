// Programs that sample code whose every branch and frame is known. They are for x86 alone.

#include <linux/perf_event.h>
#include <sys/syscall.h>

#include <set>

#include "base/clock.h"
#include "live/tries/own_event.h"
#include "live/tries/x86_code.h"
#include "scenario/workloads/children.h"

namespace pmucheck {
namespace {

#if defined(__x86_64__)

constexpr uint64_t kLeastStacks = 30;

/// Repeats the work until it has given enough samples, or time is up.
OwnEvent::Records enough_samples(OwnEvent& event, const std::function<void()>& work,
                                 uint64_t enough = 2 * kLeastStacks) {
  constexpr uint64_t kPatience = 200'000'000;
  const uint64_t deadline = now() + kPatience;
  OwnEvent::Records samples;
  while (samples.size() < enough && now() < deadline)
    std::ranges::move(event.samples_over(work), std::back_inserter(samples));
  return samples;
}

bool passes_filter(uint64_t filter, uint64_t type) {
  using namespace abi::branch;
  using namespace abi::branch_type;
  const std::map<uint64_t, uint64_t> filters = {{kConditional, kCond},
                                                {kDirectJump, 0},
                                                {kIndirect, kIndJump},
                                                {kDirectCall, kAnyCall | kCall},
                                                {kIndirectCall, kAnyCall | kIndCall},
                                                {kReturn, kAnyReturn}};
  return (filter & kInTx) == 0 && (filter & (kAny | filters.at(type))) != 0;
}

/// Nothing for the other branches, such as an interrupt that comes at one of these instructions.
std::optional<size_t> number_of_edge(const Branch& branch) {
  const auto edges = x86_code::edges();
  const auto found = std::ranges::find_if(
      edges, [&](const auto& edge) { return edge.from == branch.from && edge.to == branch.to; });
  return found == edges.end() ? std::nullopt : std::optional<size_t>(found - edges.begin());
}

std::string edge_text(size_t number) {
  const x86_code::KnownBranch& edge = x86_code::edges()[number];
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the table has the address as a number
  const std::span bytes(reinterpret_cast<const uint8_t*>(edge.from), 2);
  return fmt::format("the branch of type {} that begins with the bytes {:02x} {:02x}", edge.type,
                     bytes[0], bytes[1]);
}

/// The stacks hold each encoding that the filter takes and no other, with its type. It measures
/// their order. With `value`, system calls leave entries that a filter for user mode discards.
Ending sample_edges(const Attempt& attempt) {
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  const bool calls_kernel = attempt.setting("value") != 0;
  const OwnEvent::Records samples = enough_samples(
      event, [&] { x86_code::take_edges(calls_kernel ? 200 : 2000, calls_kernel, false); });
  if (samples.size() < kLeastStacks) return Ending::untried();
  const uint64_t filter = attempt.attr.branch_sample_type;
  std::vector<size_t> due;
  for (size_t i = 0; i < x86_code::edges().size(); ++i) {
    if (passes_filter(filter, x86_code::edges()[i].type)) due.push_back(i);
  }
  std::set<size_t> seen;
  uint64_t disordered = 0;
  for (const OwnEvent::Record& sample : samples) {
    std::optional<size_t> newer;
    bool is_in_order = true;
    for (const Branch& branch : sample.branches) {
      const auto number = number_of_edge(branch);
      if (!number) continue;
      const auto place = static_cast<size_t>(std::ranges::find(due, *number) - due.begin());
      if (place == due.size()) return Ending::wrong(edge_text(*number) + " passes the filter");
      if ((filter & abi::branch::kTypeSave) != 0 && branch.type != x86_code::edges()[*number].type)
        return Ending::wrong(fmt::format("{} has the type {}", edge_text(*number), branch.type));
      is_in_order = is_in_order && (!newer || *newer == (place + 1) % due.size());
      newer = place;
      seen.insert(*number);
    }
    disordered += is_in_order ? 0 : 1;
  }
  for (const size_t number : due) {
    if (!seen.contains(number) && !calls_kernel)
      return Ending::wrong(
          fmt::format("none of {} stacks has {}", samples.size(), edge_text(number)));
  }
  return Ending::found(100 * disordered / samples.size(),
                       "the percentage of stacks with a branch left out or out of order");
}

/// The cycles of an entry are those since the branch before it.
Ending time_edges(const Attempt& attempt) {
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  std::map<size_t, std::vector<uint64_t>> cycles;
  for (const auto& sample : enough_samples(event, [] { x86_code::take_edges(300, false, true); })) {
    for (const Branch& branch : sample.branches) {
      if (const auto number = number_of_edge(branch)) cycles[*number].push_back(branch.cycles);
    }
  }
  const size_t slow = x86_code::edges().size() - 1;
  if (cycles[slow].size() < kLeastStacks / 2) return Ending::untried();
  std::map<size_t, uint64_t> medians;
  for (auto& [number, all] : cycles) {
    std::ranges::sort(all);
    medians[number] = all[all.size() / 2];
  }
  for (const auto& [number, median] : medians) {
    if (number != slow && 4 * median > medians[slow])
      return Ending::wrong(fmt::format("{} has {} cycles, and one after 600 multiplications {}",
                                       edge_text(number), median, medians[slow]));
  }
  // Whether the PMU counts cycles at all is for the check branch-entries to judge.
  return medians[slow] == 0
             ? Ending::untried()
             : Ending::found(medians[slow], "the cycles of a branch after 600 multiplications");
}

/// The filter takes both modes, and saves the types. An entry into the kernel soon leaves the
/// stack, so that of the page fault need not be seen.
Ending sample_crossings(const Attempt& attempt) {
  using namespace abi::branch_type;
  const Mapping page(page_size(), MAP_PRIVATE | MAP_ANONYMOUS);
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!page || !event) return Ending::unprepared();
  const OwnEvent::Records samples =
      enough_samples(event, [&] { x86_code::cross_modes(40, page.data()); }, 5 * kLeastStacks);
  if (samples.size() < 5 * kLeastStacks) return Ending::untried();
  const auto [syscall, store] = x86_code::crossings();
  const bool returns = (attempt.attr.branch_sample_type & abi::branch::kAnyReturn) != 0;
  const std::map<uint64_t, uint8_t> due =
      returns ? std::map<uint64_t, uint8_t>{{syscall + 2, kSysret}, {store, kEret}}
              : std::map<uint64_t, uint8_t>{{syscall, kSyscall}, {store, kIrq}};
  for (const auto& [address, type] : due) {
    // An interrupt can come at the same instruction.
    uint64_t all = 0;
    uint64_t right = 0;
    for (const OwnEvent::Record& sample : samples) {
      for (const Branch& branch : sample.branches) {
        if ((returns ? branch.to : branch.from) != address) continue;
        ++all;
        right += branch.type == type ? 1 : 0;
      }
    }
    if (2 * right <= all && (returns || all >= 3))
      return Ending::wrong(fmt::format("of {} entries for the {} a {}, {} have the type {}", all,
                                       returns ? "return from" : "entry into",
                                       address == store ? "page fault" : "system call", right,
                                       type));
  }
  return {};
}

/// The task is `value` calls deep while a like event starts and stops, while it sleeps, and while
/// another task with its own event has the CPU. With `second`, that one stops its event each time.
Ending keep_call_stack(const Attempt& attempt) {
  std::ignore = attempt.settle_on_a_cpu();
  const uint64_t levels = std::clamp<uint64_t>(attempt.setting("value"), 1, x86_code::kLevels);
  const uint64_t depth = std::min(
      levels, kernel_number(attempt.host.pmu_folder(attempt.pmu) / "caps/branches").value_or(0));
  Children children;
  children.start([&] {
    const OwnEvent own(attempt.attr);
    for (;; usleep(200)) {
      own.enable();
      work_here({"brstack", {{"count", 1}}});
      if (attempt.setting("second") != 0) own.disable();
    }
  });
  OwnEvent event(attempt.attr);
  const OwnEvent like(attempt.attr);
  if (!event || !like) return Ending::unprepared();
  const timespec pause{0, 1'000'000};
  const x86_code::SystemCall sleep{SYS_nanosleep, reinterpret_cast<uintptr_t>(&pause)};
  const auto fd = static_cast<uint64_t>(like.fd());
  const std::vector<x86_code::SystemCall> calls = {{SYS_ioctl, fd, PERF_EVENT_IOC_ENABLE},
                                                   {SYS_ioctl, fd, PERF_EVENT_IOC_DISABLE},
                                                   sleep,
                                                   sleep,
                                                   sleep};
  OwnEvent::Records samples = enough_samples(event, [&] { x86_code::descend(levels, calls); });
  std::erase_if(samples, [](const auto& each) { return !x86_code::bottom().holds(each.ip); });
  if (samples.size() < kLeastStacks || depth == 0 || has_waited(event)) return Ending::untried();
  const uint64_t broken = records_that(samples, [&](const auto& sample) {
    for (uint64_t level = 0; level < depth; ++level) {
      if (level >= sample.branches.size() ||
          sample.branches[level].from != x86_code::call_at(level))
        return true;
    }
    return false;
  });
  return Ending::found(
      100 * broken / samples.size(),
      fmt::format("the percentage of stacks that lack one of the last {} calls", depth));
}

/// The frame pointer leads through `value` frames to `address`, which cannot be read.
Ending follow_frames(const Attempt& attempt) {
  std::vector<std::array<uint64_t, 2>> frames(std::min<uint64_t>(attempt.setting("value"), 1000));
  uint64_t next = attempt.setting("address");
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    *frame = {next, x86_code::bottom().begin};
    next = reinterpret_cast<uintptr_t>(frame->data());
  }
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  std::optional<uint64_t> fewest;
  for (const auto& sample :
       enough_samples(event, [&] { x86_code::spin_with_frame(100'000, next); }, 5)) {
    // A sample that has skidded into the kernel can have that one's frames too.
    if (x86_code::frame_spin().holds(sample.ip))
      fewest = std::min(fewest.value_or(UINT64_MAX), sample.frames);
  }
  return fewest ? Ending::found(*fewest, "the number of addresses in a call chain")
                : Ending::untried();
}

#else

Ending not_on_this_cpu(const Attempt& /*attempt*/) { return Ending::untried(); }
constexpr TriedProgram sample_edges = not_on_this_cpu, time_edges = not_on_this_cpu,
                       sample_crossings = not_on_this_cpu, keep_call_stack = not_on_this_cpu,
                       follow_frames = not_on_this_cpu;

#endif

}  // namespace

TriedPrograms programs_on_branches() {
  return {{"sample-edges", sample_edges},
          {"time-edges", time_edges},
          {"sample-crossings", sample_crossings},
          {"keep-call-stack", keep_call_stack},
          {"follow-frames", follow_frames}};
}

}  // namespace pmucheck
