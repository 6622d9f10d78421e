// Programs that look at the records of a copy on themselves.

#include <fcntl.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "live/tries/own_event.h"
#include "oracle/numbers.h"
#include "scenario/workloads/children.h"
#include "scenario/workloads/cpu.h"

namespace pmucheck {
namespace {

const Workload kOwnBranches{"brstack", {{"ms", 20}}};

Ending count_own_samples(const Attempt& attempt) {
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  const uint64_t samples = event.samples_over(kOwnBranches).size();
  if (event.reading().running == 0) return Ending::untried();
  return Ending::found(samples, "the number of samples");
}

Ending count_exact_samples(const Attempt& attempt) {
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  const OwnEvent::Records samples = event.samples_over(Workload{"brstack", {{"ms", 3}}});
  const uint64_t exact = records_that(
      samples, [](const auto& each) { return (each.misc & abi::misc::kExactIp) != 0; });
  if (samples.empty()) return Ending::untried();
  return Ending::found(100 * exact / samples.size(), "the percentage of samples with EXACT_IP");
}

Ending find_first_period(const Attempt& attempt) {
  Attr attr = attempt.attr;
  attr.sample_type |= abi::sample::kPeriod;
  OwnEvent event(attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  const OwnEvent::Records samples = event.samples_over(kOwnBranches);
  return samples.empty() ? Ending::untried()
                         : Ending::found(samples[0].period, "the PERIOD of the first sample");
}

Ending sample_own_pid(const Attempt& attempt) {
  std::ignore = attempt.settle_on_a_cpu();
  OwnEvent event(attempt.attr);
  if (!event) return Ending::unprepared();
  const OwnEvent::Records samples = event.samples_over(kOwnBranches);
  const auto own = static_cast<uint32_t>(getpid());
  if (samples.empty()) return Ending::untried();
  return Ending::found(
      records_that(samples, [&](const auto& each) { return each.pid != own || each.tid != own; }),
      fmt::format("the number of samples, of {}, whose pid or tid is not {}", samples.size(), own));
}

/// The first task of a new namespace forks a second, and those two have the pids 1 and 2 in there.
Ending sample_inner_task(const Attempt& attempt) {
  Attr attr = attempt.attr;
  attr.flags |= abi::flag::kInherit;
  OwnEvent event(attr, {0, attempt.settle_on_a_cpu()});
  if (!event) return Ending::unprepared();
  if (unshare(CLONE_NEWPID) != 0) return Ending::untried();
  const OwnEvent::Records samples = event.samples_over([] {
    // Children::start() looks for its parent's pid, which a new namespace does not have.
    for (int level = 0; level < 2; ++level) {
      if (fork() == 0) continue;
      wait(nullptr);
      if (level == 0) return;
      _exit(0);
    }
    work_here({"brstack", {{"ms", 8}}});
    _exit(0);
  });
  if (samples.empty()) return Ending::untried();
  return Ending::found(
      records_that(samples, [](const auto& each) { return each.pid == 1 || each.pid == 2; }),
      "the number of samples with a pid of the inner namespace");
}

Ending sample_physical(const Attempt& attempt) {
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  const OwnEvent::Records samples = event.samples_over(Workload{"accesses", {{"ms", 10}}});
  if (samples.empty()) return Ending::untried();
  return Ending::found(
      records_that(samples, [](const auto& each) { return each.physical_address != 0; }),
      "the number of samples with a physical address in their raw data");
}

/// The filter takes calls. An earlier event has filled the stack with those of brstack, and the
/// later one sees too few to fill it again.
Ending sample_after_another(const Attempt& attempt) {
  const Target target = attempt.own_target();
  std::optional<OwnEvent> event(std::in_place, attempt.attr, target);
  if (!*event) return Ending::unprepared();
  const WorkLog& earlier = work_here({"brstack", {{"count", 1}}});
  const std::vector functions(earlier.ranges.begin(), earlier.ranges.begin() + earlier.range_count);
  // The driver keeps a copy of the last sample's stack, which can show too.
  if (event->samples_over(Workload{"brstack", {{"ms", 2}}}).empty()) return Ending::untried();
  if (!event.emplace(attempt.attr, target)) return Ending::unprepared();
  const OwnEvent::Records samples = event->samples_over([] { run_loop(1'000'000); });
  if (samples.empty()) return Ending::untried();
  const auto has_old_call = [&](const auto& sample) {
    return std::ranges::any_of(functions, [&](const WorkLog::Range& function) {
      return std::ranges::any_of(sample.branches, [&](const Branch& call) {
        return call.from >= function.begin && call.from < function.end;
      });
    });
  };
  return Ending::found(records_that(samples, has_old_call),
                       "the number of samples with calls from before their event was opened");
}

/// Whether two copies run at once or in turns, each samples as often in the time that it runs.
Ending sample_in_turns(const Attempt& attempt) {
  constexpr uint64_t kLeastSamples = 20;
  const Target target = attempt.own_target();
  std::array events = {OwnEvent(attempt.attr, target), OwnEvent(attempt.attr, target)};
  if (!events[0] || !events[1]) return Ending::unprepared();
  for (const OwnEvent& event : events) event.enable();
  work_here({"brstack", {{"ms", 40}, {"ticks", 10}}});
  for (const OwnEvent& event : events) event.disable();
  std::vector<double> rates;
  uint64_t all = 0;
  for (OwnEvent& event : events) {
    const Reading reading = event.reading();
    if (reading.running <= reading.enabled / 4) return Ending::untried();
    const uint64_t samples = event.take_samples().size();
    all += samples;
    rates.push_back(real(samples) / real(reading.running));
  }
  if (all < kLeastSamples) return Ending::untried();
  return Ending::found(
      static_cast<uint64_t>(100 * std::ranges::min(rates) / std::ranges::max(rates)),
      "the rate of samples of one of two like events, in percent of the other's,");
}

/// The event fires when an exiting task has given up its address space.
Ending sample_exit(const Attempt& attempt) {
  Target target = attempt.own_target();
  auto ends = socket_pair(SOCK_STREAM);
  Children children;
  const pid_t child = children.start([&] {
    char byte = 0;
    recv(ends.second.get(), &byte, 1, 0);
  });
  if (target.pid == 0) target.pid = child;
  OwnEvent event(attempt.attr, target);
  if (!event) return Ending::unprepared();
  event.enable();
  write_all(ends.first.get(), "!", "to a child");
  children.wait();
  return Ending::found(
      records_that(event.take_samples(),
                   [&](const auto& each) {
                     return std::cmp_equal(each.pid, child) && each.has_user_registers;
                   }),
      "the number of samples with user registers from a task that has no user memory");
}

Ending defer_chains(const Attempt& attempt) {
  OwnEvent event(attempt.attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  event.enable();
  work_here({"zeroes", {{"ms", 10}}});
  event.disable();
  const OwnEvent::Records records = event.take_records();
  const uint64_t deferred = records_that(records, [](const auto& each) {
    return each.defers_its_chain && std::cmp_equal(each.pid, getpid());
  });
  if (deferred == 0) return Ending::untried();
  return Ending::found(
      records_of(abi::record::kCallchainDeferred, records),
      fmt::format("the number of CALLCHAIN_DEFERRED records for {} deferred chains", deferred));
}

/// The copy asks for build ids. An event before it and one after it do not.
Ending map_for_two(const Attempt& attempt) {
  Attr plain = attempt.attr;
  plain.flags &= ~abi::flag::kBuildId;
  std::array events = {OwnEvent(plain), OwnEvent(attempt.attr), OwnEvent(plain)};
  for (const OwnEvent& event : events) {
    if (!event) return Ending::unprepared();
    event.enable();
  }
  const Fd program(open("/proc/self/exe", O_RDONLY | O_CLOEXEC));
  const Mapping code(page_size(), MAP_PRIVATE, program.get(), nullptr, PROT_READ | PROT_EXEC);
  const auto build_ids = [](OwnEvent& event) {
    return records_that(event.take_records(), [](const auto& each) {
      return each.type == abi::record::kMmap2 && (each.misc & abi::misc::kBuildId) != 0;
    });
  };
  if (build_ids(events[1]) == 0) return Ending::untried();
  return Ending::found(build_ids(events[0]) + build_ids(events[2]),
                       "the number of MMAP2 records that claim a build id which was not asked for");
}

/// A uretprobe maps a page for its trampoline, of which one probe uses only the first slots.
Ending read_uprobe_page(const Attempt& attempt) {
  const OwnEvent event(attempt.attr);
  if (!event) return Ending::unprepared();
  event.enable();
  std::ignore = attempt.settle_on_a_cpu();
  {
    // A pipe takes its pages where the kernel takes that one, which will be one of these.
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_NONBLOCK) != 0) throw_errno("make a pipe");
    const Fd reader(ends[0]);
    const Fd writer(ends[1]);
    const std::string ones(page_size(), 1);
    while (write(writer.get(), ones.data(), ones.size()) > 0) continue;
  }
  work_here({"calls", {{"count", 1}}});
  for (const std::string& line : kernel_lines("/proc/self/maps")) {
    if (!line.ends_with("[uprobes]")) continue;
    std::string half(page_size() / 2, '\0');
    // NOLINTNEXTLINE(performance-no-int-to-ptr): /proc gives the address as a number
    const auto* page = reinterpret_cast<const char*>(std::stoull(line, nullptr, 16));
    // The kernel copies it, since a page that can only be executed would kill this task.
    const auto ends = socket_pair(SOCK_STREAM);
    if (send(ends.first.get(), page + half.size(), half.size(), MSG_DONTWAIT) <= 0) break;
    recv(ends.second.get(), half.data(), half.size(), 0);
    return Ending::found(half.size() - static_cast<uint64_t>(std::ranges::count(half, '\0')),
                         "the number of stale bytes in the unused half of the [uprobes] page");
  }
  return Ending::untried();
}

}  // namespace

TriedPrograms programs_on_records() {
  return {{"count-samples", count_own_samples},
          {"count-exact", count_exact_samples},
          {"first-period", find_first_period},
          {"sample-own-pid", sample_own_pid},
          {"sample-inner-task", sample_inner_task},
          {"sample-physical", sample_physical},
          {"sample-after-another", sample_after_another},
          {"sample-in-turns", sample_in_turns},
          {"sample-exit", sample_exit},
          {"defer-chains", defer_chains},
          {"map-for-two", map_for_two},
          {"read-uprobe-page", read_uprobe_page}};
}

}  // namespace pmucheck
