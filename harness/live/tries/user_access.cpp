// Programs on what a task can read in the PMU's counters without a system call.

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include "live/executor/worker.h"
#include "live/host/tuning.h"
#include "live/tries/own_event.h"
#include "scenario/workloads/children.h"

namespace pmucheck {
namespace {

/// x86 has a file for each PMU, and Arm a sysctl. In both, 1 lets a task read what it has mapped.
Path policy_file(const Attempt& attempt) {
  const Path own = attempt.host.pmu_folder(attempt.pmu) / "rdpmc";
  return read_kernel_file(own) ? own : attempt.host.sysctl_file(kUserAccessSysctl);
}

bool has_usual_policy(const Attempt& attempt) {
  return kReadsCounters && kernel_number(policy_file(attempt)).value_or(1) == 1;
}

bool set_policy(const Attempt& attempt, uint64_t policy) {
  const Fd file(open(policy_file(attempt).c_str(), O_WRONLY | O_CLOEXEC));
  return file && write(file.get(), std::to_string(policy).data(), 1) == 1;
}

/// Two CPUs write x86's three values at once.
void race_for_policy(const Attempt& attempt) {
  constexpr uint64_t kWrites = 60;
  const std::vector<uint32_t> cpus = allowed_cpus();
  Children writers;
  for (uint64_t writer = 0; writer < 2; ++writer) {
    writers.start([&] {
      confine_to(0, {cpus.at(writer % cpus.size())});
      for (uint64_t i = 0; i < kWrites; ++i) set_policy(attempt, i * (writer + 1) % 3);
    });
  }
  writers.wait();
  set_policy(attempt, 1);
}

/// Gives EPERM if the CPU refuses. `pages` are mapped first, which may fail. With `second` they are
/// mapped twice, so that one mapping outlives `unmapped`. `policy` is in force for the read,
/// and for the `restart` of the event before it.
Ending try_reading_pmc(const Attempt& attempt) {
  if (!has_usual_policy(attempt)) return Ending::untried();
  const bool has_own_policy = attempt.call.with.contains("policy");
  if (has_own_policy && attempt.setting("racing") != 0) race_for_policy(attempt);
  std::ignore = attempt.settle_on_a_cpu();
  const Fd copy = attempt.open();
  if (!copy) return Ending::unprepared();
  std::vector<Mapping> rings;
  while (rings.size() <= attempt.setting("second"))
    rings.emplace_back(attempt.setting("pages") * page_size(), MAP_SHARED, copy.get());
  if (attempt.setting("unmapped") != 0) rings.pop_back();
  if (has_own_policy && !set_policy(attempt, attempt.setting("policy"))) return Ending::untried();
  if (attempt.setting("restart") != 0) {
    ioctl(copy.get(), PERF_EVENT_IOC_DISABLE, 0);
    ioctl(copy.get(), PERF_EVENT_IOC_ENABLE, 0);
  }
  const bool was_read = read_pmc(0).has_value();
  if (has_own_policy) set_policy(attempt, 1);
  return {was_read ? 0 : EPERM};
}

/// Gives one field of the page of a running copy. Of its capabilities, `value` has the bits.
/// `policy` is in force for the open alone.
Ending find_page_field(const Attempt& attempt) {
  if (!has_usual_policy(attempt)) return Ending::untried();
  std::ignore = attempt.settle_on_a_cpu();
  Attr attr = attempt.attr;
  attr.flags |= abi::flag::kPinned;
  attr.read_format = kCountAndTimes;
  const bool has_own_policy = attempt.call.with.contains("policy");
  if (has_own_policy && !set_policy(attempt, attempt.setting("policy"))) return Ending::untried();
  const Fd copy = try_open(attr, {});
  if (has_own_policy) set_policy(attempt, 1);
  const Mapping mapping(page_size(), MAP_SHARED, copy.get());
  if (!copy || !mapping) return Ending::unprepared();
  ioctl(copy.get(), PERF_EVENT_IOC_ENABLE, 0);
  const perf_event_mmap_page page = *mapping.data<perf_event_mmap_page>();
  if (reading_of(copy).running == 0) return Ending::untried();
  if (attempt.call.call == "page-index") return Ending::found(page.index, "the page's index");
  if (attempt.call.call == "page-width") return Ending::found(page.pmc_width, "its pmc_width");
  return Ending::found(page.capabilities & attempt.setting("value"),
                       "that part of the page's capabilities");
}

/// The copy samples, and has no ring. Its page is to have the count of its last overflow while it
/// runs, and its whole count when it has stopped.
Ending find_page_offset(const Attempt& attempt) {
  Attr attr = attempt.attr;
  attr.sample_type = 0;
  const OwnEvent event(attr, attempt.own_target());
  const Mapping mapping(page_size(), MAP_SHARED, event.fd());
  if (!event || !mapping) return Ending::unprepared();
  const volatile perf_event_mmap_page& page = *mapping.data<perf_event_mmap_page>();
  event.enable();
  work_here({"brstack", {{"ms", attempt.setting("value")}}});
  const auto running = static_cast<uint64_t>(page.offset);
  event.disable();
  if (has_waited(event)) return Ending::untried();
  const uint64_t count = event.reading().value;
  if (std::cmp_not_equal(+page.offset, count))
    return Ending::wrong(fmt::format("the page of a stopped event has {}, and read(2) gives {}",
                                     +page.offset, count));
  return Ending::found(100 * running / std::max<uint64_t>(count, 1),
                       "the page's offset just before the stop, in percent of the count,");
}

/// The first general counters, Arm's cycle counter and x86's fixed ones. Some may not exist.
constexpr std::array<uint32_t, 11> kPmcs = {0, 1, 2, 3, 4, 5, 6, 7, 31, 1U << 30, (1U << 30) + 1};

/// `value` is the config of cycles, unless the event is a generic one.
Ending read_idle_pmcs(const Attempt& attempt) {
  const int cpu = attempt.settle_on_a_cpu();
  if (!has_usual_policy(attempt) || !pmu_is_free(attempt, cpu)) return Ending::untried();
  {
    Attr other = attempt.member();
    other.config1 = 0;
    Attr cycles = other;
    cycles.config = attempt.setting("value", other.config >> 32 << 32);
    std::vector<OwnEvent> earlier;
    for (const Attr& attr :
         {cycles, cycles, cycles, other, other, other, other, other, other, other})
      earlier.emplace_back(attr, Target{-1, cpu});
    work_here({"loop", {{"count", 100'000}}});
  }
  const OwnEvent own(attempt.member());
  const Mapping page(page_size(), MAP_SHARED, own.fd());
  if (!page) return Ending::unprepared();
  const uint32_t index = page.data<perf_event_mmap_page>()->index;
  if (index == 0) return Ending::untried();
  const auto tells = [&](uint32_t pmc) {
    return pmc + 1 != index && read_pmc(pmc).value_or(0) > 0;
  };
  return Ending::found(static_cast<uint64_t>(std::ranges::count_if(kPmcs, tells)),
                       "the number of idle counters in which the task reads what others left");
}

/// Mapping an event wipes the counters that have been left. One of those is in use again.
Ending map_beside_counters(const Attempt& attempt) {
  Attr pinned = attempt.member();
  pinned.flags |= abi::flag::kPinned;
  const Target cpu{-1, attempt.settle_on_a_cpu()};
  const Fd own = try_open(attempt.attr, {});
  std::optional<OwnEvent> first(std::in_place, pinned, cpu);
  const OwnEvent second(pinned, cpu);
  if (!own || !second) return Ending::unprepared();
  second.disable();
  second.enable();
  first.reset();
  const Mapping page(page_size(), MAP_SHARED, own.get());
  return Ending::found(second.reading().value, "the count of a CPU's event, just after its start,");
}

}  // namespace

TriedPrograms programs_on_user_access() {
  return {{"read-pmc", try_reading_pmc},
          {"read-idle-pmcs", read_idle_pmcs},
          {"page-capabilities", find_page_field},
          {"page-index", find_page_field},
          {"page-width", find_page_field},
          {"page-offset", find_page_offset},
          {"map-beside-counters", map_beside_counters}};
}

}  // namespace pmucheck
