#include "files/recording/account.h"

#include "base/clock.h"

namespace pmucheck {
namespace {

constexpr uint64_t kLongestTick = kSecond / 100;

std::string samples_were(uint64_t samples, const char* what) {
  return fmt::format("{} {} {}", counted(samples, "sample"), samples == 1 ? "was" : "were", what);
}

/// The time between two samples that an attr asks for; 0 if that follows the workload.
uint64_t asked_interval(const Attr& attr) {
  if (attr.has(abi::flag::kFreq)) return kSecond / std::max<uint64_t>(attr.sample_period, 1);
  return kind_of(attr) == Kind::kClock ? attr.sample_period : 0;
}

}  // namespace

EventAccount::EventAccount(const Run& run, size_t event)
    : run_(run),
      event_{.name = run.events[event].name, .attr = run.events[event].attr},
      longest_interval_(kLongestTick + (2 * asked_interval(event_.attr))),
      intervals_(run.system_wide),
      throttle_time_(run.tick > 0 ? run.tick : kLongestTick) {}

void EventAccount::add(const Throttle& throttle) {
  throttles_ += throttle.stops ? 1 : 0;
  last_time_ = std::max(last_time_, throttle.time);
  timeline_.add(throttle.time, Timeline::kThrottled, throttle_time_.add(throttle));
}

void EventAccount::add(const Lost& lost) {
  if (lost.filtered) {
    filtered_ += lost.count;
    return;
  }
  (lost.only_samples ? lost_samples_ : lost_in_rings_) += lost.count;
  timeline_.add(lost.time, Timeline::kLost, lost.count);
}

/// A task's event on one CPU is also enabled, and not running, while the task is on another.
void EventAccount::note_waiting(const Sample& sample) {
  constexpr size_t kMostIds = 1 << 16;
  if (kind_of(event_.attr) != Kind::kHardware || !run_.system_wide || waiting_.size() > kMostIds)
    return;
  Waiting& last = waiting_[sample.id];
  if (sample.enabled > last.enabled) last = {sample.waited, sample.enabled};
}

std::optional<EventAccount::Waiting> EventAccount::multiplexed() const {
  if (kind_of(event_.attr) != Kind::kHardware) return Waiting{};
  if (const auto& count = run_.reference; count && !run_.recorded.count_is_of_another_run)
    return Waiting{above(count->enabled, count->running), count->enabled};
  if (!run_.system_wide || !event_.attr.samples(abi::sample::kRead) ||
      (event_.attr.read_format & abi::format::kTimeRunning) == 0)
    return std::nullopt;
  Waiting all;
  for (const auto& [id, each] : waiting_)
    all = {all.waited + each.waited, all.enabled + each.enabled};
  return all;
}

std::optional<uint64_t> EventAccount::due() const {
  const Attr& attr = event_.attr;
  const Recorded& recorded = run_.recorded;
  const bool counts_a_weight = weight_ > samples_;
  const uint64_t period = period_in_effect(attr);
  const bool misses_children =
      recorded.count_is_of_another_run && !attr.has(abi::flag::kInherit) && !run_.system_wide;
  if (!run_.reference || !recorded.count_misfit.empty() || misses_children ||
      (kind_of(attr) == Kind::kSoftware && (period == 0 || counts_a_weight)))
    return std::nullopt;
  const Reading& count = *run_.reference;
  // perf stat has scaled its count already.
  const uint64_t events = count.running < count.enabled && !recorded.count_is_of_another_run
                              ? whole(real(count.value) * share(count.enabled, count.running))
                              : count.value;
  if (period > 0) return events / period;
  return std::min(events, count.enabled / std::max<uint64_t>(asked_interval(attr), 1));
}

/// Other events keep to their frequency by the wall clock, whether their task runs or not.
bool EventAccount::knows_cpu_time() const {
  return run_.reference && run_.reference->enabled > 0 && !run_.recorded.count_is_of_another_run &&
         !run_.system_wide && kind_of(event_.attr) != Kind::kSoftware;
}

/// Intervals alone do not tell a task that was preempted for a while from one that ran.
std::optional<double> EventAccount::rate_achieved() const {
  if (event_.attr.is_software(abi::software::kBpfOutput)) return std::nullopt;
  if (knows_cpu_time()) return 1e9 * share(samples_, run_.reference.value_or(Reading{}).enabled);
  if (busy_time_ == 0) return std::nullopt;
  return 1e9 * share(busy_intervals_, busy_time_);
}

std::optional<EventAccount::Shortfall> EventAccount::never_taken() const {
  constexpr uint64_t kLeastMissing = 10;
  constexpr double kLeastShare = 0.05;
  const Attr& attr = event_.attr;
  const uint64_t all = due().value_or(0);
  const uint64_t missing = above(all, samples_ + lost() + filtered_);
  if (run_.recorded.count_is_of_another_run || throttles_ > 0 ||
      attr.has(abi::flag::kWriteBackward) || missing < kLeastMissing ||
      share(missing, all) < kLeastShare)
    return std::nullopt;
  const auto text = [&](const std::string& why) {
    return fmt::format("{} ({} of those due): {}", samples_were(missing, "never taken"),
                       percent(share(missing, all)), why);
  };
  // A task has a period of its own on each CPU.
  if (!run_.system_wide && missing <= exits_ * std::max<uint64_t>(run_.recorded.cpus_present, 1)) {
    return Shortfall{"short-tasks", share(missing, all),
                     text(counted(exits_, "task") + " ended, each in the middle of a period"),
                     "raise -F or lower -c, or record whole CPUs with -a"};
  }
  if (kind_of(attr) == Kind::kClock &&
      attr.has(abi::flag::kExcludeKernel | abi::flag::kExcludeUser)) {
    return Shortfall{"excluded", share(missing, all),
                     text("a clock also counts the mode that it does not sample"),
                     "leave out :u and :k, which may take root"};
  }
  return std::nullopt;
}

std::vector<EventAccount::Shortfall> EventAccount::shortfalls() const {
  std::vector<Shortfall> all;
  const auto add = [&](const char* cause, uint64_t part, uint64_t total, const std::string& what,
                       const char* of, const char* remedy) {
    const double its_share = share(part, std::max(part, total));
    if (part > 0)
      all.push_back(
          {cause, its_share, fmt::format("{} ({} of {})", what, percent(its_share), of), remedy});
  };
  const uint64_t overflows = samples_ + lost() + filtered_;
  add("lost", lost(), overflows, samples_were(lost(), "lost"), "all",
      "raise -m, as in -m 16M, or take fewer samples with -F or -c");
  add("filtered", filtered_, overflows, samples_were(filtered_, "filtered out"), "all",
      "leave out --filter");
  const uint64_t throttled = throttle_time_.until(last_time_);
  if (throttles_ > 0) {
    add("throttled", std::max<uint64_t>(throttled, 1), busy_time_,
        fmt::format("it was throttled {}, for {}", counted(throttles_, "time"),
                    duration_text(real(throttled))),
        "its time", "lower -F or raise -c, or raise kernel.perf_event_max_sample_rate");
  }
  const Waiting waiting = multiplexed().value_or(Waiting{});
  add("multiplexed", waiting.waited, waiting.enabled,
      "it was multiplexed, and had no counter for " + duration_text(real(waiting.waited)),
      "its time", "give -e fewer events, or pin this one with :D");
  if (run_.reference && kind_of(event_.attr) == Kind::kClock &&
      run_.recorded.count_is_of_another_run && samples_ + lost() < due().value_or(0)) {
    add("stolen", run_.stolen_at_most, run_.reference->value,
        fmt::format("up to {} were stolen, being neither user nor system time",
                    duration_text(real(run_.stolen_at_most))),
        "the count", "record on a machine that is not overcommitted");
  }
  if (event_.attr.has(abi::flag::kWriteBackward)) {
    const uint64_t missing = above(due().value_or(0), overflows);
    add("overwritten", missing, due().value_or(0), "up to " + samples_were(missing, "overwritten"),
        "those due", "raise -m, or leave out --overwrite");
  }
  if (const auto shortfall = never_taken()) all.push_back(*shortfall);
  return all;
}

Strings EventAccount::warnings() const {
  Strings lines;
  for (const Shortfall& each : shortfalls())
    lines.push_back(fmt::format("{}: {}; {}", event_.name, each.text, each.remedy));
  return lines;
}

JsonValue EventAccount::json() const {
  const Attr& attr = event_.attr;
  std::vector<JsonValue> missing;
  for (const Shortfall& each : shortfalls()) {
    missing.push_back({{"cause", each.cause},
                       {"share", each.share},
                       {"text", each.text},
                       {"remedy", each.remedy}});
  }
  const bool by_frequency = attr.has(abi::flag::kFreq);
  const uint64_t interval = asked_interval(attr);
  const double asked = by_frequency ? real(attr.sample_period) : share(kSecond, interval);
  const auto waiting = multiplexed();
  return {{"event", event_.name},
          {"samples", samples_},
          {"lost", lost()},
          {"due", due()},
          {"throttles", throttles_},
          {"throttled_ns", throttle_time_.until(last_time_)},
          {"multiplexed_ns", waiting ? JsonValue(waiting->waited) : JsonValue()},
          {"period", by_frequency ? JsonValue() : JsonValue(period_in_effect(attr))},
          {"rate_asked", asked > 0 ? JsonValue(asked) : JsonValue()},
          {"rate_achieved", rate_achieved()},
          {"rate_over", knows_cpu_time() ? "cpu-time" : "wall-time"},
          {"shortfalls", missing},
          {"timeline", timeline_.json()}};
}

}  // namespace pmucheck
