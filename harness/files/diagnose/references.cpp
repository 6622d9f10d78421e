#include "files/diagnose/references.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "live/executor/counters.h"
#include "live/executor/executor.h"

namespace pmucheck {
namespace {

bool takes_a_counter(const Attr& attr) {
  return attr.type != abi::type::kSoftware && attr.type != abi::type::kTracepoint;
}

/// On a hybrid machine a generic event has its PMU's type in the upper half of `config`.
uint32_t pmu_type_of(const Attr& attr) {
  const bool is_generic = attr.type == abi::type::kHardware || attr.type == abi::type::kCache;
  if (!is_generic) return attr.type;
  return attr.config >> 32 == 0 ? abi::type::kRaw : static_cast<uint32_t>(attr.config >> 32);
}

Attr counting_copy(const Attr& attr) {
  Attr counting = counting_copies({.attr = attr}, 1)[0].attr;
  counting.read_format = kCountAndTimes;
  return counting;
}

/// The driver refuses a group that its counters cannot hold. If it refuses a single counter too,
/// the opening of the reference tells why.
bool fit_twice(const std::vector<Attr>& events) {
  std::vector<Fd> group;
  for (const Attr& event : events) {
    Attr counting = counting_copy(event);
    counting.flags |= abi::flag::kDisabled;
    if (kind_of(event) != Kind::kHardware || !try_open(counting, {})) continue;
    for (int copy = 0; copy < 2; ++copy) {
      if (!group.empty()) counting.flags &= ~abi::flag::kDisabled;
      Fd counter = try_open(counting, {}, group.empty() ? -1 : group[0].get());
      if (!counter) return false;
      group.push_back(std::move(counter));
    }
  }
  return true;
}

}  // namespace

Reading References::Copy::read() const {
  if (at_close) return *at_close;
  // The clocks are read first, since the task may be running.
  uint64_t on_its_cpus = 0;
  for (const Fd& clock : clocks) on_its_cpus += reading_of(clock).running;
  Reading reading = reading_of(counter);
  if (!clocks.empty() || !takes_a_counter(attr))
    reading.enabled = std::max(on_its_cpus, reading.running);
  return reading;
}

/// The clocks run only while the counter is on, so that the switching does not read as waiting.
void References::Copy::turn(bool on) const {
  const auto request = on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;
  if (on) ioctl(counter.get(), request, 0);
  for (const Fd& clock : clocks) ioctl(clock.get(), request, 0);
  if (!on) ioctl(counter.get(), request, 0);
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
  std::erase_if(copies_, [&](const auto& each) { return sample_the_same(each.second.attr, kept); });
}

/// A group's validation overlooks the watchdog's counter, so it is trusted with two events at most.
void References::spare_the_pmu(int fd, const Attr& attr) {
  constexpr size_t kMostEvents = 2;
  std::erase_if(on_pmus_, [](const OnPmu& each) { return each.fds.empty(); });
  const auto known = std::ranges::find_if(on_pmus_, [&](const OnPmu& each) {
    return sample_the_same(each.attr, attr) && each.attr.flags == attr.flags;
  });
  if (known != on_pmus_.end()) {
    known->fds.insert(fd);
    return;
  }
  on_pmus_.push_back({attr, {fd}});
  std::vector<Attr> sharing;
  for (const OnPmu& each : on_pmus_) {
    if (pmu_type_of(each.attr) == pmu_type_of(attr)) sharing.push_back(each.attr);
  }
  const bool are_many = sharing.size() > kMostEvents;
  if (!are_many && fit_twice(sharing)) return;
  for (const Attr& each : sharing) {
    if (!takes_samples(each)) continue;
    refuse(each, are_many ? "more counters would multiplex perf's own; give -e at most two "
                            "hardware events"
                          : "the PMU has too few counters that can count it, so a reference would "
                            "multiplex perf's own; record another event, such as cycles");
  }
}

/// A task's event is also enabled while the task is on a CPU where the event cannot count.
std::vector<uint32_t> References::cpus_to_time(const Attr& attr, Target target) const {
  if (!takes_a_counter(attr) || target.pid < 0 || target.is_cgroup) return {};
  if (target.cpu >= 0) return {static_cast<uint32_t>(target.cpu)};
  const std::vector<Pmu> cores = machine_.core_pmus();
  const auto own = std::ranges::find(cores, pmu_type_of(attr), &Pmu::type);
  return cores.size() > 1 && own != cores.end() ? own->cpus : std::vector<uint32_t>();
}

References::Copy* References::copy_of(int fd) {
  const auto serial = by_fd_.find(fd);
  const auto copy = serial == by_fd_.end() ? copies_.end() : copies_.find(serial->second);
  return copy == copies_.end() ? nullptr : &copy->second;
}

void References::opened(int fd, const Attr& attr, Target target, int leader) {
  using namespace abi::flag;
  if (leader < 0) groups_[fd] = {attr};
  if (takes_a_counter(attr)) spare_the_pmu(fd, attr);
  if (!takes_samples(attr) || !can_be_counted(attr) || is_refused(attr)) return;
  std::set<int>& neighbours = by_target_[{target.is_cgroup ? -1 : target.pid, target.cpu}];
  if (std::ranges::any_of(neighbours, [&](int other) {
        return copy_of(other) != nullptr && sample_the_same(copy_of(other)->attr, attr);
      })) {
    refuse(attr, "it is recorded twice, and the file does not tell which is which");
    return;
  }
  Group& group = groups_.try_emplace(leader < 0 ? fd : leader, Group{attr}).first->second;
  Attr counting = counting_copy(attr);
  counting.flags |= group.leader.flags & (kDisabled | kEnableOnExec);
  // On a task the two clocks are one, and some kernels count cpu-clock wrongly.
  if (counting.is_software(abi::software::kCpuClock) && target.pid >= 0 && !target.is_cgroup)
    counting.config = abi::software::kTaskClock;
  Copy copy{attr, target, leader < 0 ? fd : leader, try_open(counting, target)};
  const Attr clock{
      .type = abi::type::kSoftware,
      .config = abi::software::kDummy,
      .read_format = counting.read_format,
      .flags = (counting.flags & (kInherit | kDisabled | kEnableOnExec)) | kExcludeKernel};
  int error = copy.counter ? 0 : errno;
  for (const uint32_t cpu : cpus_to_time(attr, target)) {
    if (error == 0 &&
        !copy.clocks.emplace_back(try_open(clock, {target.pid, static_cast<int>(cpu)})))
      error = errno;
  }
  if (error != 0) {
    if (error != ESRCH) refuse(attr, errno_text(error));
    return;
  }
  neighbours.insert(fd);
  group.copied.insert(fd);
  copies_.emplace(by_fd_[fd] = ++last_serial_, std::move(copy));
}

void References::closed(int fd) {
  groups_.erase(fd);
  for (OnPmu& each : on_pmus_) each.fds.erase(fd);
  if (Copy* copy = copy_of(fd)) {
    by_target_[{copy->target.is_cgroup ? -1 : copy->target.pid, copy->target.cpu}].erase(fd);
    if (groups_.contains(copy->leader_fd)) groups_[copy->leader_fd].copied.erase(fd);
    // perf opens events to learn what the kernel takes, and closes them unused.
    if (!copy->has_counted() && !any_has_counted()) {
      copies_.erase(by_fd_[fd]);
    } else {
      copy->at_close = copy->read();
      copy->counter.close();
      copy->clocks.clear();
    }
  }
  by_fd_.erase(fd);
}

bool References::Copy::has_counted() const { return at_close || reading_of(counter).enabled > 0; }

void References::filtered(int fd, const std::string& filter) {
  const Copy* copy = copy_of(fd);
  if (copy != nullptr && ioctl(copy->counter.get(), PERF_EVENT_IOC_SET_FILTER, filter.c_str()) != 0)
    refuse(copy->attr, "its filter is refused: " + errno_text(errno));
}

void References::hooked(int fd) {
  if (const Copy* copy = copy_of(fd)) refuse(copy->attr, "a BPF program filters it");
}

std::vector<References::Copy*> References::copies_led_by(int fd) {
  std::vector<Copy*> led;
  if (!groups_.contains(fd)) return led;
  for (const int member : groups_[fd].copied) {
    if (Copy* copy = copy_of(member)) led.push_back(copy);
  }
  return led;
}

// A reference counter is enabled before perf's event and disabled after it. What it counts while
// only one of the two is enabled is kept as slack.
void References::before_switch(int fd, bool on) {
  for (Copy* copy : copies_led_by(fd)) {
    copy->at_switch = reading_of(copy->counter).value;
    if (on) copy->turn(true);
  }
}

void References::after_switch(int fd, bool on) {
  for (Copy* copy : copies_led_by(fd)) {
    if (!on) copy->turn(false);
    copy->slack += above(reading_of(copy->counter).value, copy->at_switch);
    copy->stopped = !on;
  }
}

void References::note_ending() {
  if (!any_has_counted()) return;
  for (auto& [serial, copy] : copies_) {
    if (!copy.at_ending) copy.at_ending = copy.read();
  }
}

bool References::any_has_counted() const {
  return std::ranges::any_of(copies_, [](const auto& each) { return each.second.has_counted(); });
}

std::vector<SideCount> References::counts() const {
  std::vector<SideCount> sums;
  for (const auto& each : copies_) {
    const Copy& copy = each.second;
    auto sum = std::ranges::find_if(
        sums, [&](const SideCount& other) { return sample_the_same(other.attr, copy.attr); });
    if (sum == sums.end()) sum = sums.insert(sum, {copy.attr});
    const Reading last = copy.read();
    // perf leaves a command's events on, and what outlives its last drain is in no file.
    const Reading sure = copy.stopped ? last : copy.at_ending.value_or(last);
    Reading& all = sum->reading;
    all = {all.value + sure.value, all.enabled + sure.enabled, all.running + sure.running};
    sum->slack += copy.slack + above(last.value, sure.value);
  }
  return sums;
}

}  // namespace pmucheck
