// In every step, whatever was done before it, an event samples at the period then in force.

#include "oracle/examine/due.h"
#include "oracle/examine/instances.h"
#include "oracle/examine/mismatches.h"
#include "oracle/examine/stalls.h"
#include "oracle/examine/synthetic.h"
#include "oracle/examine/throttle_time.h"

namespace pmucheck {
namespace {

class Continuity final : public Check {
 public:
  explicit Continuity(const Subject& subject)
      : subject_(subject),
        model_(subject.model),
        tallies_(model_.steps().size()),
        last_(subject.attr(), subject.run().system_wide) {}

  void on_throttle(const Throttle& throttle) override {
    last_.of(throttle).reset();
    if (throttle.stops)
      first_throttled_ = std::min(first_throttled_, model_.step_at(throttle.time).index);
  }
  void on_sample(const Sample& sample) override {
    const Step& step = model_.step_at(sample.time);
    Tally& tally = tallies_[step.index];
    ++tally.samples;
    if (tally.renamed) ++tally.samples_after_exec;
    if (sample.counts.empty()) return;
    const uint64_t period = step.in_force.period;
    std::optional<Last>& last = last_.of(sample);
    if (last && last->period_changes == step.in_force.period_changes) {
      uint64_t gap = above(sample.counts[0].value, last->value);
      // Taking an event off the PMU drops an overflow whose interrupt is still on its way.
      if (subject_.kind() == Kind::kHardware && sample.waited > last->waited && gap > period)
        gap = std::max(gap - period, period);
      tally.largest_gap = std::max(tally.largest_gap, gap);
    }
    last = {sample.counts[0].value, step.in_force.period_changes, sample.waited};
  }
  void on_switch(const Switch& change) override {
    if (!change.out) ++tallies_[model_.step_at(change.time).index].schedule_ins;
  }
  void on_comm(const Comm& comm) override {
    tallies_[model_.step_at(comm.time).index].renamed = true;
  }

  Finding finish(const Seen& seen) override {
    std::vector<JsonValue> steps;
    for (const Step& step : model_.steps()) {
      if (step.work != nullptr) steps.push_back(judge_step(step, seen));
    }
    const Reading own = subject_.final_reading().value_or(Reading{});
    const JsonValue metrics = {{"steps", steps},
                               {"largest_gap_periods", largest_gap_},
                               {"silent_cpus", silent_cpus_},
                               {"running_share", share(own.running, own.enabled)},
                               {"throttles", seen.throttles},
                               {"lost", seen.lost}};
    if (mismatches_.total() > 0) {
      Finding finding = violated(mismatches_.beyond(0, steps.size(), "steps"), metrics);
      if (!silent_cpus_.empty()) finding.reason += "; silent CPUs: " + list_text(silent_cpus_);
      return finding;
    }
    if (subject_.kind() == Kind::kClock && seen.throttles > 0) {
      return undecided("the clock was throttled", "use a longer period", metrics);
    }
    if (!short_after_throttle_.empty())
      return throttled_at_unknown_cost(short_after_throttle_, metrics);
    if (!phase_locked_.empty()) return maybe_phase_locked(phase_locked_, metrics);
    if (doubt_.empty() && real(certain_) < subject_.limits["least_certain"] * real(expected_)) {
      doubt_ = fmt::format(
          "the workload stalled so much that only {} of {} expected samples can be required",
          certain_, expected_);
    }
    if (!doubt_.empty())
      return undecided(doubt_, "run on a quieter machine, or with a longer workload", metrics);
    if (subject_.run().rivals > 0 && !was_multiplexed(subject_, own)) {
      if (std::ranges::any_of(subject_.run().rival_readings, [&](const Reading& rival) {
            return was_multiplexed(subject_, rival);
          })) {
        return undecided("the event kept its counter while its rivals waited",
                         "the multiplex cases judge whether events take turns", metrics);
      }
      return undecided("the PMU had a counter for every rival, so nothing was multiplexed",
                       "add more 'rivals'", metrics);
    }
    return holds(fmt::format("each of {} steps has the samples that are due, {} in all{}",
                             steps.size(), grouped(seen.samples),
                             largest_gap_ > 0
                                 ? fmt::format("; the largest gap is {:.2f} periods", largest_gap_)
                                 : ""),
                 metrics);
  }

 private:
  struct Tally {
    uint64_t samples = 0;
    bool renamed = false;  // as a task is by its exec
    uint64_t samples_after_exec = 0;
    uint64_t schedule_ins = 0;  // by switch records, if there are any
    uint64_t largest_gap = 0;   // in the event's own count
  };
  struct Last {
    uint64_t value;
    uint64_t period_changes;
    uint64_t waited;
  };

  /// What was counted in a step: by the reference, unless the event was off the PMU at times.
  [[nodiscard]] Counted counted(const Step& step, const Seen& seen) const {
    // On s390 the event's own count takes in the excluded modes, so it stands in no sooner than it
    // must.
    const bool off_at_times =
        step.toggled_by_exec ||
        missed_events(subject_, step.index < first_throttled_ ? Seen{} : seen);
    return {off_at_times ? step.counted : step.counted_by_reference, step.counted,
            std::max(1 + step.work->blocks + step.work->preemptions,
                     tallies_[step.index].schedule_ins)};
  }

  [[nodiscard]] Due due_in(const Step& step, const Counted& counts) const {
    if (!step.in_force.enabled && !step.toggled_by_exec) return {};
    Due due = overflows_due(subject_, counts, step.in_force.period, {&step, 1});
    // An instance can bring most of a period into a step, or take it away unsampled.
    const uint64_t instances =
        (1 + step.work->tasks.size()) * subject_.run().events[model_.event()].ids.size();
    due.most += instances;
    due.least = above(due.least, instances - 1);
    return due;
  }

  uint64_t lost_in(const Step& step, const Seen& seen) {
    if (seen.lost == 0) return 0;
    if (step.reading.lost && !model_.follows_children()) {
      return above(*step.reading.lost,
                   step.index == 0 ? 0 : model_.steps()[step.index - 1].reading.lost.value_or(0));
    }
    doubt_ = "samples were lost, and it is not known in which step";
    return seen.lost;
  }

  /// A software event need not occur in a step, and a counter can miss its turn on the PMU.
  [[nodiscard]] bool must_count(const Step& step, const Seen& seen) const {
    if (subject_.kind() != Kind::kSoftware) return !missed_events(subject_, seen);
    return step.events_due() > 0U || (step.toggled_by_exec && step.counted_by_reference > 0);
  }

  JsonValue judge_step(const Step& step, const Seen& seen) {
    const Tally& found = tallies_[step.index];
    const bool enabled = step.in_force.enabled;
    const Counted counts = counted(step, seen);
    const Due due = due_in(step, counts);
    JsonValue row = {{"step", step.name},        {"period", step.in_force.period},
                     {"samples", found.samples}, {"expected", due.expected},
                     {"least", due.least},       {"most", due.most},
                     {"cpu", step.in_force.cpu}};
    const bool throttled = step.index >= first_throttled_;
    // A clock's reference runs on through a throttle, and its own count may be wrong after one.
    if (throttled && enabled && subject_.kind() == Kind::kClock) return row;
    std::string tally = fmt::format("{} has {} samples where {} are due", step.description,
                                    grouped(found.samples), due.text());
    const auto mismatch = [&](const char* shape) { mismatches_.add(shape, [&] { return tally; }); };
    const uint64_t lost = lost_in(step, seen);
    const bool must_sample = (counts.events == 0 && must_count(step, seen)) || due.least > 0 ||
                             (due.stalls_unknown && !are_few(subject_, due.expected));
    if (!enabled && found.samples_after_exec > 0) {
      tally = fmt::format("{} has {} samples after the exec, where none is due", step.description,
                          grouped(found.samples_after_exec));
      mismatch("samples-while-disabled");
    } else if (due.phase_lock_explains(found.samples + lost)) {
      phase_locked_ = tally;
    } else if (enabled && must_sample && found.samples + lost == 0) {
      if (counts.events == 0) tally = step.description + " counted nothing and has no sample";
      if (step.in_force.cpu) silent_cpus_.push_back(*step.in_force.cpu);
      mismatch("step-silent");
    } else if (found.samples + lost < due.least) {
      if (throttled && subject_.limits.word("throttle_cost") == "unknown") {
        short_after_throttle_ = tally;
      } else {
        mismatch("step-short");
      }
    } else if (found.samples > due.most) {
      mismatch(enabled ? "step-excess" : "samples-while-disabled");
    } else if (enabled) {
      if (lost == 0) judge_gap(step, counts.events, due.phase_locked);
      // Where stalls are unknown, so is how much is due; then most of the samples have to be there.
      const uint64_t certain = due.stalls_unknown ? found.samples : due.least;
      certain_ += certain;
      expected_ += due.expected;
      if (certain == 0 || (due.stalls_unknown &&
                           real(certain) < subject_.limits["least_certain"] * real(due.expected))) {
        doubt_ = fmt::format(
            "{} has {} samples of {} expected, too few to tell a missed interrupt from a stall",
            step.description, found.samples, due.expected);
      }
    }
    return row;
  }

  void judge_gap(const Step& step, uint64_t count, uint64_t phase_locked) {
    const uint64_t period = step.in_force.period;
    const double gap = share(tallies_[step.index].largest_gap, period);
    if (gap == 0) return;
    double allowed = subject_.limits["largest_gap"];
    if (subject_.kind() == Kind::kClock) {
      // A gap can begin in the step before.
      uint64_t unseen = above(count, time_seen_sampled(subject_, {&step, 1}, period).value_or(0));
      unseen += std::exchange(unseen_before_, unseen);
      allowed += share(unseen, period);
    }
    largest_gap_ = std::max(largest_gap_, gap);
    if (gap <= allowed) return;
    std::string reason = fmt::format("{} has a gap of {:.2f} periods; {:.2f} allowed",
                                     step.description, gap, allowed);
    if (gap <= allowed + real(phase_locked)) {
      phase_locked_ = reason;
    } else {
      mismatches_.add("gap", [&] { return reason; });
    }
  }

  Subject subject_;
  const Model& model_;
  std::vector<Tally> tallies_;
  Instances<std::optional<Last>> last_;
  Mismatches mismatches_;
  std::vector<uint32_t> silent_cpus_;
  std::string doubt_;
  std::string phase_locked_;
  std::string short_after_throttle_;
  size_t first_throttled_ = SIZE_MAX;  // the step
  double largest_gap_ = 0;
  uint64_t unseen_before_ = 0;
  uint64_t certain_ = 0;
  uint64_t expected_ = 0;
};

/// Two steps, in the second of which `spread` of the samples are dropped, and `in_a_row` more.
std::vector<Capture> plant_after_migration(const Event& event, double spread, uint64_t in_a_row) {
  constexpr uint64_t kPeriod = 1'000'000;
  Synthetic made(event, kPeriod);
  for (uint64_t cpu = 0; cpu < 2; ++cpu) {
    made.act(op::Migrate{}, cpu);
    made.steady(1000, kPeriod, [&](uint64_t i, uint64_t time) {
      if (cpu == 1 && (is_hit(spread, i) || i < in_a_row)) return;
      Synthetic::Made& sample = made.sample(time);
      if (spread == 0) sample.counts = {{((cpu * 1000) + i + 1) * kPeriod}};
    });
  }
  return {made.capture()};
}

}  // namespace

CheckType continuity_check() {
  return {.name = "continuity",
          .hurts = "profiles of tasks that migrate, fork or are switched on and off",
          .gauge = Gauge{"largest_gap_periods", "largest_gap"},
          .invariant =
              "In every step an event samples at the period then in force, without a gap, and not "
              "at all "
              "while it is disabled.",
          .source =
              "perf_event_open(2): cpu == -1 follows a task to any CPU; inherit; "
              "PERF_EVENT_IOC_ENABLE, _DISABLE "
              "and _PERIOD (which takes effect at once); an event stays across execve(2).",
          .shapes = {"step-silent", "step-short", "step-excess", "samples-while-disabled", "gap"},
          .limits = with_due_limits(
              {{"largest_gap", LimitSpec::Unit::kCount,
                "periods that may be counted between two samples"},
               {"throttle_cost",
                LimitSpec::Unit::kWord,
                "whether a throttled event's own count still tells how many samples are due",
                {"counted", "unknown"}},
               least_records(),
               {"least_certain",
                LimitSpec::Unit::kShare,
                "of the expected samples; if stalls leave fewer due, the run is not judged",
                {},
                false}}),
          .understands = any_program_and_period(),
          .lacks =
              [](const Model& model) {
                return unless(model.has_fixed_period() && !model.run().system_wide,
                              "a 'period', on a task");
              },
          .make = make_check<Continuity>,
          .needs_reference = true,
          .faults = {{"drop samples after a migration", "share", 1e-3, 0.2, all_kinds(),
                      [](const Event& event, const Limits&, double size) {
                        return plant_after_migration(event, size, 0);
                      }},
                     {"miss interrupts in a row", "samples", 1, 50, all_kinds(),
                      [](const Event& event, const Limits&, double size) {
                        return plant_after_migration(event, 0, whole(size));
                      }}}};
}

}  // namespace pmucheck
