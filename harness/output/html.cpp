// One page with no script and no outside resource. Its frame and style are reports/template.html.

#include <set>
#include <sstream>

#include "base/embedded.h"
#include "base/json.h"
#include "output/element.h"
#include "output/formats.h"
#include "output/plot.h"
#include "output/sections.h"

namespace pmucheck {
namespace {

void add_badge(pugi::xml_node parent, const std::string& status) {
  add_text(parent, "span", status, {{"class", "status " + status}});
}

void add_cell(pugi::xml_node row, const Cell& cell) {
  if (cell.role == Cell::Role::kText) {
    add_text(row, "td", cell.text);
  } else if (cell.role == Cell::Role::kCase) {
    add_text(add_element(row, "td", {{"class", "case"}}), "a", cell.text,
             {{"href", "#" + cell.text}});
  } else if (cell.role == Cell::Role::kNights) {
    const std::map<char, std::string> classes = {
        {'.', "held"}, {'X', "stands"}, {'~', "gone"}, {'?', "gone"}, {'-', "none"}};
    const pugi::xml_node nights = add_element(row, "td", {{"class", "nights"}});
    for (const char sign : cell.text)
      add_text(nights, "span", {sign}, {{"class", classes.at(sign)}});
  } else {
    const pugi::xml_node box = add_element(row, "td", {{"class", "verdict"}});
    add_badge(box, cell.text);
    if (!cell.mark.empty()) add_text(box, "strong", " " + cell.mark);
  }
}

void add_table(pugi::xml_node parent, const Section& section) {
  if (section.rows.empty()) return;
  const pugi::xml_node table =
      add_element(add_element(parent, "div", {{"class", "wide"}}), "table");
  add_text(table, "caption", section.title);
  if (section.has_head) {
    const pugi::xml_node head = add_element(add_element(table, "thead"), "tr");
    for (const std::string& name : section.head) add_text(head, "th", name, {{"scope", "col"}});
  }
  const pugi::xml_node body = add_element(table, "tbody");
  for (const std::vector<Cell>& cells : section.rows) {
    const pugi::xml_node row = add_element(body, "tr");
    for (const Cell& cell : cells) add_cell(row, cell);
  }
}

Section limits_section(const Result& result) {
  Section section = {"Limits", {"Limit", "Value", "Basis", "Why"}};
  for (const auto& [name, limit] : result.limits) {
    section.rows.push_back({{name},
                            {value_text(limit.value.json())},
                            {limit.basis},
                            {fmt::format("{} ({})", limit.why, limit.from)}});
  }
  return section;
}

Section metrics_section(const Result& result) {
  Section section = {"Metrics", {"Metric", "Value"}};
  for (const auto& metric : result.metrics.json().items()) {
    if (metric.value().is_primitive() && !metric.value().is_null()) {
      section.rows.push_back({{metric.key()}, {value_text(metric.value())}});
    }
  }
  return section;
}

/// Where the samples of a sweep went.
Section periods_section(const Result& result) {
  const Strings keys = {"period",    "expected", "observed",   "below_least_period", "lost",
                        "throttled", "skid",     "late_timer", "unexplained",        "allowed"};
  Section section = {"Samples at each period", {}};
  for (const std::string& key : keys) section.head.push_back(replace_all(key, "_", " "));
  for (const Json& row : field_of(result.metrics.json(), "periods")) {
    std::vector<Cell>& cells = section.rows.emplace_back();
    for (const std::string& key : keys)
      cells.push_back({row.contains(key) ? value_text(row[key]) : ""});
  }
  return section;
}

Section trials_section(const Result& result) {
  Section section = {"Trials", {"Outcome", "Reason"}};
  if (result.trials.size() < 2) return section;
  for (const TrialResult& trial : result.trials) {
    section.rows.push_back({{trial.outcome}, {trial.reason}});
  }
  return section;
}

void add_result(pugi::xml_node parent, const std::string& label, const Result& result) {
  const pugi::xml_node card = add_element(parent, "div", {{"class", "result"}});
  const pugi::xml_node heading = add_element(card, "h4");
  add_badge(heading, status_name(result.status));
  add_text(heading, "span", " " + label);
  add_text(card, "p", result.reason);
  draw_plots(card, result);

  const pugi::xml_node more = add_element(card, "details");
  add_text(more, "summary", "Limits, metrics and how to repeat it");
  const pugi::xml_node list = add_element(more, "dl");
  for (const auto& [name, text] : follow_up_of(result)) {
    add_text(list, "dt", name);
    add_text(list, "dd", text, {{"class", name}});
  }
  add_table(more, limits_section(result));
  add_table(more, metrics_section(result));
  add_table(more, periods_section(result));
  add_table(more, trials_section(result));
}

/// A case with room for its results side by side. A link to it unfolds it.
pugi::xml_node add_case(pugi::xml_node page, const std::string& id, bool unfolded) {
  const pugi::xml_node details = add_element(page, "details", {{"class", "case"}});
  if (unfolded) set_attributes(details, {{"open", ""}});
  add_text(details, "summary", id);
  return add_element(details, "div", {{"class", "sides"}, {"id", id}});
}

class HtmlPage {
 public:
  HtmlPage(std::string title, const std::string& headline, const std::vector<Section>& sections)
      : title_(std::move(title)), main_(add_element(document_, "main")) {
    add_text(main_, "h1", title_);
    add_text(main_, "p", headline, {{"class", "headline"}});
    for (const Section& section : sections) add_table(main_, section);
  }

  [[nodiscard]] pugi::xml_node main() const { return main_; }

  [[nodiscard]] std::string text() const {
    pugi::xml_document head;
    add_text(head, "title", title_);
    const std::string frame(embedded_files().at("reports/template.html"));
    // Escaped text has no "<", so the title cannot hold the second marker.
    return replace_all(replace_all(frame, "<title></title>", markup(head)), "<main></main>",
                       markup(document_));
  }

 private:
  static std::string markup(const pugi::xml_document& document) {
    std::ostringstream out;
    document.print(out, "", pugi::format_raw | pugi::format_no_empty_element_tags);
    return out.str();
  }

  std::string title_;
  pugi::xml_document document_;
  pugi::xml_node main_;
};

void add_compared_case(pugi::xml_node page, const Comparison& comparison,
                       const std::vector<ResultsById>& indexes, const std::string& id,
                       bool unfolded) {
  const pugi::xml_node box = add_case(page, id, unfolded);
  for (size_t side = 0; side < indexes.size(); ++side) {
    if (const Result* result = find_result(indexes[side], id)) {
      add_result(box, comparison.sides[side].label, *result);
    }
  }
}

}  // namespace

std::string report_html(const Report& report) {
  const HtmlPage page(fmt::format("pmucheck: {} {}", report.machine.arch, report.machine.kernel),
                      headline_of(report), sections_of(report));
  draw_accounts(page.main(), report);
  add_text(page.main(), "h2", "Each case");
  for (const bool troubled : {true, false}) {
    for (const Result& result : report.results) {
      if (troubled != (is_violated(result.status) || result.status == Status::kError)) continue;
      add_result(add_case(page.main(), result.id, troubled), result.check, result);
    }
  }
  return page.text();
}

std::string history_html(const History& history) {
  const HtmlPage page("pmucheck: history", headline_of(history), sections_of(history));
  draw_drifts(page.main(), history);
  add_table(page.main(), runs_section(history));
  return page.text();
}

std::string comparison_html(const Comparison& comparison) {
  Strings labels;
  std::vector<ResultsById> indexes;
  for (const Side& side : comparison.sides) {
    labels.push_back(side.label);
    indexes.push_back(results_by_id(side.report));
  }
  std::set<std::string> changed;
  for (const Transition& step : comparison.steps) {
    for (const Change& change : step.changes) {
      if (change.kind != ChangeKind::kNew) changed.insert(change.id);
    }
    for (const Move& move : step.moves) changed.insert(move.id);
  }

  const HtmlPage page("pmucheck: " + join(labels, " \u2192 "), headline_of(comparison),
                      sections_of(comparison));
  if (!changed.empty()) add_text(page.main(), "h2", "The cases that changed");
  for (const MatrixRow& row : comparison.matrix) {
    if (changed.contains(row.id)) add_compared_case(page.main(), comparison, indexes, row.id, true);
  }
  // With more sides the matrix leads the page, among the sections.
  if (comparison.sides.size() == 2) add_table(page.main(), matrix_of(comparison));
  add_text(page.main(), "h2", changed.empty() ? "Each case" : "The other cases");
  for (const MatrixRow& row : comparison.matrix) {
    if (!changed.contains(row.id))
      add_compared_case(page.main(), comparison, indexes, row.id, false);
  }
  return page.text();
}

}  // namespace pmucheck
