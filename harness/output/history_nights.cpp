// The grid of machines and nights.

#include <algorithm>

#include "output/sections.h"

namespace pmucheck {
namespace {

constexpr int64_t kSecondsOfNight = 86'400;
constexpr int64_t kMostNights = 42;
constexpr size_t kMostMachines = 200;
/// In rising order of weight, since a night can have several runs.
constexpr std::string_view kNightSigns = "-.~?X";

char sign_of(const MachineHistory& machine, const PastRun& run) {
  using enum Episode::Kind;
  const bool has_failure = std::ranges::any_of(run.outcomes, [](const CaseOutcome& outcome) {
    return outcome.judged && outcome.status == Status::kFail;
  });
  size_t weight = kNightSigns.find(has_failure ? '~' : '.');
  for (const Episode& episode : machine.episodes) {
    if (&run < episode.first || (episode.after != nullptr && &run >= episode.after)) continue;
    const char stands = episode.kind == kLostCoverage ? '?' : 'X';
    weight = std::max(weight, kNightSigns.find(episode.after != nullptr ? '~' : stands));
  }
  return kNightSigns[weight];
}

std::string date_of(int64_t night) {
  const time_t time = night * kSecondsOfNight;
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), strftime(text.data(), text.size(), "%F", gmtime_r(&time, &parts))};
}

}  // namespace

Section nights_section(const History& history) {
  int64_t first = INT64_MAX;
  int64_t last = INT64_MIN;
  for (const MachineHistory& machine : history.machines) {
    for (const PastRun& run : *machine.runs) {
      if (!run.time) continue;
      first = std::min(first, *run.time / kSecondsOfNight);
      last = std::max(last, *run.time / kSecondsOfNight);
    }
  }
  if (first > last) return {};
  first = std::max(first, last - kMostNights + 1);
  Section section = {
      "Nights (. holds, X a fault that stands, ~ one that went away, ? lost coverage, - no report)",
      {"Machine", date_of(first) + " to " + date_of(last), "Latest kernel"}};
  for (const MachineHistory& machine : history.machines) {
    if (section.rows.size() == kMostMachines) break;
    std::string signs(static_cast<size_t>(last - first + 1), kNightSigns[0]);
    for (const PastRun& run : *machine.runs) {
      if (!run.time || *run.time / kSecondsOfNight < first) continue;
      char& sign = signs[static_cast<size_t>((*run.time / kSecondsOfNight) - first)];
      sign = kNightSigns[std::max(kNightSigns.find(sign), kNightSigns.find(sign_of(machine, run)))];
    }
    constexpr size_t kLongestName = 100;
    section.rows.push_back({{machine.name.substr(0, kLongestName)},
                            {signs, Cell::Role::kNights},
                            {machine.runs->back().kernel.substr(0, kLongestName)}});
  }
  return section;
}

}  // namespace pmucheck
