#include "files/diagnose/references.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "live/executor/executor.h"

namespace pmucheck {
namespace {

bool takes_a_counter(const Attr& attr) {
  return attr.type != abi::type::kSoftware && attr.type != abi::type::kTracepoint;
}

}  // namespace

Reading References::Copy::read() const {
  if (at_close) return *at_close;
  std::array<uint64_t, 3> words{};
  if (::read(counter.get(), words.data(), sizeof words) != sizeof words) return {};
  return {words[0], words[1], words[2]};
}

/// A copy of a trace unit's event would take that unit from perf.
bool References::can_be_counted(const Attr& attr) const {
  return !attr.is_software(abi::software::kBpfOutput) &&
         (attr.type <= abi::type::kBreakpoint ||
          std::ranges::count(machine_.core_pmus(), attr.type, &Pmu::type) > 0);
}

bool References::is_refused(const Attr& attr) const {
  return std::ranges::any_of(refused_,
                             [&](const Attr& each) { return sample_the_same(each, attr); });
}

void References::refuse(const Attr& attr, const std::string& why) {
  if (is_refused(attr)) return;
  const Attr& kept = refused_.emplace_back(attr);
  refusals_.push_back(fmt::format("{} has no reference counter, so its samples due are unknown: {}",
                                  perfdata::name_from_attr(kept), why));
  std::erase_if(copies_, [&](const Copy& copy) { return sample_the_same(copy.attr, kept); });
}

/// Every PMU has four counters or more, so two events and their references are not multiplexed.
void References::spare_the_pmu() {
  constexpr size_t kMostEvents = 2;
  std::set<std::array<uint64_t, 4>> events;
  for (const auto& [fd, attr] : on_the_pmu_)
    events.insert({attr.type, attr.config, attr.config1, attr.flags});
  if (events.size() <= kMostEvents) return;
  for (const auto& [fd, attr] : on_the_pmu_) {
    if (takes_samples(attr))
      refuse(attr, "more counters would multiplex perf's own; give -e at most two hardware events");
  }
}

void References::opened(int fd, const Attr& attr, Target target, int leader) {
  using namespace abi::flag;
  if (leader < 0) leaders_[fd] = attr;
  if (takes_a_counter(attr)) {
    on_the_pmu_[fd] = attr;
    spare_the_pmu();
  }
  if (!takes_samples(attr) || !can_be_counted(attr) || is_refused(attr)) return;
  if (std::ranges::any_of(copies_, [&](const Copy& copy) {
        return copy.own_fd >= 0 && sample_the_same(copy.attr, attr) &&
               copy.target.cpu == target.cpu && (copy.target.pid == target.pid || target.is_cgroup);
      })) {
    refuse(attr, "it is recorded twice, and the file does not tell which is which");
    return;
  }
  Attr counting = counting_copies({.attr = attr}, 1)[0].attr;
  counting.flags |=
      (leaders_.contains(leader) ? leaders_[leader] : attr).flags & (kDisabled | kEnableOnExec);
  counting.read_format = abi::format::kTimeEnabled | abi::format::kTimeRunning;
  // On a task the two clocks are one, and some kernels count cpu-clock wrongly.
  if (counting.is_software(abi::software::kCpuClock) && target.pid >= 0 && !target.is_cgroup)
    counting.config = abi::software::kTaskClock;
  if (Fd counter = try_open(counting, target)) {
    copies_.push_back({attr, target, fd, leader < 0 ? fd : leader, std::move(counter)});
  } else if (errno != ESRCH) {
    refuse(attr, errno_text(errno));
  }
}

void References::closed(int fd) {
  leaders_.erase(fd);
  on_the_pmu_.erase(fd);
  const auto copy = std::ranges::find(copies_, fd, &Copy::own_fd);
  if (copy == copies_.end()) return;
  // perf opens events to learn what the kernel takes, and closes them unused.
  if (copy->read().enabled == 0 && !any_has_counted()) {
    copies_.erase(copy);
    return;
  }
  copy->at_close = copy->read();
  copy->counter.close();
  copy->own_fd = copy->switch_fd = -1;
}

void References::filtered(int fd, const std::string& filter) {
  const auto copy = std::ranges::find(copies_, fd, &Copy::own_fd);
  if (copy != copies_.end() &&
      ioctl(copy->counter.get(), PERF_EVENT_IOC_SET_FILTER, filter.c_str()) != 0)
    refuse(copy->attr, "its filter is refused: " + errno_text(errno));
}

void References::hooked(int fd) {
  const auto copy = std::ranges::find(copies_, fd, &Copy::own_fd);
  if (copy != copies_.end()) refuse(copy->attr, "a BPF program filters it");
}

// A reference counter is enabled before perf's event and disabled after it. What it counts while
// only one of the two is enabled is kept as slack.
void References::before_switch(int fd, bool on) {
  for (Copy& copy : copies_) {
    if (copy.switch_fd != fd) continue;
    copy.at_switch = copy.read().value;
    if (on) ioctl(copy.counter.get(), PERF_EVENT_IOC_ENABLE, 0);
  }
}

void References::after_switch(int fd, bool on) {
  for (Copy& copy : copies_) {
    if (copy.switch_fd != fd) continue;
    if (!on) ioctl(copy.counter.get(), PERF_EVENT_IOC_DISABLE, 0);
    copy.slack += above(copy.read().value, copy.at_switch);
    copy.stopped = !on;
  }
}

void References::note_ending() {
  if (!any_has_counted()) return;
  for (Copy& copy : copies_) {
    if (!copy.at_ending) copy.at_ending = copy.read();
  }
}

bool References::any_has_counted() const {
  return std::ranges::any_of(copies_, [](const Copy& copy) { return copy.read().enabled > 0; });
}

std::vector<SideCount> References::counts() const {
  struct Sum {
    SideCount count;
    std::set<int> cpus;  // on which a task is watched
  };
  std::vector<Sum> sums;
  for (const Copy& copy : copies_) {
    auto sum = std::ranges::find_if(
        sums, [&](const Sum& each) { return sample_the_same(each.count.attr, copy.attr); });
    if (sum == sums.end()) sum = sums.insert(sum, {{copy.attr}});
    const Reading last = copy.read();
    // perf leaves a command's events on, and what outlives its last drain is in no file.
    const Reading sure = copy.stopped ? last : copy.at_ending.value_or(last);
    Reading& all = sum->count.reading;
    all = {all.value + sure.value, all.enabled + sure.enabled, all.running + sure.running};
    sum->count.slack += copy.slack + above(last.value, sure.value);
    if (copy.target.pid >= 0 && !copy.target.is_cgroup) sum->cpus.insert(copy.target.cpu);
  }
  std::vector<SideCount> counts;
  for (auto& [count, cpus] : sums) {
    // A task's event is enabled on every CPU all the while, and runs only where the task is.
    Reading& all = count.reading;
    const uint64_t enabled = all.enabled / std::max<size_t>(cpus.size(), 1);
    all.enabled = takes_a_counter(count.attr) ? std::max(enabled, all.running) : all.running;
    counts.push_back(count);
  }
  return counts;
}

}  // namespace pmucheck
