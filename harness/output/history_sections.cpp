#include <algorithm>

#include "output/element.h"
#include "output/plot.h"
#include "output/sections.h"

namespace pmucheck {
namespace {

constexpr size_t kMostEpisodes = 100;  // of a kind
constexpr size_t kMostRows = 1000;
constexpr size_t kMostNamed = 5;

/// A report's texts can be of any length.
Cell brief(const std::string& text) {
  constexpr size_t kLongest = 500;
  return {text.size() > kLongest ? text.substr(0, kLongest) + "..." : text};
}

Cell run_cell(const PastRun& run) {
  return brief(fmt::format("{} ({}{})", run.kernel.empty() ? "an unnamed kernel" : run.kernel,
                           run.started.empty() ? "" : run.started + ", ", run.file));
}

constexpr std::array kKindNames = {"regression", "lost coverage", "failing from the start", "flake",
                                   "came and went"};

Cell machines_cell(const FleetFault& fault) {
  return brief(first_few(fault.machines, kMostNamed) +
               (fault.shared.empty() ? "" : " (" + join(fault.shared, ", ") + ")"));
}

std::string day_of(const PastRun& run) {
  return run.time ? run.started.substr(0, run.started.find('T')) : run.file;
}

std::string since_text(const FleetFault& fault) {
  const Episode& episode = *fault.episodes[0];
  const PastRun& run = *episode.first;
  const bool by_perf =
      episode.before != nullptr && perf_has_changed(*episode.before, run, fault.cases[0]);
  const bool by_perf_alone = by_perf && episode.before->kernel == run.kernel;
  return fmt::format("{}{}, {}{}", episode.after != nullptr ? "on " : "since ", day_of(run),
                     by_perf_alone ? "" : "kernel " + run.kernel + (by_perf ? ", " : ""),
                     by_perf ? "perf " + run.perf : "");
}

/// One row for each fault and each silent machine.
Section findings_section(const History& history) {
  Section section = {"Findings", {"What", "Cases", "Machines (what sets them apart)", "When"}};
  std::vector<std::vector<Cell>> gone;
  for (const FleetFault& fault : history.faults) {
    auto& rows = fault.episodes[0]->after != nullptr ? gone : section.rows;
    if (rows.size() == kMostEpisodes) continue;
    rows.push_back({{kKindNames.at(static_cast<size_t>(fault.kind))},
                    brief(first_few(fault.cases, 2)),
                    machines_cell(fault),
                    brief(since_text(fault))});
  }
  for (const MachineHistory* machine : history.silent) {
    if (section.rows.size() == 2 * kMostEpisodes) break;
    section.rows.push_back({{"silent"},
                            {},
                            brief(machine->name),
                            brief("no report after " + day_of(machine->runs->back()))});
  }
  section.rows = concatenated(section.rows, gone);
  return section;
}

/// The earliest episode that came with a new kernel, or else the earliest.
const Episode& episode_to_show(const FleetFault& fault) {
  const auto found = std::ranges::find_if(
      fault.episodes, [](const Episode* each) { return !bisect_command(*each, "").empty(); });
  return found == fault.episodes.end() ? *fault.episodes[0] : **found;
}

Section regression_section(const FleetFault& fault) {
  const Episode& episode = episode_to_show(fault);
  Section section = {"Regression on " + machines_cell(fault).text, {"", ""}, {}, false};
  const auto add = [&](const std::string& name, const Cell& cell) {
    section.rows.push_back({{name}, cell});
  };
  const size_t named = std::min(fault.cases.size(), kMostNamed);
  for (size_t i = 0; i < named; ++i) add(brief(fault.cases[i]).text, brief(fault.reasons[i]));
  if (fault.cases.size() > named)
    add("and", brief(first_few({fault.cases.begin() + kMostNamed, fault.cases.end()}, kMostNamed)));
  if (episode.known) add("known", {"known issues describe it"});
  add("last good", run_cell(*episode.before));
  add("first bad", run_cell(*episode.first));
  if (episode.first->of_recordings) return section;
  const std::string bisect = bisect_command(episode, fault.cases[0]);
  if (std::ranges::any_of(fault.cases, [&](const std::string& id) {
        return perf_has_changed(*episode.before, *episode.first, id);
      })) {
    add("perf", brief(fmt::format("went from {} to {}{}", episode.before->perf, episode.first->perf,
                                  bisect.empty()
                                      ? ", on one kernel"
                                      : "; a result's layer tells which of the two is at fault")));
    if (bisect.empty()) return section;
  }
  add(bisect.empty() ? "one kernel" : "bisect",
      brief(bisect.empty() ? "so there is nothing to bisect; to see if it is chance: " +
                                 shell_line({"pmucheck", "run", "--trials", "10", fault.cases[0]})
                           : bisect));
  return section;
}

/// One row for each fault of that kind.
Section episodes_section(const History& history, Episode::Kind kind, const char* title,
                         const Strings& runs) {
  Section section = {title, concatenated({"Machines", "Cases"}, runs)};
  section.head.emplace_back("Reason");
  for (const FleetFault& fault : history.faults) {
    if (fault.kind != kind || section.rows.size() == kMostEpisodes) continue;
    const Episode& episode = *fault.episodes[0];
    std::vector<Cell> row = {machines_cell(fault), brief(first_few(fault.cases, 2))};
    if (kind == Episode::Kind::kLostCoverage) row.push_back(run_cell(*episode.before));
    row.push_back(run_cell(*episode.first));
    if (episode.after != nullptr) row.push_back(run_cell(*episode.after));
    row.push_back(
        brief((episode.times > 1 ? counted(episode.times, "time") + "; " : "") + fault.reasons[0]));
    section.rows.push_back(row);
  }
  if (history.count(kind) > kMostEpisodes)
    section.title += fmt::format(" ({} of {}; --json has all)", kMostEpisodes, history.count(kind));
  return section;
}

std::string bound_text(const Drift& drift) {
  const double side = drift.figures.back() < drift.gauge.ideal ? -1 : 1;
  return fmt::format("{:.4g}", drift.gauge.ideal + (side * drift.limit));
}

Section drifts_section(const History& history) {
  Section section = {"Drifting towards a limit",
                     {"Machine", "Case", "Figure", "First", "Latest", "Limit"}};
  for (const MachineHistory& machine : history.machines) {
    for (const Drift& drift : machine.drifts) {
      if (section.rows.size() == kMostEpisodes) break;
      section.rows.push_back({brief(machine.name),
                              brief(drift.id),
                              {drift.gauge.metric},
                              {fmt::format("{:.4g}", drift.figures.front())},
                              {fmt::format("{:.4g}", drift.figures.back())},
                              {bound_text(drift)}});
    }
  }
  return section;
}

std::string latest_text(const PastRun& run) {
  return run.counts + (run.complete ? "" : "; cut short") +
         (run.tested_hardware ? "" : "; no hardware PMU was tested");
}

}  // namespace

std::string headline_of(const History& history) {
  using enum Episode::Kind;
  size_t runs = 0;
  for (const MachineHistory& machine : history.machines) runs += machine.runs->size();
  Strings others;
  const auto add = [&](size_t count, const char* words) {
    if (count > 0) others.push_back(fmt::format("{} {}", grouped(count), words));
  };
  if (!history.silent.empty()) others.push_back(counted(history.silent.size(), "silent machine"));
  add(history.count(kLostCoverage), "of lost coverage");
  add(history.count(kNeverGood), "failing from the start");
  add(history.count_drifts(), "drifting");
  if (history.count(kFlake) > 0) others.push_back(counted(history.count(kFlake), "flake"));
  add(history.count(kFixed), "that came and went");
  const size_t standing = history.count(kRegression);
  return fmt::format("{} {}, in {} of {}.{}",
                     standing == 0 ? "No regression" : counted(standing, "regression"),
                     standing > 1 ? "stand" : "stands", counted(runs, "run"),
                     counted(history.machines.size(), "machine"),
                     others.empty() ? "" : " Other findings: " + join(others, ", ") + ".");
}

std::vector<Section> sections_of(const History& history) {
  using enum Episode::Kind;
  std::vector<Section> sections = {nights_section(history), findings_section(history)};
  for (const FleetFault& fault : history.faults) {
    if (fault.kind == kRegression && sections.size() < kMostEpisodes)
      sections.push_back(regression_section(fault));
  }
  Section machines = {"Machines", {"Machine", "Runs", "Latest kernel", "Latest results"}};
  for (const MachineHistory& machine : history.machines) {
    if (machines.rows.size() == kMostRows) continue;
    machines.rows.push_back({brief(machine.name),
                             {grouped(machine.runs->size())},
                             brief(machine.runs->back().kernel),
                             {latest_text(machine.runs->back())}});
  }
  sections.insert(
      sections.end(),
      {episodes_section(history, kLostCoverage, "Lost coverage", {"Last judged", "Not since"}),
       episodes_section(history, kNeverGood, "Failing from the start", {"Since"}),
       drifts_section(history),
       episodes_section(history, kFlake, "Flakes that went away", {"Bad", "Good again"}),
       episodes_section(history, kFixed, "Came and went with a kernel or a perf",
                        {"Bad", "Good again"}),
       machines});
  std::erase_if(sections, [](const Section& section) { return section.rows.empty(); });
  return sections;
}

Section runs_section(const History& history) {
  constexpr size_t kLatest = 14;
  Section section = {"The latest runs", {"Machine", "Kernel", "Results"}};
  for (const MachineHistory& machine : history.machines) {
    const std::vector<PastRun>& runs = *machine.runs;
    for (size_t back = 1; back <= std::min(runs.size(), kLatest) && section.rows.size() < kMostRows;
         ++back) {
      const PastRun& run = runs[runs.size() - back];
      section.rows.push_back({brief(machine.name), run_cell(run), {latest_text(run)}});
    }
  }
  return section;
}

void draw_drifts(pugi::xml_node parent, const History& history) {
  constexpr size_t kMostPlots = 24;
  constexpr size_t kMostPoints = 100;
  if (history.count_drifts() == 0) return;
  add_text(parent, "h2", "Figures that drift");
  const pugi::xml_node box = add_element(parent, "div", {{"class", "sides"}});
  size_t plots = 0;
  for (const MachineHistory& machine : history.machines) {
    for (const Drift& drift : machine.drifts) {
      if (++plots > kMostPlots) return;
      Scatter plot = {
          brief(fmt::format("{}, {}: {}", machine.name, drift.id, drift.gauge.metric)).text,
          {"run"},
          {"% of its limit"}};
      const size_t runs = drift.figures.size();
      for (size_t back = 0; back < runs; back += 1 + (runs / kMostPoints)) {
        plot.observed.push_back(
            {static_cast<double>(runs - back),
             std::min(
                 100 * std::abs(drift.figures[runs - back - 1] - drift.gauge.ideal) / drift.limit,
                 1000.0)});
      }
      plot.expected = {{1, 100}, {static_cast<double>(runs), 100}};
      plot.dashes = "the limit";
      draw_scatter(box, plot);
    }
  }
}

}  // namespace pmucheck
