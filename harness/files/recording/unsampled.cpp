#include "files/recording/unsampled.h"

#include "abi/perfdata/description.h"

namespace pmucheck {
namespace {

constexpr const char* kLongerWorkload = "record a longer workload";

void explain_silence(const Run& run, size_t number, uint64_t lifetime, Finding& finding) {
  const Event& event = run.events[number];
  const uint64_t period = period_in_effect(event.attr);
  const std::string never = event.name + " never sampled";
  if (run.reference && !run.recorded.count_is_of_another_run) {
    const uint64_t count = run.reference->value;
    std::string remedy = "report this: the event counted more than a period";
    if (period == 0 || count < period) remedy = finding.remedy;
    if (count == 0) remedy = "record a workload that causes the event";
    finding.withdraw(fmt::format("{}, and counted {}", never, grouped(count)), remedy);
  } else if (lifetime > 0 && kind_of(event.attr) == Kind::kClock && lifetime < period) {
    finding.reason = never + ", since its tasks lived for less than a period";
  } else {
    finding.withdraw(
        never +
            (lifetime > 0 ? ", though its tasks lived for " + duration_text(real(lifetime)) : ""),
        run.tick > 0 ? "check that the workload causes the event"
                     : "record under 'pmucheck diagnose', which counts whether samples were due");
  }
}

}  // namespace

bool is_trace_unit(const Event& event, bool file_has_aux) {
  const std::string name = perfdata::split_event_name(event.name).base;
  const std::string pmu = event.pmu.empty() ? split(lower(event.name), '/')[0] : event.pmu;
  const auto is_named = [&](const char* unit) {
    return pmu.starts_with(unit) || name.starts_with(unit);
  };
  return event.attr.type > abi::type::kBreakpoint &&
         ((file_has_aux && event.pmu.empty() && event.attr.sample_period == 1) ||
          std::ranges::any_of(std::array{"intel_pt", "intel_bts", "cs_etm", "cs-etm", "arm_spe",
                                         "hisi_ptt", "vpa_dtl"},
                              is_named));
}

void explain_few_samples(const Run& run, size_t event, const EventHistory& history,
                         Finding& finding) {
  if (finding.outcome != Outcome::kUndecided || !finding.lacks_samples) return;
  const Event& own = run.events[event];
  if (history.is_trace_unit) {
    finding.withdraw(own.name + " is a trace unit, whose data is not judged",
                     "decode the trace with 'perf script --itrace'");
  } else if (history.overflows == 0 && takes_samples(own.attr)) {
    explain_silence(run, event, history.lifetime, finding);
  } else if (period_in_effect(own.attr) == 1) {
    finding.remedy = kLongerWorkload;
  }
}

}  // namespace pmucheck
