// Times are in nanoseconds.

#include "oracle/checks/known_work/parts.h"

namespace pmucheck {
namespace {

void judge_times(const Subject& subject, const Step& step, const Caused& caused,
                 const std::string& where, Mismatches& found) {
  const Run& run = subject.run();
  const Model& model = subject.model;
  const Reading before = model.reading_before(step);
  const Reading& after = step.reading;
  const char* name = name_of_time(subject);
  if (name == nullptr) return;
  const auto time_of = [&](const Reading& reading) { return time_in(subject, reading); };
  const uint64_t rise = above(time_of(after), time_of(before));
  const auto require = [&](bool sound, const std::string& why) {
    found.unless(sound, "wrong-time", "{} {} goes from {} to {}, {}", where, name,
                 grouped(time_of(before)), grouped(time_of(after)), why);
  };
  if (!step.in_force.enabled && !model.in_force_before(step).enabled)
    require(rise == 0, "though it is disabled");
  if (step.work == nullptr) return;
  const Work& work = *step.work;
  if (step.in_force.outside_cgroup && caused.silent && work.tasks.empty())
    require(rise == 0, "though no task is in the cgroup");
  // A signal at each switch wakes a sleeper as it blocks, so it can run for most of its sleep.
  const uint64_t asleep = above(work.slept, work.cpu_time);
  if (!model.counts_strangers() && asleep > 0)
    require(
        rise <= above(step.end - step.begin, whole(real(asleep) * subject.limits["least_certain"])),
        fmt::format("while the task slept for {} of {}", grouped(asleep),
                    grouped(step.end - step.begin)));
  if (step.index + 1 < model.steps().size() && !step.execs) {
    const uint64_t elapsed = above(model.steps()[step.index + 1].begin, run.started);
    const uint64_t at_once = run.system_wide ? run.cpus.size() : 1 + model.tasks_started();
    const double most = real(elapsed * at_once) * (1 + subject.limits["clock_tolerance"]);
    require(real(time_of(after)) <= most, fmt::format("in a run of {}", grouped(elapsed)));
    for (const Reading& each : model.readings_by_target(&step))
      found.unless(real(each.enabled) <= most, "wrong-time",
                   "{} time_enabled on one CPU is {}, in a run of {}", where, grouped(each.enabled),
                   grouped(elapsed));
  }
}

/// An event that has counted a whole loop cannot have been off the PMU for most of it.
void judge_time_off(const Subject& subject, const Step& step, const Row& row,
                    const std::string& where, Mismatches& found) {
  const Reading before = subject.model.reading_before(step);
  const uint64_t off = above(subject.model.time_off(step.reading), subject.model.time_off(before));
  const uint64_t running = above(step.reading.running, before.running);
  const bool is_a_loop = source_of(subject.event()) == Source::kInstruction && row.due.least > 0 &&
                         row.due.most != Range::kAny;
  if (!is_a_loop || step.delegates || (subject.attr().read_format & abi::format::kTimeRunning) == 0)
    return;
  found.unless(row.seen < row.bounds().least ||
                   share(off, off + running) <= subject.limits["throttle_margin"],
               "wrong-time",
               "{} the whole loop was counted, though time_running rose by only {} of {}", where,
               grouped(running), grouped(off + running));
}

Strings signs_of_count(const Model& model, const Step& step) {
  if (model.run().perf) return {};
  if (step.counted == 0)
    return {model.was_limited_before(step) ? "stopped-at-limit" : "nothing-counted"};
  return sign_if(step.delegates && step.counted == step.work->known.count * step.work->tasks.size(),
                 "counts-all-work");
}

}  // namespace

Mismatches::Symptom symptom_in(const char* shape, const Model& model, const Step& step) {
  return {shape, signs_of_count(model, step)};
}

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
      const bool stays = children_have_exited || (model.counts_strangers() && !caused.silent);
      // A task that resets its own running event goes on counting.
      const uint64_t since = model.run().self_monitoring
                                 ? Ledger(subject, Against::kKnownWork).counted(step).bounds().most
                                 : 0;
      found.unless(stays || step.reading.value <= since, "not-reset",
                   "{} the count is {} after IOC_RESET", where, grouped(step.reading.value));
      continue;
    }
    const Row row = Ledger(subject, Against::kKnownWork).counted(step);
    const Settlement settled = settle(row);
    const char* shape = settled.is_short ? "count-short" : "count-excess";
    found.add(settled, symptom_in(caused.silent ? "counts-while-off" : shape, model, step),
              fmt::format("{} {} counted, where {} are due", where, grouped(step.counted),
                          row.bounds().text()));
    judge_time_off(subject, step, row, where, found);
    total += row.bounds().least;
    if (step.work != nullptr && !step.work->tasks_stay && model.attr().has(abi::flag::kInherit))
      children_have_exited = children_have_exited || !step.work->tasks.empty() || step.execs;
  }
  return total;
}

}  // namespace pmucheck
