#pragma once

#include "base/mapping.h"
#include "live/host/open_event.h"
#include "scenario/trace.h"

namespace pmucheck {

/// Appends to `out` the bytes from `tail` to `head`, which count on past the end of `data`.
void read_ring(std::string_view data, uint64_t tail, uint64_t head, std::string& out);

/// Appends the whole records that an overwritten ring still holds, the oldest first.
void read_overwritten(std::string_view data, uint64_t head, bool backward, std::string& out);

[[noreturn]] void throw_no_room_for_a_ring();

/// The ring that an event writes its records to.
class Ring {
 public:
  /// A ring of about `bytes`; nothing if locked memory is short.
  static std::optional<Ring> map(int fd, size_t bytes, bool overwrites);

  /// Moves the records that have been written to the end of `out`.
  void drain(std::string& out);
  /// Copies the records of a ring that overwrites, which nothing may be writing to.
  void snapshot(bool backward, std::string& out) const;
  /// The most bytes that the ring has held since the last call.
  uint64_t take_peak();
  [[nodiscard]] size_t size() const { return mapping_.size() - page_size(); }
  [[nodiscard]] int fd() const { return fd_; }

 private:
  Ring(int fd, Mapping mapping) : fd_(fd), mapping_(std::move(mapping)) {}

  int fd_;
  Mapping mapping_;
  uint64_t peak_ = 0;
};

/// A list of events and groups, open on each of some targets, and disabled at first. Unless they
/// keep their read format, a read has all that the kernel can give.
class Counters {
 public:
  Counters(std::vector<Event> events, const std::vector<Target>& targets, const Host& host,
           bool keeps_read_format = false, const std::function<bool(size_t)>& opens_late = nullptr);

  /// The events, with the ids that the kernel gave them.
  [[nodiscard]] const std::vector<Event>& events() const { return events_; }
  [[nodiscard]] int first_fd() const { return fds_.at(0).at(0).get(); }

  /// The first event's descriptors, one for each target.
  [[nodiscard]] std::vector<int> first_fds() const;

  /// One ring for each target, which all its events write to.
  [[nodiscard]] std::vector<Ring> map_rings(size_t bytes, bool overwrites) const;
  // Each of these gives 0, or the errno with which the kernel refused it.
  [[nodiscard]] int enable() const;
  [[nodiscard]] int disable() const;
  /// One ioctl on an event, on each target.
  [[nodiscard]] int control(size_t event, unsigned long request, uintptr_t argument) const;
  [[nodiscard]] int set_output(size_t event, bool to_ring) const;

  /// Opens an event that was left out, enabled, or closes one. A closed event keeps its last
  /// reading.
  void set_open(size_t event, bool open);

  /// By target, then by event. Throws Malformed, and Unavailable for a pinned event that found no
  /// counter, unless that is expected.
  [[nodiscard]] std::vector<std::vector<Reading>> read(bool expects_eviction = false);

 private:
  void open(size_t event);
  [[nodiscard]] int control_leaders(unsigned long request) const;

  /// False for the end of file that a pinned event gives when it found no counter.
  bool read_one(const Fd& fd, size_t event, size_t target, std::vector<Reading>& readings) const;

  const Host& host_;
  std::vector<Target> targets_;
  std::vector<std::vector<Reading>> last_read_;
  std::vector<Event> events_;
  std::vector<std::vector<Fd>> fds_;  // by target, then by event
};

/// One reading for each event: the plain sum over the targets.
std::vector<Reading> added_up(const std::vector<std::vector<Reading>>& read);

/// The read_format of an event that reading_of() reads.
constexpr uint64_t kCountAndTimes = abi::format::kTimeEnabled | abi::format::kTimeRunning;
/// It gives zeros for a pinned event that has found no counter, and for no event.
Reading reading_of(const Fd& event);

/// Reads the clock that an event's records are stamped with.
class SampleClock {
 public:
  SampleClock(const Attr& attr, const Host& host);

  uint64_t now();

 private:
  clockid_t clock_;
  int64_t offset_;
  // No system call reads perf's own clock, so an event on this thread has a COMM record stamped.
  Fd stamper_;
  std::optional<Ring> ring_;
  uint64_t last_ = 0;
};

/// Waits on an event from now on, as a task that sleeps in poll(2) does. A later poll(2) would find
/// the ring ready even if nobody had been woken.
class WakeupWatch {
 public:
  WakeupWatch(int event, bool for_rdnorm);

  /// Whether the watch has been woken since the last call, or is woken within `patience_ms`.
  [[nodiscard]] bool woke(int patience_ms) const;

 private:
  Fd epoll_;
  uint32_t wanted_;
};

}  // namespace pmucheck
