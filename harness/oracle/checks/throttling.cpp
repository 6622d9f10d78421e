#include <cmath>

#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

class Throttling final : public Check {
 public:
  explicit Throttling(const Subject& subject) : Check(subject) {}

  void on_throttle(const Throttle& throttle) override {
    ++records_;
    if (since_) stopped_ += above(throttle.time, *since_);
    since_ = throttle.stops ? std::optional(throttle.time) : std::nullopt;
    samples_since_ = 0;
  }
  void on_sample(const Sample& sample) override {
    // The overflow that throttles an event still writes its sample, after the THROTTLE record.
    if (since_ && ++samples_since_ > 1) {
      mismatches_.add("samples-while-throttled", [&] {
        return fmt::format("a sample at time {}, throttled since {}", sample.time, *since_);
      });
    }
  }

  Finding finish(const Seen& seen) override {
    const Run& run = subject_.run();
    if (run.tick == 0 || run.max_sample_rate == 0) {
      return undecided("the tick or the rate limit is not known",
                       "use a kernel with sysctls, and mount /proc");
    }
    if (run.max_sample_rate != run.max_sample_rate_after)
      return undecided("the rate limit moved during the run", "run it again on a quiet machine");
    if (seen.lost > 0) return undecided("records were lost", "use more 'ring_pages'");
    const uint64_t throttles = subject_.records().throttles;
    const Model& model = subject_.model;
    const uint64_t end = model.steps().back().end;
    if (since_) stopped_ += above(end, *since_);
    const uint64_t off_cpu = above(end - model.steps().front().begin, model.total(&Work::cpu_time));
    const double ticks_stopped =
        share(above(stopped_, off_cpu), run.tick * std::max<uint64_t>(throttles, 1));

    // The budget is renewed at each tick and at each schedule-in.
    const double budget = real(budget_of_tick(run));
    const uint64_t on_cpu = std::min(subject_.final_reading().value_or(Reading{}).enabled,
                                     end - model.steps().front().begin);
    // Each workload begins with a schedule-in, and overlaps one more tick than its length holds.
    // The division drops part of another.
    const uint64_t ticks = (on_cpu / run.tick) + (2 * model.sampled_steps()) + 1;
    const uint64_t renewals = ticks + model.switches();
    const double each = budget + subject_.limits["extra_per_tick"];
    const uint64_t most = whole(each * real(renewals));
    const JsonValue metrics = {{"samples", seen.samples},
                               {"allowed", most},
                               {"throttles", throttles},
                               {"budget", budget},
                               {"ticks_per_throttle", ticks_stopped}};
    const std::string rate = fmt::format(
        "{} samples in at most {} ticks and schedule-ins, at a budget of {} ({} allowed)",
        grouped(seen.samples), renewals, budget, grouped(most));
    Violations found = mismatches_.beyond(0, records_ + seen.samples, "records");
    if (subject_.records().unpaired > 0)
      found.push_back({"unpaired", subject_.records().first_unpaired});
    if (seen.samples > most)
      found.push_back(
          {"over-limit", rate, sign_if(seen.samples <= most + renewals, "one-more-a-tick")});
    if (throttles > seen.throttles + 1)
      found.push_back(
          {"throttled-early",
           fmt::format("{} throttles are more than the budgets of {}", throttles, rate)});
    if (const double allowed = subject_.limits["ticks_to_resume"]; ticks_stopped > allowed) {
      found.push_back(
          {"slow-to-resume",
           fmt::format("a throttle lasted {:.1f} ticks of CPU time on average; {} allowed",
                       ticks_stopped, allowed)});
    }
    if (!found.empty()) return violated(found, metrics);
    if (throttles == 0) {
      return undecided("the event was never throttled",
                       "use a shorter period, or a lower max_sample_rate", metrics);
    }
    // A schedule-in need not bring a whole budget, so many of them would excuse anything.
    if (real(seen.samples) > each * real(ticks) &&
        real(seen.samples) > (1 + subject_.limits["most_by_switches"]) * each * real(ticks)) {
      return undecided("context switches cannot be told from a fault: " + rate,
                       "run on a quieter machine", metrics);
    }
    return holds(fmt::format("{} throttles pair up and end in time; {}", throttles, rate), metrics);
  }

 private:
  std::optional<uint64_t> since_;
  uint64_t samples_since_ = 0;
  uint64_t records_ = 0;
  uint64_t stopped_ = 0;
  Mismatches mismatches_;
};

/// A budget of 8, of which `over` too much is used, and throttles that last `late` ticks too long.
std::vector<Capture> plant_in_throttling(const Event& event, double over, double late,
                                         uint64_t unpaired) {
  Synthetic made(event, 1000);
  made.run().max_sample_rate = made.run().max_sample_rate_after = 2000;
  const uint64_t cycle = whole(Synthetic::kTick * (1 + late));
  made.steady(100, cycle, [&](uint64_t round, uint64_t end) {
    const uint64_t samples =
        whole(8 * (1 + over) * real(round + 1)) - whole(8 * (1 + over) * real(round));
    for (uint64_t i = 0; i < samples; ++i) made.sample(end - cycle + i);
    if (round >= unpaired) made.add(Throttle{Synthetic::at(end - cycle + samples), true});
    made.add(Throttle{Synthetic::at(end), false});
  });
  return {made.capture()};
}

}  // namespace

CheckType throttling_check() {
  return {
      .name = "throttling",
      .hurts = "profiles at a high rate, and the machine that takes them",
      .gauge = Gauge{"ticks_per_throttle", "ticks_to_resume"},
      .invariant =
          "Throttle records pair up, sampling stops and resumes with them, and the rate limit "
          "holds.",
      .source =
          "perf_event_open(2), PERF_RECORD_THROTTLE and "
          "/proc/sys/kernel/perf_event_max_sample_rate.",
      .shapes = {"unpaired", "samples-while-throttled", "over-limit", "throttled-early",
                 "slow-to-resume"},
      .limits = {{"extra_per_tick", kCount, "samples a tick beyond ceil(rate limit / HZ)"},
                 {"ticks_to_resume", kCount, "ticks for which a throttle may last, on average"},
                 threshold(
                     "most_by_switches", kShare,
                     "a run in which schedule-ins add more to the ticks' budgets is not judged")},
      .understands = built_in_workloads(),
      .lacks =
          [](const Model& model) {
            return unless(kind_of(model.attr()) != Kind::kSoftware && !model.follows_children(),
                          "a hardware event or a clock, on one task");
          },
      .make = make_check<Throttling>,
      .faults = {{"exceed the rate limit", "share", 0.01, 0.5, kOffSoftware,
                  [](const Planting& in) { return plant_in_throttling(in.event, in.size, 0, 0); }},
                 {"resume late", "ticks", 0.1, 10, kOffSoftware,
                  [](const Planting& in) { return plant_in_throttling(in.event, 0, in.size, 0); }},
                 {"drop THROTTLE records", "records", 1, 1, kOffSoftware, [](const Planting& in) {
                    return plant_in_throttling(in.event, 0, 0, whole(in.size));
                  }}}};
}

}  // namespace pmucheck
