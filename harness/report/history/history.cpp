#include "report/history/history.h"

#include <algorithm>
#include <unordered_map>

namespace pmucheck {
namespace {

struct PastResult {
  const PastRun* run;
  const CaseOutcome* outcome;
};
/// The results of one case on one machine, the oldest first.
using CaseResults = std::vector<PastResult>;

bool on_one_kernel(const PastRun& left, const PastRun& right) {
  return left.kernel == right.kernel && left.kernel_build == right.kernel_build;
}

/// As in `compare`, a result is worse if it has a violation whose shape the earlier one lacks.
bool is_worse(const CaseOutcome& before, const CaseOutcome& after) {
  if (!after.is_bad() || !before.is_bad()) return after.is_bad();
  if (before.shapes->empty() || after.shapes->empty())
    return before.status == Status::kXfail && after.status == Status::kFail;
  return before.shapes != after.shapes &&
         !std::ranges::all_of(split(trim(*after.shapes), ' '), [&](const std::string& shape) {
           return contains(split(*before.shapes, ' '), shape);
         });
}

class EpisodeFinder {
 public:
  explicit EpisodeFinder(MachineHistory& machine) : machine_(machine) {}

  void follow(const std::string& id, const CaseResults& all) {
    CaseResults judged;
    std::ranges::copy_if(all, std::back_inserter(judged),
                         [](const PastResult& each) { return each.outcome->judged; });
    if (judged.empty()) return;
    const PastRun* latest = &machine_.runs->back();
    const bool is_lost = judged.back().run != latest;
    if (is_lost) {
      const bool was_run = all.back().run == latest;
      const char* absence =
          latest->complete ? "the run does not have this case" : "the run was cut short before it";
      add({Episode::Kind::kLostCoverage, judged.back().run, judged.back().run + 1}, id,
          (was_run ? *all.back().outcome->reason : absence) +
              (judged.back().outcome->is_bad() ? "; when last judged, it was violated" : ""),
          nullptr);
    }
    follow_faults(id, judged, is_lost);
    if (!is_lost) follow_figure(id, judged);
  }

 private:
  void follow_faults(const std::string& id, const CaseResults& judged, bool is_lost) {
    const PastResult* good = judged.data();
    const PastResult* bad = nullptr;  // the first since `good`
    std::optional<Episode> gone;
    const CaseOutcome* last_gone = nullptr;
    const auto are_alike = [&](const PastResult& before, const PastResult& after) {
      return on_one_kernel(*before.run, *after.run) &&
             !perf_has_changed(*before.run, *after.run, id);
    };
    for (const PastResult& each : std::span(judged).subspan(1)) {
      if (is_worse(*good->outcome, *each.outcome)) {
        if (bad == nullptr) bad = &each;
        continue;
      }
      if (bad != nullptr) {
        const PastResult& last_bad = (&each)[-1];
        const bool by_chance = are_alike(*good, *bad) || are_alike(last_bad, each) ||
                               (gone && gone->kind == Episode::Kind::kFlake);
        gone = Episode{by_chance ? Episode::Kind::kFlake : Episode::Kind::kFixed, good->run,
                       bad->run, each.run, gone ? gone->times + 1 : 1};
        last_gone = last_bad.outcome;
      } else if (!gone && judged[0].outcome->status == Status::kFail && !each.outcome->is_bad()) {
        gone = Episode{are_alike(*good, each) ? Episode::Kind::kFlake : Episode::Kind::kFixed,
                       nullptr, judged[0].run, each.run, 1};
        last_gone = judged[0].outcome;
      }
      good = &each;
      bad = nullptr;
    }
    const CaseOutcome& last = *judged.back().outcome;
    // A run that did not judge the case does not end its regression.
    if (bad != nullptr) {
      add({Episode::Kind::kRegression, good->run, bad->run}, id,
          *last.reason +
              (gone ? "; it has come and gone " + counted(gone->times, "time") + " before" : ""),
          &last);
    } else if (gone) {
      add(*gone, id, *last_gone->reason, last_gone);
    } else if (last.status == Status::kFail && !is_lost) {
      add({Episode::Kind::kNeverGood, nullptr, judged[0].run}, id, *last.reason, &last);
    }
  }

  void follow_figure(const std::string& id, const CaseResults& judged) {
    const CaseOutcome& last = *judged.back().outcome;
    if (last.limit <= 0) return;
    Drift drift{id, *last.gauge, {}, last.limit};
    std::vector<double> used;
    for (const PastResult& each : judged) {
      if (each.outcome->limit <= 0) continue;
      drift.figures.push_back(each.outcome->figure);
      used.push_back(std::abs(each.outcome->figure - drift.gauge.ideal) / drift.limit);
    }
    if (drifts(used)) machine_.drifts.push_back(std::move(drift));
  }

  void add(const Episode& alike, const std::string& id, const std::string& reason,
           const CaseOutcome* violated) {
    std::vector<Episode>& episodes = machine_.episodes;
    const auto [place, is_new] = places_.emplace(
        std::tuple(alike.kind, alike.before, alike.first, alike.after), episodes.size());
    Episode& episode = is_new ? episodes.emplace_back(alike) : episodes[place->second];
    episode.cases.push_back(id);
    episode.reasons.push_back(reason);
    episode.times = std::max(episode.times, alike.times);
    episode.known = episode.known && violated != nullptr && violated->known;
    episode.shapes.push_back(violated != nullptr ? *violated->shapes : "");
  }

  MachineHistory& machine_;
  std::map<std::tuple<Episode::Kind, const PastRun*, const PastRun*, const PastRun*>, size_t>
      places_;
};

/// The commit that a release such as 6.16.0-12-g0123abcd names; else empty.
std::string commit_of(const std::string& release) {
  constexpr size_t kLeastDigits = 7;
  const size_t at = release.rfind("-g");
  if (at == std::string::npos) return "";
  const std::string rest = release.substr(at + 2);
  const std::string digits = rest.substr(0, rest.find_first_not_of("0123456789abcdef"));
  return digits.size() >= kLeastDigits ? digits : "";
}

std::string upstream_of(const std::string& release) {
  return release.substr(0, release.find_first_not_of("0123456789."));
}

}  // namespace

size_t History::count(Episode::Kind kind) const {
  return static_cast<size_t>(std::ranges::count(faults, kind, &FleetFault::kind));
}

size_t History::count_drifts() const {
  size_t total = 0;
  for (const MachineHistory& machine : machines) total += machine.drifts.size();
  return total;
}

History history_of(const Strings& files, const Gauges& gauges) {
  History history{std::make_unique<RunSet>(files, gauges)};
  for (const auto& [name, runs] : history.runs->by_machine()) {
    std::vector<const std::string*> ids;
    std::unordered_map<const std::string*, CaseResults> by_id;
    for (const PastRun& run : runs) {
      for (const CaseOutcome& outcome : run.outcomes) {
        CaseResults& results = by_id[outcome.id];
        if (results.empty()) ids.push_back(outcome.id);
        results.push_back({&run, &outcome});
        history.judged_a_case |= outcome.judged;
      }
    }
    EpisodeFinder finder(history.machines.emplace_back(MachineHistory{name, &runs}));
    for (const std::string* id : ids) finder.follow(*id, by_id[id]);
  }
  history.faults = faults_across(history.machines);
  history.silent = silent_among(history.machines);
  return history;
}

bool perf_has_changed(const PastRun& before, const PastRun& after, const std::string& id) {
  return before.perf != after.perf &&
         std::ranges::any_of(before.outcomes, [&](const CaseOutcome& outcome) {
           return outcome.through_perf && *outcome.id == id;
         });
}

std::string bisect_command(const Episode& regression, const std::string& id) {
  const PastRun& good = *regression.before;
  const PastRun& bad = *regression.first;
  if (on_one_kernel(good, bad) || bad.of_recordings) return "";
  std::error_code ignored;
  Strings words = {std::filesystem::exists("scripts/lab", ignored) ? "scripts/lab" : "pmucheck-lab",
                   "bisect", id, "--arch", bad.arch};
  const std::string model = model_of(bad.modelled);
  if (!model.empty()) words.insert(words.end(), {"--pmu", model});
  // The lab has upstream's releases as packages. Any other build takes the tree that it came from.
  const bool by_tree = upstream_of(good.kernel) == upstream_of(bad.kernel) ||
                       !commit_of(good.kernel).empty() || !commit_of(bad.kernel).empty();
  const auto name = [&](const std::string& release) {
    if (!by_tree) return upstream_of(release);
    return commit_of(release).empty() ? release : commit_of(release);
  };
  if (by_tree) words.insert(words.end(), {"--tree", "linux"});
  words.insert(words.end(),
               {"--good", name(good.kernel), "--bad", name(bad.kernel), "--out", "bisection"});
  return shell_line(words);
}

}  // namespace pmucheck
