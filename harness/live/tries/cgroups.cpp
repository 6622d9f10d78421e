// Programs that move between cgroups of their own.

#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include "live/host/tuning.h"
#include "live/tries/own_event.h"
#include "oracle/numbers.h"
#include "scenario/workloads/repeat.h"

namespace pmucheck {
namespace {

/// This task stays on one CPU, and leaves the cgroups before they are removed.
class OwnCgroups {
 public:
  explicit OwnCgroups(const Attempt& attempt) : cpu_(attempt.settle_on_a_cpu()) {}
  OwnCgroups(const OwnCgroups&) = delete;
  OwnCgroups& operator=(const OwnCgroups&) = delete;
  ~OwnCgroups() { join("outside"); }  // NOLINT(bugprone-exception-escape): it ends only this child

  void join(const std::string& place) const { cgroup_.move(getpid(), place); }
  [[nodiscard]] OwnEvent event_on(const std::string& place, const Attr& attr) const {
    return OwnEvent(attr, {cgroup_.open_folder(place).get(), cpu_, true});
  }

 private:
  int cpu_;
  Cgroup cgroup_;
};

/// The event counts page faults, on a cgroup and on its child, in both orders of opening.
Ending nest_cgroups(const Attempt& attempt) {
  constexpr uint64_t kFaults = 500;
  const OwnCgroups cgroups(attempt);
  const Strings levels = {"below", "inside", "below", "inside"};
  std::vector<OwnEvent> events;
  for (const std::string& level : levels) {
    if (!events.emplace_back(cgroups.event_on(level, attempt.member())))
      return Ending::unprepared();
  }
  uint64_t worst = 0;
  for (const std::string place : {"below", "inside", "outside", "below"}) {
    cgroups.join(place);
    short_sleep();
    for (const OwnEvent& event : events) ioctl(event.fd(), PERF_EVENT_IOC_RESET, 0);
    work_here({"page-faults", {{"count", kFaults}}});
    for (size_t i = 0; i < events.size(); ++i) {
      const uint64_t due = place == "below" || place == levels[i] ? kFaults : 0;
      const uint64_t count = events[i].reading().value;
      worst = std::max(worst, distance(count, due));
    }
  }
  return Ending::found(worst,
                       "the most by which the count of one level misses its 500 or 0 faults");
}

/// The event is context-switches, so it uses up its IOC_REFRESH in the switch out of its cgroup.
Ending leave_cgroup_at_limit(const Attempt& attempt) {
  const OwnCgroups cgroups(attempt);
  cgroups.join("inside");
  OwnEvent event = cgroups.event_on("inside", attempt.attr);
  if (!event || ioctl(event.fd(), PERF_EVENT_IOC_REFRESH, 1) != 0) return Ending::unprepared();
  work_here({"sleep", {{"count", 5}, {"us", 2000}}});
  return Ending::found(event.take_samples().size(),
                       "the number of samples after an IOC_REFRESH of 1");
}

/// An event is closed while its cgroup is off the CPU. A CPU-wide one follows when the cgroup that
/// was on the CPU has been freed.
Ending remove_cgroup(const Attempt& attempt) {
  {
    const OwnCgroups cgroups(attempt);
    cgroups.join("inside");
    if (!cgroups.event_on("below", attempt.member())) return Ending::unprepared();
  }
  await_freeing();
  await_freeing();
  const OwnEvent later(attempt.member(), {-1, attempt.settle_on_a_cpu()});
  short_sleep();
  return Ending::of(static_cast<bool>(later));
}

}  // namespace

TriedPrograms programs_on_cgroups() {
  return {{"nest-cgroups", nest_cgroups},
          {"leave-cgroup-at-limit", leave_cgroup_at_limit},
          {"remove-cgroup", remove_cgroup}};
}

}  // namespace pmucheck
