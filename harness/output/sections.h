#pragma once

#include <pugixml.hpp>

#include "report/compare/comparison.h"
#include "report/history/history.h"
#include "report/wording.h"

// A run or a comparison as titled tables, which text, Markdown and HTML only have to draw.
namespace pmucheck {

struct Cell {
  enum class Role : uint8_t { kText, kCase, kStatus, kNights };
  std::string text;  // as it came: each format escapes it
  Role role = Role::kText;
  std::string mark{};  // how a status differs from the one before it

  [[nodiscard]] std::string marked() const {
    return mark.empty() ? text : text + " (" + mark + ")";
  }
};

struct Section {
  std::string title;
  Strings head;
  std::vector<std::vector<Cell>> rows{};
  bool has_head = true;  // else its first column names the values
};

/// The outcome in one sentence, which holds no text from a report.
std::string headline_of(const Report& report);
std::string headline_of(const Comparison& comparison);

/// No section is empty.
std::vector<Section> sections_of(const Report& report);
/// The matrix is among the sections if there are more than two sides.
std::vector<Section> sections_of(const Comparison& comparison);
Section matrix_of(const Comparison& comparison);

/// Aligned tables for a terminal, which end with the headline.
std::string sections_text(const std::vector<Section>& sections, const std::string& headline);

// A history for people. Its size is bounded, and the JSON has what it leaves out.

std::string headline_of(const History& history);
/// The grid and one row for each finding come first.
std::vector<Section> sections_of(const History& history);
/// One row for each machine, with a sign for each of the latest nights.
Section nights_section(const History& history);
/// The latest runs of each machine.
Section runs_section(const History& history);
void draw_drifts(pugi::xml_node parent, const History& history);

// The samples, losses and throttles of a report's recordings. For evidence, only the JSON has them.

std::string accounts_text(const Report& report);
Section accounts_section(const Report& report);
/// Samples, losses and throttles over time.
void draw_accounts(pugi::xml_node parent, const Report& report);

}  // namespace pmucheck
