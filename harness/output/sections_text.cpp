#include <algorithm>

#include "output/sections.h"

namespace pmucheck {
namespace {

std::string aligned(const Section& section) {
  std::vector<Strings> rows;
  if (section.head.size() > 1 && section.has_head) rows.push_back(section.head);
  for (const std::vector<Cell>& cells : section.rows) {
    Strings& row = rows.emplace_back();
    for (const Cell& cell : cells) row.push_back(cell.marked());
  }
  // One long value must not push every line of its table off the screen.
  constexpr size_t kWidestColumn = 64;
  std::vector<size_t> widths(section.head.size());
  for (Strings& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = clean_line(row[i]);
      widths[i] = std::max(widths[i], std::min(row[i].size(), kWidestColumn));
    }
  }
  widths.back() = 0;
  std::string text;
  for (const Strings& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) text += fmt::format("  {:<{}}", row[i], widths[i]);
    text += "\n";
  }
  return text;
}

}  // namespace

std::string sections_text(const std::vector<Section>& sections, const std::string& headline) {
  std::string text;
  for (const Section& section : sections) {
    text += fmt::format("{}:\n{}\n", clean_line(section.title), aligned(section));
  }
  return text + headline + "\n";
}

}  // namespace pmucheck
