// What the histories of several machines have in common.

#include <algorithm>
#include <set>

#include "report/history/history.h"

namespace pmucheck {
namespace {

using Episodes = std::set<const Episode*>;

/// A case that is broken in one way, and the episodes that have it.
struct Symptom {
  std::string id;
  std::string reason;
  Episodes episodes{};
};

std::vector<Symptom> symptoms_of(const std::vector<MachineHistory>& machines, Episode::Kind kind) {
  std::vector<Symptom> symptoms;
  std::map<std::pair<std::string, std::string>, size_t> places;
  for (const MachineHistory& machine : machines) {
    for (const Episode& episode : machine.episodes) {
      for (size_t i = 0; episode.kind == kind && i < episode.cases.size(); ++i) {
        const auto [place, is_new] =
            places.emplace(std::pair(episode.cases[i], episode.shapes[i]), symptoms.size());
        if (is_new) symptoms.push_back({episode.cases[i], episode.reasons[i]});
        symptoms[place->second].episodes.insert(&episode);
      }
    }
  }
  return symptoms;
}

bool passes(const PastRun& run, const std::string& id) {
  return std::ranges::any_of(run.outcomes, [&](const CaseOutcome& outcome) {
    return outcome.status == Status::kPass && *outcome.id == id;
  });
}

/// Of the traits that all of a fault's machines had when it came, those that the fewest machines
/// have on which it holds.
Strings shared_traits(const FleetFault& fault, const std::vector<MachineHistory>& machines) {
  std::vector<const PastRun*> spared;
  for (const MachineHistory& machine : machines) {
    if (!contains(fault.machines, machine.name) && passes(machine.runs->back(), fault.cases[0]))
      spared.push_back(&machine.runs->back());
  }
  std::map<int64_t, Strings> by_spared;
  for (const std::string* trait : fault.episodes[0]->first->traits) {
    const auto has_it = [&](const PastRun* run) {
      return std::ranges::count(run->traits, trait) > 0;
    };
    const int64_t others = std::ranges::count_if(spared, has_it);
    if (others < std::ssize(spared) && std::ranges::all_of(fault.episodes, has_it, &Episode::first))
      by_spared[others].push_back(*trait);
  }
  return by_spared.empty() ? Strings() : by_spared.begin()->second;
}

/// A case that came on some of a fault's machines, in the same runs, belongs to that fault: not
/// every machine can judge every case.
std::vector<FleetFault> faults_of_kind(const std::vector<MachineHistory>& machines,
                                       Episode::Kind kind) {
  std::vector<Symptom> symptoms = symptoms_of(machines, kind);
  std::ranges::stable_sort(symptoms, std::greater(),
                           [](const Symptom& each) { return each.episodes.size(); });
  std::vector<FleetFault> faults;
  std::vector<const Episodes*> reaches;
  std::multimap<const Episode*, size_t> faults_with;
  for (const Symptom& symptom : symptoms) {
    const auto [first, end] = faults_with.equal_range(*symptom.episodes.begin());
    const auto found = std::find_if(first, end, [&](const auto& each) {
      return std::ranges::includes(*reaches[each.second], symptom.episodes);
    });
    const size_t number = found == end ? faults.size() : found->second;
    if (number == faults.size()) {
      faults.push_back({kind, {symptom.episodes.begin(), symptom.episodes.end()}});
      reaches.push_back(&symptom.episodes);
      for (const Episode* episode : symptom.episodes) faults_with.emplace(episode, number);
    }
    faults[number].cases.push_back(symptom.id);
    faults[number].reasons.push_back(symptom.reason);
  }
  return faults;
}

/// The median time between a machine's runs, and at least a day.
time_t usual_interval(const std::vector<PastRun>& runs) {
  constexpr time_t kDay = 86'400;
  std::vector<time_t> intervals;
  for (size_t i = 1; i < runs.size(); ++i)
    intervals.push_back(runs[i].time.value_or(0) - runs[i - 1].time.value_or(0));
  std::ranges::sort(intervals);
  return intervals.empty() ? kDay : std::max(kDay, intervals[(intervals.size() - 1) / 2]);
}

}  // namespace

std::vector<FleetFault> faults_across(const std::vector<MachineHistory>& machines) {
  using enum Episode::Kind;
  std::vector<FleetFault> faults;
  for (const Episode::Kind kind : {kRegression, kLostCoverage, kNeverGood, kFlake, kFixed})
    std::ranges::move(faults_of_kind(machines, kind), std::back_inserter(faults));
  for (FleetFault& fault : faults) {
    std::ranges::sort(fault.episodes, {}, [](const Episode* each) {
      return std::tie(each->first->time, each->first->machine);
    });
    std::set<std::string> names;
    for (const Episode* episode : fault.episodes) names.insert(episode->first->machine);
    fault.machines = {names.begin(), names.end()};
    if (fault.kind == kRegression || fault.kind == kNeverGood)
      fault.shared = shared_traits(fault, machines);
  }
  return faults;
}

std::vector<const MachineHistory*> silent_among(const std::vector<MachineHistory>& machines) {
  time_t newest = 0;
  for (const MachineHistory& machine : machines)
    newest = std::max(newest, machine.runs->back().time.value_or(0));
  std::vector<const MachineHistory*> silent;
  for (const MachineHistory& machine : machines) {
    // Its report of the newest night may be still to come, so one missing run is no silence.
    const PastRun& last = machine.runs->back();
    if (!last.of_recordings &&
        2 * (newest - last.time.value_or(newest)) > 3 * usual_interval(*machine.runs))
      silent.push_back(&machine);
  }
  return silent;
}

}  // namespace pmucheck
