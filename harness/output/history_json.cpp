#include "base/json.h"
#include "output/formats.h"

namespace pmucheck {
namespace {

/// For each Episode::Kind: the key of its list, and those of its three runs.
constexpr std::array<std::array<const char*, 4>, 5> kEpisodeKeys = {
    {{"regressions", "last_good", "first_bad", ""},
     {"lost_coverage", "last_judged", "first_unjudged", ""},
     {"never_good", "", "first_bad", ""},
     {"flakes", "last_good", "first_bad", "good_again"},
     {"fixed", "last_good", "first_bad", "good_again"}}};

Json past_run_json(const PastRun& run) {
  return {{"file", run.file},
          {"kernel", run.kernel},
          {"perf", run.perf},
          {"started", run.started},
          {"complete", run.complete}};
}

Json episode_json(const Episode& episode) {
  const auto& keys = kEpisodeKeys.at(static_cast<size_t>(episode.kind));
  Json out = {{"cases", episode.cases},
              {"reasons", episode.reasons},
              {"known", episode.known},
              {keys[2], past_run_json(*episode.first)}};
  if (episode.before != nullptr) out[keys[1]] = past_run_json(*episode.before);
  if (episode.after != nullptr)
    out.update({{keys[3], past_run_json(*episode.after)}, {"times", episode.times}});
  if (episode.kind == Episode::Kind::kRegression)
    out["bisect"] = bisect_command(episode, episode.cases[0]);
  return out;
}

Json machine_json(const MachineHistory& machine) {
  Json out = {{"name", machine.name}, {"drifts", Json::array()}};
  for (const PastRun& run : *machine.runs) out["runs"].push_back(past_run_json(run));
  for (const auto& keys : kEpisodeKeys) out[keys[0]] = Json::array();
  for (const Episode& episode : machine.episodes)
    out[kEpisodeKeys.at(static_cast<size_t>(episode.kind))[0]].push_back(episode_json(episode));
  for (const Drift& drift : machine.drifts) {
    out["drifts"].push_back({{"case", drift.id},
                             {"metric", drift.gauge.metric},
                             {"ideal", drift.gauge.ideal},
                             {"limit", drift.limit},
                             {"figures", drift.figures}});
  }
  return out;
}

}  // namespace

std::string history_json(const History& history) {
  Json out = {{"history_schema", 1}, {"summary", {{"drifts", history.count_drifts()}}}};
  for (const MachineHistory& machine : history.machines)
    out["machines"].push_back(machine_json(machine));
  out["faults"] = out["silent"] = Json::array();
  for (const FleetFault& fault : history.faults) {
    const auto& keys = kEpisodeKeys.at(static_cast<size_t>(fault.kind));
    out["faults"].push_back({{"list", keys[0]},
                             {"cases", fault.cases},
                             {"machines", fault.machines},
                             {"shared", fault.shared},
                             {keys[2], past_run_json(*fault.episodes[0]->first)}});
  }
  for (const MachineHistory* machine : history.silent)
    out["silent"].push_back(
        {{"name", machine->name}, {"last_run", past_run_json(machine->runs->back())}});
  for (size_t kind = 0; kind < kEpisodeKeys.size(); ++kind)
    out["summary"][kEpisodeKeys.at(kind)[0]] = history.count(static_cast<Episode::Kind>(kind));
  return json_text(out);
}

}  // namespace pmucheck
