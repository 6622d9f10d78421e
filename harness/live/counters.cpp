#include "live/counters.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "records/decoder.h"

namespace pmucheck {

Counters::Counters(std::vector<Event> events, const std::vector<Target>& targets, const Host& host)
    : events_(std::move(events)) {
  using namespace abi::format;
  for (size_t i = 0; i < events_.size(); ++i) {
    Attr& attr = events_[i].attr;
    attr.read_format = kTimeEnabled | kTimeRunning | kId | kGroup | (can_read_losses() ? kLost : 0);
    if (events_[i].leader == i) {
      attr.flags |= abi::flag::kDisabled;
    } else {
      attr.flags &= ~(abi::flag::kPinned | abi::flag::kExclusive);  // these are the leader's to set
    }
  }
  for (const Target target : targets) {
    std::vector<Fd>& fds = fds_.emplace_back();
    for (Event& event : events_) {
      const int leader = event.leader < fds.size() ? fds[event.leader].get() : -1;
      fds.push_back(open_event(event, target, leader, host));
      if (ioctl(fds.back().get(), PERF_EVENT_IOC_ID, &event.ids.emplace_back()) != 0) {
        throw_errno("read the id of " + event.name);
      }
    }
  }
}

std::vector<Ring> Counters::map_rings(size_t bytes) const {
  std::vector<Ring> rings;
  // All rings shrink together, so that the first does not take what the last needs.
  while (rings.size() < fds_.size()) {
    if (auto ring = Ring::map(fds_[rings.size()][0].get(), bytes)) {
      rings.push_back(std::move(*ring));
      continue;
    }
    rings.clear();
    bytes /= 2;
    if (bytes < page_size()) {
      throw Unavailable(
          "the limit on locked memory leaves no room for a ring",
          "raise 'ulimit -l' or kernel.perf_event_mlock_kb, or stop this user's other profilers");
    }
  }
  for (const std::vector<Fd>& fds : fds_) {
    for (size_t i = 1; i < fds.size(); ++i) {
      if (events_[i].attr.sample_period > 0 &&
          ioctl(fds[i].get(), PERF_EVENT_IOC_SET_OUTPUT, fds[0].get()) != 0) {
        throw_errno("share a ring with " + events_[i].name);
      }
    }
  }
  return rings;
}

void Counters::control_leaders(unsigned long request, const char* action) const {
  for (const std::vector<Fd>& fds : fds_) {
    for (size_t i = 0; i < fds.size(); ++i) {
      if (events_[i].leader == i && ioctl(fds[i].get(), request, 0) != 0)
        throw_errno(action + events_[i].name);
    }
  }
}

void Counters::enable() const { control_leaders(PERF_EVENT_IOC_ENABLE, "enable "); }

void Counters::disable() const { control_leaders(PERF_EVENT_IOC_DISABLE, "disable "); }

void Counters::arm() const {
  if (ioctl(first_fd(), PERF_EVENT_IOC_REFRESH, 1) != 0) throw_errno("arm " + events_[0].name);
}

void Counters::set_period(uint64_t period) const {
  for (const std::vector<Fd>& fds : fds_) {
    if (ioctl(fds[0].get(), PERF_EVENT_IOC_PERIOD, &period) == 0) continue;
    throw Unavailable(fmt::format("the kernel refuses to change the period to {} ({})", period,
                                  errno_text(errno)),
                      "use a longer period");
  }
}

std::vector<Reading> Counters::read() const {
  std::vector<Reading> readings(events_.size());
  std::string bytes(24 * (events_.size() + 1), '\0');
  std::vector<Count> counts;
  for (const std::vector<Fd>& fds : fds_) {
    for (size_t leader = 0; leader < fds.size(); ++leader) {
      if (events_[leader].leader != leader) continue;
      const ssize_t size = ::read(fds[leader].get(), bytes.data(), bytes.size());
      if (size < 0) throw_errno("read " + events_[leader].name);
      if (size == 0) {
        throw Unavailable("the PMU is busy: a pinned event was not given a counter",
                          "stop other users of the PMU");
      }
      Cursor in({bytes.data(), static_cast<size_t>(size)}, std::endian::native, "a group's read");
      const ReadTimes times = decode_read(in, events_[leader].attr.read_format, counts);
      for (size_t i = 0; i < counts.size(); ++i) {
        Reading& sum = readings.at(leader + i);
        sum.value += counts[i].value;
        sum.enabled += times.enabled;
        sum.running += times.running;
        if (can_read_losses()) sum.lost = sum.lost.value_or(0) + counts[i].lost;
      }
    }
  }
  // A task's event is enabled on every CPU all the while, and runs only where the task is.
  if (events_[0].attr.has(abi::flag::kInherit)) {
    for (Reading& sum : readings) sum.enabled = std::max(sum.enabled / fds_.size(), sum.running);
  }
  return readings;
}

}  // namespace pmucheck
