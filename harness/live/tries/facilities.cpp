// Programs that hold s390's drivers against what /proc/service_levels says of their facilities.

#include "live/tries/own_event.h"
#include "oracle/numbers.h"

namespace pmucheck {
namespace {

/// The driver turns a frequency into whole microseconds, and holds an interval to its range.
Ending find_facility_period(const Attempt& attempt) {
  const auto facility =
      sampling_facility_of({.pmu = attempt.pmu, .attr = attempt.attr}, attempt.host);
  if (!facility) return Ending::untried();
  Attr attr = attempt.attr;
  attr.sample_type |= abi::sample::kPeriod;
  const uint64_t asked = attr.has(abi::flag::kFreq)
                             ? 1'000'000 / attr.sample_period * facility->cycles_per_us
                             : attr.sample_period;
  const uint64_t due = std::clamp(asked, facility->least_period, facility->greatest_period);
  if (1'000'000 * facility->cycles_per_us / due > attempt.host.max_sample_rate())
    return Ending::untried();
  OwnEvent event(attr, attempt.own_target());
  if (!event) return Ending::unprepared();
  const uint64_t ms = 1 + (2 * due / (1000 * facility->cycles_per_us));
  const OwnEvent::Records samples = event.samples_over(Workload{"brstack", {{"ms", ms}}});
  if (samples.empty()) return Ending::wrong("two intervals pass without a sample");
  return Ending::found(distance(samples[0].period, due),
                       fmt::format("the difference between the first PERIOD ({}) and the interval "
                                   "that is due ({})",
                                   grouped(samples[0].period), grouped(due)));
}

/// What the LPAR is not authorised for is refused, and the basic counter set opens if it is.
Ending open_authorised(const Attempt& attempt) {
  const std::string levels = kernel_text(attempt.host.root() / "proc/service_levels");
  const std::string key = "authorization=";
  const Pmu* counters = attempt.host.find_pmu("cpum_cf");
  if (counters == nullptr || levels.find(key) == std::string::npos) return Ending::untried();
  const uint64_t sets = std::stoull(levels.substr(levels.find(key) + key.size()), nullptr, 16);
  const std::map<uint64_t, uint64_t> bit_by_first_counter = {{0, 2}, {32, 4}, {64, 8}, {128, 1}};
  for (const auto& [first, bit] : bit_by_first_counter) {
    const bool opens = static_cast<bool>(
        try_open({.type = counters->type, .config = first, .flags = abi::flag::kDisabled}, {}));
    if (opens ? (sets & bit) == 0 : (sets & bit) != 0 && first == 0)
      return Ending::wrong(fmt::format("counter {} {}, and the authorization is {:#x}", first,
                                       opens ? "opens" : "is refused", sets));
  }
  const Attr diagnostic{.type = abi::type::kRaw,
                        .config = 0xbd000,
                        .sample_period = kLongPeriod,
                        .flags = abi::flag::kDisabled};
  const bool is_listed =
      read_pmu_file(attempt.host.pmu_folder("cpum_sf") / "events/SF_CYCLES_BASIC_DIAG").has_value();
  if (levels.find("mode=diagnostic") == std::string::npos &&
      (is_listed || try_open(diagnostic, {})))
    return Ending::wrong("diagnostic sampling is not authorised, and is listed in sysfs or opens");
  return {};
}

}  // namespace

TriedPrograms programs_on_facilities() {
  return {{"facility-period", find_facility_period}, {"open-authorised", open_authorised}};
}

}  // namespace pmucheck
