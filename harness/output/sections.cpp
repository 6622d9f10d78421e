#include "output/sections.h"

#include <algorithm>

#include "base/json.h"

namespace pmucheck {
namespace {

struct ChangeWords {
  ChangeKind kind;
  const char* title;
  const char* mark;
};
constexpr std::array<ChangeWords, 5> kChangeWords = {
    {{ChangeKind::kRegressed, "Regressed", "regressed"},
     {ChangeKind::kLost, "Lost coverage", "lost"},
     {ChangeKind::kFixed, "Fixed", "fixed"},
     {ChangeKind::kNew, "New, or newly judged", "new"},
     {ChangeKind::kRestated, "Restated, neither better nor worse", "restated"}}};

Cell case_cell(const std::string& id) { return {id, Cell::Role::kCase}; }

Cell status_cell(std::optional<Status> status) {
  return {status ? status_name(*status) : "absent", Cell::Role::kStatus};
}

std::vector<Cell> change_row(const Change& change) {
  const auto& [kind, id, since, before, after] = change;
  std::string reason = after ? after->reason : "the later run does not have this case";
  if (kind == ChangeKind::kRegressed && before && after && is_violated(before->status) &&
      before->shape != after->shape) {
    reason = fmt::format("was {}, is {}: {}", before->shape, after->shape, reason);
  }
  return {case_cell(id),
          status_cell(before ? std::optional(before->status) : std::nullopt),
          status_cell(after ? std::optional(after->status) : std::nullopt),
          {reason}};
}

Section sides_section(const Comparison& comparison) {
  Section section = {"Reports", {"Kernel", "Architecture", "File", "Results"}};
  for (const Side& side : comparison.sides) {
    const Report& report = side.report;
    section.rows.push_back({{report.machine.kernel},
                            {report.machine.arch},
                            {side.file},
                            {counts_text(report) + (report.complete ? "" : "; cut short")}});
  }
  return section;
}

void add_step(const Transition& step, const std::string& span, std::vector<Section>& sections) {
  Section doubts = {"Warning: not comparable" + span, {"Why"}};
  for (const std::string& doubt : step.doubts) doubts.rows.push_back({{doubt}});
  sections.push_back(doubts);

  for (const ChangeWords& words : kChangeWords) {
    Section changes = {words.title + span, {"Case", "Before", "After", "Reason"}};
    for (const Change& change : step.changes) {
      if (change.kind == words.kind) changes.rows.push_back(change_row(change));
    }
    sections.push_back(changes);
  }

  Section moves = {"Moved metrics" + span,
                   {"Case", "Metric", "Median before", "Median after", "Least effect"}};
  for (const Move& move : step.moves) {
    moves.rows.push_back({case_cell(move.id),
                          {move.metric},
                          {value_text(move.before)},
                          {value_text(move.after)},
                          {value_text(move.least_effect)}});
  }
  sections.push_back(moves);

  Section differences = {"What else differs" + span, {"What", "Before", "After"}};
  for (const auto& [what, before, after] : step.differences) {
    differences.rows.push_back(
        {{what}, {before.empty() ? "none" : before}, {after.empty() ? "none" : after}});
  }
  sections.push_back(differences);
}

std::vector<Section> without_empty(std::vector<Section> sections) {
  std::erase_if(sections, [](const Section& section) { return section.rows.empty(); });
  return sections;
}

}  // namespace

std::string headline_of(const Report& report) {
  const std::map<Exit, const char*> outcomes = {{Exit::kHeld, "Nothing failed"},
                                                {Exit::kFailed, "Failed"},
                                                {Exit::kError, "Broken"},
                                                {Exit::kNothingJudged, "Nothing could be judged"}};
  const Exit exit = exit_of(report, ExitCodes::kDefault);
  const std::string hardware = hardware_text(report);
  const char* outcome = exit == Exit::kHeld && !hardware.empty()
                            ? "Only software events were judged, and none failed"
                            : outcomes.at(exit);
  return trim(fmt::format("{}: {}. {}", report.complete ? outcome : "Cut short",
                          counts_text(report), hardware));
}

std::string headline_of(const Comparison& comparison) {
  Strings counts;
  for (const ChangeWords& words : kChangeWords) {
    const size_t count = comparison.count(words.kind);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, words.mark));
  }
  if (comparison.count_moves() > 0) {
    counts.push_back(fmt::format("{} moved", comparison.count_moves()));
  }
  const bool comparable = std::ranges::all_of(
      comparison.steps, [](const Transition& step) { return step.doubts.empty(); });
  const char* caveat = comparable ? "" : " The runs are not comparable.";
  if (comparison.ends_unjudged() && !comparison.got_worse())
    return "Nothing to compare: the last report judged no case.";
  if (counts.empty()) return fmt::format("No change.{}", caveat);
  return fmt::format("{}: {}.{}", comparison.got_worse() ? "Worse" : "No worse", join(counts, ", "),
                     caveat);
}

std::vector<Section> sections_of(const Report& report) {
  Section warnings = {"Warnings", {"About the run"}};
  for (const std::string& warning : warnings_of(report)) warnings.rows.push_back({{warning}});
  std::vector<Section> sections = {accounts_section(report), warnings};

  const std::array<std::pair<Status, const char*>, 5> titles = {{{Status::kError, "Errors"},
                                                                 {Status::kFail, "Failed"},
                                                                 {Status::kXfail, "Known faults"},
                                                                 {Status::kPass, "Passed"},
                                                                 {Status::kSkip, "Not judged"}}};
  for (const auto& [status, title] : titles) {
    Section& section = sections.emplace_back(Section{title, {"Case", "Status", "Reason"}});
    for (const Result& result : report.results) {
      if (result.status != status) continue;
      section.rows.push_back(
          {case_cell(result.id),
           status_cell(status),
           {result.reason + (result.provisional ? " (provisional limits)" : "")}});
    }
  }

  Section setting = {"Machine", {"What", "Value"}, {{{"kernel"}, {report.machine.kernel}}}};
  for (const auto& [name, value] : setting_of(report)) setting.rows.push_back({{name}, {value}});
  if (!report.started.empty()) setting.rows.push_back({{"started"}, {report.started}});
  if (!report.command.empty()) setting.rows.push_back({{"command"}, {shell_line(report.command)}});
  sections.push_back(setting);
  return without_empty(sections);
}

std::vector<Section> sections_of(const Comparison& comparison) {
  const std::vector<Side>& sides = comparison.sides;
  std::vector<Section> sections = {sides_section(comparison)};
  if (sides.size() > 2) sections.push_back(matrix_of(comparison));
  for (size_t i = 0; i < comparison.steps.size(); ++i) {
    const std::string span = fmt::format(", from {} to {}", sides[i].label, sides[i + 1].label);
    add_step(comparison.steps[i], sides.size() > 2 ? span : "", sections);
  }
  return without_empty(sections);
}

Section matrix_of(const Comparison& comparison) {
  Section section = {"Cases by kernel", {"Case"}};
  for (const Side& side : comparison.sides) section.head.push_back(side.label);
  std::map<std::pair<std::string, size_t>, std::string> marks;  // by case and side
  for (size_t i = 0; i < comparison.steps.size(); ++i) {
    for (const Change& change : comparison.steps[i].changes) {
      marks[{change.id, i + 1}] = kChangeWords.at(static_cast<size_t>(change.kind)).mark;
    }
  }
  for (const MatrixRow& row : comparison.matrix) {
    std::vector<Cell> cells = {case_cell(row.id)};
    for (size_t side = 0; side < row.statuses.size(); ++side) {
      cells.push_back(status_cell(row.statuses[side]));
      cells.back().mark = marks[{row.id, side}];
    }
    section.rows.push_back(cells);
  }
  return section;
}

}  // namespace pmucheck
