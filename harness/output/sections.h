#pragma once

#include <string>
#include <vector>

#include "report/compare/comparison.h"

// A run or a comparison as titled tables, which text, Markdown and HTML only have to draw.
namespace pmucheck {

struct Cell {
  enum class Role : uint8_t { kText, kCase, kStatus };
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

/// None of them is empty.
std::vector<Section> sections_of(const Report& report);
/// The matrix is among them if there are more than two sides.
std::vector<Section> sections_of(const Comparison& comparison);
Section matrix_of(const Comparison& comparison);

}  // namespace pmucheck
