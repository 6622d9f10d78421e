// Times are in nanoseconds.

#include "oracle/checks/known_work/readings.h"

#include "oracle/checks/known_work/bounds.h"
#include "oracle/examine/due.h"

namespace pmucheck {
namespace {

void judge_times(const Subject& subject, const Step& step, const Caused& caused,
                 const std::string& where, Mismatches& found) {
  const Run& run = subject.run();
  const Reading before = subject.model.reading_before(step);
  const Reading& after = step.reading;
  const bool has_enabled = (subject.attr().read_format & abi::format::kTimeEnabled) != 0;
  const bool has_running = (subject.attr().read_format & abi::format::kTimeRunning) != 0;
  // A group's read has the leader's times alone.
  const bool own = run.events[subject.model.event()].leader == subject.model.event() ||
                   (subject.attr().read_format & abi::format::kGroup) == 0;
  if (!own || (!has_enabled && !has_running)) return;
  const auto time = has_running && (!has_enabled || !waits_for_a_counter(subject))
                        ? &Reading::running
                        : &Reading::enabled;
  const char* name = time == &Reading::running ? "time_running" : "time_enabled";
  const uint64_t rise = above(after.*time, before.*time);
  const auto require = [&](bool sound, const std::string& why) {
    found.unless(sound, "wrong-time", "{} {} goes from {} to {}, {}", where, name,
                 grouped(before.*time), grouped(after.*time), why);
  };
  require(after.*time >= before.*time, "which is backwards");
  if (has_enabled && has_running) {
    const bool waits = waits_for_a_counter(subject) || run.events[0].ids.size() > 1;
    found.unless(waits ? after.running <= after.enabled : after.running == after.enabled,
                 "wrong-time", "{} time_running is {} and time_enabled {}", where,
                 grouped(after.running), grouped(after.enabled));
  }
  if (!step.in_force.enabled && !subject.model.in_force_before(step).enabled)
    require(rise == 0, "though it is disabled");
  if (step.work == nullptr) return;
  const Work& work = *step.work;
  if (step.in_force.outside_cgroup && caused.silent && work.tasks.empty())
    require(rise == 0, "though no task is in the cgroup");

  // Both are on the scheduler's clock, but they start and stop apart at each switch.
  if (!caused.tasks.empty() && step.in_force.overflows_left == 0 &&
      work.blocks + work.preemptions == 0)
    require(rise >= work.cpu_time, "while the task ran for " + grouped(work.cpu_time));
  // A signal at each switch wakes a sleeper as it blocks, so it can run for most of its sleep.
  const uint64_t asleep = above(work.slept, work.cpu_time);
  if (!counts_strangers(run) && asleep > 0)
    require(rise <= above(step.end - step.begin, asleep / 2),
            fmt::format("while the task slept for {} of {}", grouped(asleep),
                        grouped(step.end - step.begin)));
  if (step.index + 1 < subject.model.steps().size()) {
    const uint64_t elapsed = above(subject.model.steps()[step.index + 1].begin, run.started);
    const uint64_t at_once = run.system_wide ? run.cpus.size() : 1 + subject.model.tasks_started();
    require(step.execs || real(after.*time) <=
                              real(elapsed * at_once) * (1 + subject.limits["clock_tolerance"]),
            fmt::format("in a run of {}", grouped(elapsed)));
  }
}

}  // namespace

uint64_t judge_readings(const Subject& subject, const std::string& event, Mismatches& found) {
  const Model& model = subject.model;
  uint64_t total = 0;
  bool children_have_exited = false;
  for (const Step& step : model.steps()) {
    const std::string where = fmt::format("in {}, {}:", step.description, event);
    const Caused caused = caused_in(model, step);
    judge_times(subject, step, caused, where, found);
    if (step.resets) {
      // IOC_RESET leaves what exited children have handed back.
      const bool stays = children_have_exited || (counts_strangers(model.run()) && !caused.silent);
      found.unless(stays || step.reading.value == 0, "not-reset",
                   "{} the count is {} after IOC_RESET", where, grouped(step.reading.value));
      continue;
    }
    const uint64_t before = model.reading_before(step).value;
    found.unless(step.reading.value >= before, "count-goes-back",
                 "{} the count falls from {} to {}", where, grouped(before),
                 grouped(step.reading.value));
    Bounds due = events_due_in(subject, step, caused);
    if (counts_strangers(model.run()) && !caused.silent) due.most = Bounds::kUnknown;
    const char* shape = step.counted < due.least ? "count-short" : "count-excess";
    found.unless(due.holds(step.counted), caused.silent ? "counts-while-off" : shape,
                 "{} {} counted, where {} are due", where, grouped(step.counted), due.text());
    total += due.least;
    if (step.work != nullptr && !step.work->tasks_stay && model.attr().has(abi::flag::kInherit))
      children_have_exited = children_have_exited || !step.work->tasks.empty() || step.execs;
  }
  return total;
}

}  // namespace pmucheck
