#include "live/executor/counters.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "abi/records/decoder.h"

namespace pmucheck {

Counters::Counters(std::vector<Event> events, const std::vector<Target>& targets, const Host& host,
                   bool keeps_read_format, const std::function<bool(size_t)>& opens_late)
    : host_(host),
      targets_(targets),
      last_read_(targets.size(), std::vector<Reading>(events.size())),
      events_(std::move(events)),
      fds_(targets.size()) {
  using namespace abi::format;
  for (size_t i = 0; i < events_.size(); ++i) {
    Attr& attr = events_[i].attr;
    if (!keeps_read_format)
      attr.read_format =
          kTimeEnabled | kTimeRunning | kId | kGroup | (can_read_losses() ? kLost : 0);
    if (events_[i].leader == i) {
      attr.flags |= abi::flag::kDisabled;
    } else {
      attr.flags &= ~(abi::flag::kPinned | abi::flag::kExclusive);  // these are the leader's to set
    }
  }
  for (std::vector<Fd>& fds : fds_) fds.resize(events_.size());
  for (size_t i = 0; i < events_.size(); ++i) {
    if (!opens_late || !opens_late(i)) open(i);
  }
}

void Counters::open(size_t event) {
  Event& opened = events_[event];
  for (size_t target = 0; target < fds_.size(); ++target) {
    std::vector<Fd>& fds = fds_[target];
    fds[event] = open_event(opened, targets_[target], fds[opened.leader].get(), host_);
    if (ioctl(fds[event].get(), PERF_EVENT_IOC_ID, &opened.ids.emplace_back()) != 0)
      throw_errno("read the id of " + opened.name);
  }
}

void Counters::set_open(size_t event, bool open) {
  if (!open) {
    for (std::vector<Fd>& fds : fds_) fds.at(event).close();
    return;
  }
  events_.at(event).attr.flags &= ~abi::flag::kDisabled;
  this->open(event);
}

std::vector<int> Counters::first_fds() const {
  std::vector<int> firsts;
  firsts.reserve(fds_.size());
  for (const std::vector<Fd>& fds : fds_) firsts.push_back(fds[0].get());
  return firsts;
}

std::vector<Ring> Counters::map_rings(size_t bytes, bool overwrites) const {
  std::vector<Ring> rings;
  // All rings shrink together, so that the first does not take what the last needs.
  while (rings.size() < fds_.size()) {
    if (auto ring = Ring::map(fds_[rings.size()][0].get(), bytes, overwrites)) {
      rings.push_back(std::move(*ring));
      continue;
    }
    rings.clear();
    bytes /= 2;
    if (bytes < page_size()) throw_no_room_for_a_ring();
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

int Counters::control_leaders(unsigned long request) const {
  for (const std::vector<Fd>& fds : fds_) {
    for (size_t i = 0; i < fds.size(); ++i) {
      if (events_[i].leader == i && fds[i] && ioctl(fds[i].get(), request, 0) != 0) return errno;
    }
  }
  return 0;
}

int Counters::enable() const { return control_leaders(PERF_EVENT_IOC_ENABLE); }

int Counters::disable() const { return control_leaders(PERF_EVENT_IOC_DISABLE); }

int Counters::control(size_t event, unsigned long request, uintptr_t argument) const {
  for (const std::vector<Fd>& fds : fds_) {
    if (ioctl(fds.at(event).get(), request, argument) != 0) return errno;
  }
  return 0;
}

int Counters::set_output(size_t event, bool to_ring) const {
  for (const std::vector<Fd>& fds : fds_) {
    const long output = to_ring ? fds[0].get() : -1;
    if (ioctl(fds.at(event).get(), PERF_EVENT_IOC_SET_OUTPUT, output) != 0) return errno;
  }
  return 0;
}

bool Counters::read_one(const Fd& fd, size_t event, size_t target,
                        std::vector<Reading>& readings) const {
  const std::string& name = events_[event].name;
  const uint64_t format = events_[event].attr.read_format;
  std::string bytes(24 * (events_.size() + 2), '\0');
  const ssize_t size = ::read(fd.get(), bytes.data(), bytes.size());
  if (size < 0) throw Malformed(fmt::format("a read of {} fails: {}", name, errno_text(errno)));
  if (size == 0 && events_[events_[event].leader].attr.has(abi::flag::kPinned)) return false;
  Cursor in({bytes.data(), static_cast<size_t>(size)}, std::endian::native, "a read");
  std::vector<Count> counts;
  const ReadTimes times = decode_read(in, format, counts);
  const auto members =
      (format & abi::format::kGroup) == 0 ? 1 : std::ranges::count(events_, event, &Event::leader);
  if (std::ssize(counts) < members && events_[event].attr.has(abi::flag::kRemoveOnExec)) {
    throw Unavailable("an exec removed the leader, which ends its group",
                      "use remove_on_exec on an event that has no members");
  }
  if (std::ssize(counts) != members || in.left() > 0) {
    throw Malformed(fmt::format("a read of {} has {} values and {} bytes more, for {} events", name,
                                counts.size(), in.left(), members));
  }
  for (size_t i = 0; i < counts.size(); ++i) {
    const uint64_t id = events_[event + i].ids[target];
    if ((format & abi::format::kId) != 0 && counts[i].id != id)
      throw Malformed(
          fmt::format("a read of {} has the id {}, where IOC_ID gave {}", name, counts[i].id, id));
    readings[event + i] = {
        counts[i].value, times.enabled, times.running,
        (format & abi::format::kLost) != 0 ? std::optional(counts[i].lost) : std::nullopt};
  }
  return true;
}

std::vector<std::vector<Reading>> Counters::read(bool expects_eviction) {
  for (size_t target = 0; target < fds_.size(); ++target) {
    for (size_t i = 0; i < events_.size(); ++i) {
      if (events_[i].leader != i && (events_[i].attr.read_format & abi::format::kGroup) != 0)
        continue;
      if (fds_[target][i] && !read_one(fds_[target][i], i, target, last_read_[target]) &&
          !expects_eviction)
        throw Unavailable("the PMU is busy: a pinned event was not given a counter",
                          "stop other users of the PMU");
    }
  }
  return last_read_;
}

std::vector<Reading> added_up(const std::vector<std::vector<Reading>>& read) {
  std::vector<Reading> readings(read.at(0).size());
  for (const std::vector<Reading>& target : read) {
    for (size_t i = 0; i < target.size(); ++i) {
      Reading& sum = readings[i];
      sum.value += target[i].value;
      sum.enabled += target[i].enabled;
      sum.running += target[i].running;
      if (target[i].lost) sum.lost = sum.lost.value_or(0) + *target[i].lost;
    }
  }
  return readings;
}

Reading reading_of(const Fd& event) {
  std::array<uint64_t, 3> words{};
  if (event && read(event.get(), words.data(), sizeof words) < 0) throw_errno("read an event");
  return {words[0], words[1], words[2]};
}

}  // namespace pmucheck
