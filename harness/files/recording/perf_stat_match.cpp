// Pairs the counts of `perf stat` with the events of a recording.

#include <algorithm>

#include "abi/perfdata/description.h"
#include "base/error.h"
#include "files/recording/perf_stat.h"

namespace pmucheck {
namespace {

bool names_the_source(const StatCount& count, const Event& event) {
  const perfdata::EventName counted = perfdata::split_event_name(count.event);
  const perfdata::EventName sampled = perfdata::split_event_name(event.name);
  const std::string& pmu = sampled.pmu.empty() ? event.pmu : sampled.pmu;
  return (counted.base == sampled.base || counted.base == perfdata::generic_name(event.attr)) &&
         (counted.pmu.empty() || pmu.empty() || counted.pmu == pmu);
}

bool counts_the_modes(const StatCount& count, const Attr& attr) {
  const std::string modifiers = lower(perfdata::split_event_name(count.event).modifiers);
  const bool user = modifiers.find('u') != std::string::npos;
  const bool kernel = modifiers.find('k') != std::string::npos;
  return attr.has(abi::flag::kExcludeKernel) == (user && !kernel) &&
         attr.has(abi::flag::kExcludeUser) == (kernel && !user);
}

/// Null if there is none.
const StatCount* count_for(const std::vector<StatCount>& counts, const Event& event,
                           Strings& warnings) {
  std::vector<const StatCount*> fitting;
  for (const StatCount& count : counts) {
    if (names_the_source(count, event)) fitting.push_back(&count);
  }
  if (fitting.empty()) return nullptr;
  const auto other_modes = [&](const StatCount* count) {
    return !counts_the_modes(*count, event.attr);
  };
  if (std::ranges::all_of(fitting, other_modes)) {
    warnings.push_back(
        fmt::format("{}: the count of {} stands in for {}, though their modes differ",
                    fitting[0]->place, fitting[0]->event, event.name));
  } else {
    std::erase_if(fitting, other_modes);
  }
  for (const StatCount* count : fitting) {
    if (!count->counted) {
      throw InputError(
          fmt::format("{}: {} was not counted; run 'perf stat' where the PMU has and can spare it",
                      count->place, count->event));
    }
    if (count->reading.value != fitting[0]->reading.value) {
      throw InputError(fmt::format("{}: {} has another count at {}; keep one", count->place,
                                   count->event, fitting[0]->place));
    }
  }
  return fitting[0];
}

}  // namespace

std::map<size_t, StatCount> match_counts(const std::vector<StatCount>& counts,
                                         const std::vector<Event>& events, const std::string& file,
                                         Strings& warnings) {
  constexpr size_t kMostCounted = 64;
  std::map<size_t, StatCount> matched;
  if (counts.empty()) return matched;
  const bool bare = counts[0].event.empty();
  Strings unmatched;
  for (size_t i = 0; i < events.size(); ++i) {
    const Event& event = events[i];
    if (!takes_samples(event.attr) || event.attr.has(abi::flag::kFreq)) continue;
    const StatCount* count = bare ? counts.data() : count_for(counts, event, warnings);
    if (count == nullptr || matched.size() == (bare ? 1 : kMostCounted)) {
      unmatched.push_back(event.name);
    } else {
      matched[i] = *count;
    }
  }
  const std::string names = join(unmatched, ", ");
  if (matched.empty() && !unmatched.empty()) {
    throw InputError(
        fmt::format("{}: {} samples {}, and the counts are of other events, such as {}; "
                    "give 'perf stat' the same -e",
                    counts[0].place, file, names, counts[0].event));
  }
  if (matched.empty()) {
    warnings.push_back(file + " has no event with a fixed period, so --count is not used");
  } else if (!unmatched.empty()) {
    warnings.push_back(fmt::format(
        "{}: --count has no count of {}; give the output of 'perf stat' with the same -e", file,
        names));
  }
  return matched;
}

}  // namespace pmucheck
