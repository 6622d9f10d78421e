// The causes for which an event's samples are missing, each with a remedy that is not yet in force.

#include "files/recording/summary.h"

namespace pmucheck {
namespace {

std::string samples_were(uint64_t samples, const char* what) {
  return fmt::format("{} {} {}", counted(samples, "sample"), samples == 1 ? "was" : "were", what);
}

Shortfall part_of(const char* cause, uint64_t part, uint64_t total, const std::string& what,
                  const char* of, std::string remedy) {
  const double its_share = share(part, std::max(part, total));
  return {cause, named_if(part > 0), its_share,
          fmt::format("{} ({} of {})", what, percent(its_share), of), std::move(remedy)};
}

std::string fewer_samples(const Attr& attr) {
  return attr.has(abi::flag::kFreq) ? "lower -F" : "raise -c";
}

}  // namespace

Shortfall EventAccount::without_a_count(const char* cause) const {
  // Only `diagnose` knows the tick of a recording.
  if (run_.tick == 0) {
    return cannot_show(cause, "no count of the same run gives the samples that were due",
                       "record under 'pmucheck diagnose'");
  }
  return cannot_show(
      cause, "the samples that were due are unknown",
      model_.has_reference()
          ? "record a clock or a hardware event, or one that counts by one with -c"
          : "record in a way that lets a reference counter run, as the warning says");
}

Shortfall EventAccount::losses() const {
  constexpr uint64_t kLeastAdvised = 16;  // MiB
  const uint64_t advised = std::max(kLeastAdvised, 4 * (request_.least_ring_bytes() >> 20));
  const std::string example = request_.is_known() ? fmt::format(", as in -m {}M,", advised) : ",";
  return part_of("lost", lost(), overflows(), samples_were(lost(), "lost"), "all",
                 (losses_in(subject_).credited > 0
                      ? "raise -m" + example + " or "
                      : "the ring had room, so a late timer or the PMU's driver dropped them; ") +
                     fewer_samples(event_.attr));
}

Shortfall EventAccount::filtering() const {
  const uint64_t filtered = subject_.records().filtered;
  if (filtered == 0 && request_.has("filter") && event_.attr.type == abi::type::kTracepoint) {
    return cannot_show("filtered", "the kernel does not count what a tracepoint's filter drops",
                       "leave out --filter");
  }
  return part_of("filtered", filtered, overflows(), samples_were(filtered, "filtered out"), "all",
                 "leave out --filter");
}

/// No record says when a throttled task went to sleep, so the time and the share are upper bounds.
Shortfall EventAccount::throttling() const {
  const Tally::OfEvent& records = subject_.records();
  if (records.throttles == 0) return {"throttled"};
  const uint64_t time = std::max<uint64_t>(records.throttled_time, 1);
  const uint64_t busy = knows_cpu_time()
                            ? run_.reference->running
                            : std::max(busy_time_, time + busy_time_ - busy_around_throttles_);
  const double its_share = share(time, std::max(time, busy));
  return {"throttled", Shortfall::State::kNamed, its_share,
          fmt::format("it was throttled {}, for up to {} (at most {} of its time, which assumes "
                      "that no task slept while throttled)",
                      counted(records.throttles, "time"),
                      duration_text(real(records.throttled_time)), percent(its_share)),
          fewer_samples(event_.attr) + ", or raise kernel.perf_event_max_sample_rate"};
}

Shortfall EventAccount::multiplexing() const {
  const std::optional<Waiting> waiting = multiplexed();
  if (!waiting) {
    Shortfall unknown = without_a_count("multiplexed");
    unknown.text = "neither its samples nor a count of the same run give its time_running";
    return unknown;
  }
  // The times of two events are taken apart, while a multiplexed one loses whole ticks.
  constexpr double kLeastWaiting = 0.001;
  if (share(waiting->waited, waiting->enabled) <= kLeastWaiting) return {"multiplexed"};
  const auto is_rival = [&](const Event& other) {
    return &other != &event_ && kind_of(other.attr) == Kind::kHardware && other.pmu == event_.pmu;
  };
  const bool is_pinned = run_.events[event_.leader].attr.has(abi::flag::kPinned);
  return part_of(
      "multiplexed", waiting->waited, waiting->enabled,
      "it was multiplexed, and had no counter for " + duration_text(real(waiting->waited)),
      "its time",
      std::string(std::ranges::any_of(run_.events, is_rival) ? "give -e fewer events"
                                                             : "stop other users of the PMU") +
          (is_pinned ? "" : ", or pin this event with :D"));
}

Shortfall EventAccount::stealing() const {
  if (kind_of(event_.attr) != Kind::kClock) return {"stolen"};
  if (!due()) return without_a_count("stolen");
  const uint64_t missing = above(*due(), subject_.records().samples + lost());
  if (missing == 0) return {"stolen"};
  const bool by_perf_stat = run_.recorded.count_is_of_another_run;
  if (by_perf_stat && run_.stolen_at_most == 0) return without_a_count("stolen");
  const uint64_t stolen =
      by_perf_stat ? run_.stolen_at_most
                   : std::min(run_.stolen_at_most, missing * period_in_effect(event_.attr));
  Shortfall shortfall =
      part_of("stolen", stolen, run_.reference->value,
              fmt::format("up to {} were stolen, being neither user nor system time",
                          duration_text(real(stolen))),
              "the count", "record on a machine that is not overcommitted");
  // `diagnose` knows only what was stolen from all CPUs, rounded up to ticks.
  if (!by_perf_stat) shortfall.state = Shortfall::State::kSlight;
  return shortfall;
}

Shortfall EventAccount::overwriting() const {
  if (!event_.attr.has(abi::flag::kWriteBackward)) return {"overwritten"};
  if (!due()) return without_a_count("overwritten");
  const uint64_t missing = above(*due(), overflows());
  return part_of("overwritten", missing, *due(), "up to " + samples_were(missing, "overwritten"),
                 "those due", "raise -m, or leave out --overwrite");
}

Shortfall EventAccount::never_taken(const char* cause, bool explained, const std::string& why,
                                    std::string remedy) const {
  constexpr uint64_t kLeastMissing = 10;
  constexpr double kLeastShare = 0.05;
  if (!due() || run_.recorded.count_is_of_another_run) return without_a_count(cause);
  if (subject_.records().throttles > 0) {
    return cannot_show(cause, "throttling hides why else samples are missing",
                       fewer_samples(event_.attr));
  }
  if (event_.attr.has(abi::flag::kWriteBackward))
    return cannot_show(cause, "its ring was overwritten", "leave out --overwrite");
  const uint64_t missing = explained ? above(*due(), overflows()) : 0;
  const double its_share = share(missing, *due());
  return {cause, named_if(missing >= kLeastMissing && its_share >= kLeastShare), its_share,
          fmt::format("{} ({} of those due): {}", samples_were(missing, "never taken"),
                      percent(its_share), why),
          std::move(remedy)};
}

Shortfall EventAccount::short_tasks() const {
  const Attr& attr = event_.attr;
  // A CPU's event keeps its period from task to task.
  if (run_.system_wide || period_in_effect(attr) == 1) return {"short-tasks"};
  return never_taken(
      "short-tasks", ends_of_tasks_explain_all(),
      counted(subject_.tally.rings().exits, "task") + " ended, each in the middle of a period",
      std::string(attr.has(abi::flag::kFreq) ? "raise -F" : "lower -c") +
          ", or record whole CPUs with -a");
}

bool EventAccount::ends_of_tasks_explain_all() const {
  return due() && settle(Ledger(subject_).written()).used_by("unfinished_periods") >=
                      above(*due(), overflows());
}

Shortfall EventAccount::excluded_mode() const {
  if (kind_of(event_.attr) != Kind::kClock ||
      !event_.attr.has(abi::flag::kExcludeKernel | abi::flag::kExcludeUser))
    return {"excluded"};
  const bool explained = due() && !ends_of_tasks_explain_all() &&
                         settle(Ledger(subject_).written()).used_by("unwatched") > 0;
  return never_taken("excluded", explained, "a clock also counts the mode that it does not sample",
                     request_.lost_the_kernel(model_.event())
                         ? "record as root, or with kernel.perf_event_paranoid=1"
                         : "leave out :u and :k, which may take root");
}

std::vector<Shortfall> EventAccount::shortfalls() const {
  return {losses(),       filtering(),     throttling(),
          multiplexing(), stealing(),      overwriting(),
          short_tasks(),  excluded_mode(), request_.substitution(model_.event())};
}

}  // namespace pmucheck
