// In every step, whatever was done before it, an event samples at the period then in force.

#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"
#include "scenario/running.h"

namespace pmucheck {
namespace {

class Continuity final : public Check {
 public:
  explicit Continuity(const Subject& subject)
      : Check(subject),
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
    OfStep& tally = tallies_[step.index];
    if (tally.renamed) ++tally.samples_after_exec;
    judge_period_field(sample, step);
    // The first count of a group's read is its leader's.
    if (sample.counts.empty() || subject_.event().leader != model_.event()) return;
    if (step.in_force.drops_records()) return;
    const uint64_t period = step.in_force.period;
    std::optional<Last>& last = last_.of(sample);
    reads_behind_ = reads_behind_ || (!last && sample.counts[0].value < period);
    uint64_t gap = 0;
    if (last && last->period_changes == step.in_force.period_changes &&
        !was_paused_between(last->step, step.index)) {
      gap = above(sample.counts[0].value, last->value);
      // A count that lags gives back in one gap what it has added to the gap before.
      reads_behind_ |=
          last->gap > widest_gap(period) && last->gap + gap <= period + widest_gap(period);
      // Taking an event off the PMU drops an overflow whose interrupt is still on its way.
      if (subject_.kind() == Kind::kHardware && sample.waited > last->waited && gap > period)
        gap = std::max(gap - period, period);
      const bool lacks_one = subject_.run().rivals > 0 && gap > widest_gap(period) &&
                             gap <= period + widest_gap(period);
      if (lacks_one) ++tally.single_misses;
      uint64_t& largest = lacks_one ? tally.largest_single_miss : tally.largest_gap;
      largest = std::max(largest, gap);
    }
    last = {sample.counts[0].value, step.in_force.period_changes, sample.waited, step.index, gap};
  }
  void on_comm(const Comm& comm) override {
    tallies_[model_.step_at(comm.time).index].renamed = true;
  }

  Finding finish(const Seen& seen) override {
    std::vector<JsonValue> steps;
    for (const Step& step : model_.steps()) {
      if (step.work != nullptr) steps.push_back(judge_step(step));
    }
    const Reading own = subject_.final_reading().value_or(Reading{});
    const JsonValue metrics = {
        {"steps", steps},
        {"largest_gap_periods", largest_gap_},
        {"silent_cpus", silent_cpus_},
        {"running_share", share(own.running, own.running + model_.time_off(own))},
        {"throttles", seen.throttles},
        {"lost", seen.lost}};
    if (found_.total() > 0) {
      Finding finding = violated(found_.beyond(0, steps.size(), "steps"), metrics);
      if (!silent_cpus_.empty()) finding.reason += "; silent CPUs: " + list_text(silent_cpus_);
      finding.reason += disbelieved_claims(subject_);
      return finding;
    }
    if (const auto doubt = found_.finding(metrics)) return *doubt;
    if (!too_few_.empty())
      return undecided(too_few_, "run on a quieter machine, or with a longer workload", metrics);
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
  struct OfStep {
    bool renamed = false;  // as a task is by its exec
    uint64_t samples_after_exec = 0;
    uint64_t with_period = 0;
    uint64_t largest_gap = 0;  // in the event's own count
    // Beside rivals, the gaps from which one sample is missing are kept apart.
    uint64_t single_misses = 0;
    uint64_t largest_single_miss = 0;
  };
  struct Last {
    uint64_t value;
    uint64_t period_changes;
    uint64_t waited;
    size_t step;
    uint64_t gap;  // before it; 0 if there is none to judge
  };

  /// The first sample after IOC_PERIOD may close the old period, and a batch that the next one
  /// drains may be stamped with the new.
  void judge_period_field(const Sample& sample, const Step& step) {
    if (subject_.kind() != Kind::kHardware || !subject_.attr().samples(abi::sample::kPeriod) ||
        step.work == nullptr || sample.time > step.end || tallies_[step.index].with_period++ == 0)
      return;
    const uint64_t slack =
        std::max(whole(subject_.limits["period_slack"]), subject_.run().least_period);
    found_.unless(
        distance(sample.period, step.in_force.period) <= slack,
        {"wrong-period", sign_if(sample.period == subject_.attr().sample_period, "earlier-period")},
        "{} has a sample with the PERIOD {}, where {} is in force", step.description,
        grouped(sample.period), grouped(step.in_force.period));
  }

  [[nodiscard]] bool was_paused_between(size_t first, size_t last) const {
    return first < last && std::ranges::any_of(
                               model_.steps().subspan(first, last - first),
                               [](const Step& step) { return step.in_force.drops_records(); });
  }

  /// A software event need not occur in a step, and a counter can miss its turn on the PMU.
  [[nodiscard]] bool must_count(const Step& step) const {
    if (subject_.kind() != Kind::kSoftware)
      return !was_multiplexed(subject_, subject_.final_reading().value_or(Reading{}));
    return ledger_.counted(step).due.least > 0 ||
           (step.toggled_by_exec && step.counted_by_reference > 0 && model_.has_reference());
  }

  [[nodiscard]] Strings signs_of_history(const Step& step) const {
    Strings signs = concatenated(sign_if(step.in_force.period_changes > 0, "after-new-period"),
                                 sign_if(model_.was_limited_before(step), "after-refresh"));
    const std::vector<Mark>& marks = subject_.run().marks;
    if (step.index + 1 < marks.size() &&
        std::holds_alternative<op::OpenNeighbour>(marks[step.index + 1].operation))
      signs.emplace_back("before-neighbour");
    return signs;
  }

  /// Whether the step's samples are what some periods that have been in force would give.
  [[nodiscard]] bool fits_earlier_periods(const Step& step, Row row) const {
    Range periods{subject_.attr().sample_period, subject_.attr().sample_period};
    for (const Step& each : model_.steps().first(step.index))
      periods = {std::min(periods.least, each.in_force.period),
                 std::max(periods.most, each.in_force.period)};
    const Range events = ledger_.events(&step);
    row.due = {events.least / periods.most, events.most / periods.least};
    return step.in_force.period_changes > 0 && model_.tasks_started() > 0 &&
           !settle(row).is_violated();
  }

  JsonValue judge_step(const Step& step) {
    const bool enabled = step.in_force.enabled;
    const Row row = ledger_.written(&step);
    const Settlement settled = settle(row);
    const uint64_t lost = losses_in(subject_, &step).credited;
    const uint64_t period = ledger_.period(&step);
    const std::string text = fmt::format("{} has {} samples where {} are due", step.description,
                                         grouped(row.seen), row.bounds().text());
    const Strings of_period = sign_if(fits_earlier_periods(step, row), "earlier-period");
    was_limit_passed_ |=
        enabled && step.in_force.overflows_left > 0 && row.seen > step.in_force.overflows_left;
    const bool is_dead = enabled && ledger_.events(&step).most == 0 && must_count(step);
    found_.unless(enabled || tallies_[step.index].samples_after_exec == 0, "samples-while-disabled",
                  "{} has {} samples after the exec, where none is due", step.description,
                  grouped(tallies_[step.index].samples_after_exec));
    if (row.seen + lost == 0 && (is_dead || settled.is_violated())) {
      if (step.in_force.cpu) silent_cpus_.push_back(*step.in_force.cpu);
      found_.add({"step-silent", signs_of_history(step)}, [&] {
        return is_dead ? step.description + " counted nothing and has no sample" : text;
      });
    } else if (settled.is_short) {
      const bool by_old_period =
          step.in_force.period_changes > 0 && settled.beyond <= model_.longest_period() / period;
      found_.add(settled,
                 {"step-short",
                  concatenated(concatenated(sign_if(by_old_period, "old-period-once"), of_period),
                               signs_of_history(step))},
                 text);
    } else {
      found_.add(settled,
                 {enabled ? "step-excess" : "samples-while-disabled",
                  concatenated(concatenated(signs_of_excess(subject_, &step, settled), of_period),
                               sign_if(was_limit_passed_, "limit-passed"))},
                 text);
    }
    if (enabled && step.in_force.overflows_left > 0 &&
        ledger_.events(&step).least / period <= step.in_force.overflows_left)
      too_few_ = step.description + " may not use up the overflows of the refresh before it";
    if (enabled && settled.outcome == Outcome::kHolds && !step.in_force.drops_records()) {
      // A throttled task-clock counts some of its time again.
      const bool count_is_sound = subject_.kind() != Kind::kClock || step.index < first_throttled_;
      if (count_is_sound) judge_gap(step, period, lost);
      if (row.bounds().least == 0)
        too_few_ = fmt::format(
            "{} has {} samples of {} expected, and its allowances would excuse having none",
            step.description, row.seen, row.due.least);
    }
    return {{"step", step.name},           {"period", step.in_force.period},
            {"samples", row.seen},         {"expected", row.due.least},
            {"least", row.bounds().least}, {"most", row.bounds().most},
            {"cpu", step.in_force.cpu}};
  }

  [[nodiscard]] uint64_t widest_gap(uint64_t period) const {
    return whole(subject_.limits["largest_gap"] * real(period));
  }

  /// Leaves out the single misses, if the turns on the PMU can have caused that many.
  [[nodiscard]] uint64_t largest_gap_in(const Step& step, uint64_t period) const {
    const OfStep& tally = tallies_[step.index];
    if (tally.single_misses == 0) return tally.largest_gap;
    const uint64_t running = above(step.reading.running, model_.reading_before(step).running);
    const Row sampled{{tally.single_misses}, 0, {dropped_by_ticks(subject_, running, period)}};
    return std::max(tally.largest_gap,
                    settle(sampled).is_violated() ? tally.largest_single_miss : 0);
  }

  void judge_gap(const Step& step, uint64_t period, uint64_t lost) {
    const uint64_t largest = largest_gap_in(step, period);
    if (largest == 0) return;
    Row gap{{period, widest_gap(period)},
            std::max(largest, period),
            {{"lost", Basis::kGuess, 0, lost * period, 0, "samples were lost",
              "use more 'ring_pages'"}}};
    if (subject_.kind() == Kind::kClock) {
      const uint64_t count = ledger_.events(&step).least;
      const uint64_t unseen =
          above(count, time_seen_sampled(subject_, {&step, 1}, period).value_or(0));
      Allowance& locked =
          gap.allowances.emplace_back(phase_lock_allowance(subject_, {&step, 1}, count, period));
      locked.more = locked.fewer * period;
      // A gap can begin in the step before.
      gap.allowances.push_back(
          {"late_timer", Basis::kMeasured, 0, unseen + std::exchange(unseen_before_, unseen),
           subject_.limits["longest_stalled_gap"], "the CPU stalled for too long to judge",
           "run on a quieter machine"});
    }
    largest_gap_ = std::max(largest_gap_, share(gap.seen, period));
    // A count that lags by up to a period leaves less of a gap than a sample that is missing.
    const bool by_lag = reads_behind_ && largest < 2 * period;
    found_.add(settle(gap), {"gap", sign_if(by_lag, "one-period-behind")},
               fmt::format("{} has a gap of {:.2f} periods; {:.2f} allowed", step.description,
                           share(gap.seen, period), share(gap.bounds().most, period)));
  }

  const Model& model_;
  Ledger ledger_{subject_};
  std::vector<OfStep> tallies_;
  Instances<std::optional<Last>> last_;
  Mismatches found_;
  std::vector<uint32_t> silent_cpus_;
  std::string too_few_;
  size_t first_throttled_ = SIZE_MAX;  // the step
  bool reads_behind_ = false;          // A sample's count is seen to lag.
  bool was_limit_passed_ = false;      // that of an IOC_REFRESH, in the steps so far
  double largest_gap_ = 0;
  uint64_t unseen_before_ = 0;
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
  return {
      .name = "continuity",
      .hurts = "profiles of tasks that migrate, fork or are switched on and off",
      .gauge = Gauge{"largest_gap_periods", "largest_gap"},
      .invariant =
          "In every step an event samples at the period then in force, without a gap, and not at "
          "all while it is disabled.",
      .source =
          "perf_event_open(2): cpu == -1 follows a task to any CPU; inherit; "
          "PERF_EVENT_IOC_ENABLE, _DISABLE and _PERIOD (which takes effect at once); an event "
          "stays across execve(2).",
      .shapes = {"step-silent", "step-short", "step-excess", "samples-while-disabled", "gap",
                 "wrong-period"},
      .limits = with_ledger_limits(
          {{"largest_gap", kCount, "periods that may be counted between two samples"},
           {"period_slack", kCount, "events by which PERIOD may miss the period in force"},
           maskable_skid(),
           threshold("longest_stalled_gap", kCount,
                     "a run in which stalls explain a gap of more periods is not judged"),
           least_records()}),
      .understands = {.kinds = any_program_and_period().kinds,
                      .why_no_others = "it knows that operation on hardware events at most",
                      .on_hardware = operations<op::Toggle, op::ToggleOwned, op::Reset, op::Refresh,
                                                op::PauseOutput, op::Replug>()},
      .lacks = [](const Model& model) -> std::string {
        // A CPU's event can hold samples back across steps, unless each step ends by stopping it.
        const auto is_closed = [&](const Step& step) {
          return workload_of(model.run().marks[step.index].operation) == nullptr ||
                 ends_with_a_stop(model.run(), step.index);
        };
        return unless(model.has_fixed_period() && (!model.run().system_wide ||
                                                   std::ranges::all_of(model.steps(), is_closed)),
                      "a 'period', on a task, or on CPUs with a hardware event that is stopped "
                      "after each workload");
      },
      .make = make_check<Continuity>,
      .needs_reference = true,
      .reach = Reach::kAnyEvent,
      .faults = {{"drop samples after a migration", "share", 1e-3, 0.2, kAnyKind,
                  [](const Planting& in) { return plant_after_migration(in.event, in.size, 0); }},
                 {"miss interrupts in a row", "samples", 1, 50, kAnyKind, [](const Planting& in) {
                    return plant_after_migration(in.event, 0, whole(in.size));
                  }}}};
}

}  // namespace pmucheck
