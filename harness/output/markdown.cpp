// Markdown with tables, as GitHub and GitLab show it.

#include <algorithm>
#include <cctype>

#include "output/formats.h"
#include "output/sections.h"

namespace pmucheck {
namespace {

std::string code_span(const std::string& line) {
  size_t longest = 0;
  size_t run = 0;
  for (const char c : line) longest = std::max(longest, run = c == '`' ? run + 1 : 0);
  const std::string fence(longest + 1, '`');
  return fmt::format("{0}{1}{2}{1}{0}", fence, longest > 0 ? " " : "", line);
}

/// Backslashes do not stop a forge from linking addresses and @names; a code span does.
std::string inert(const std::string& text) {
  const std::string line = clean_line(text);
  const bool plain = std::ranges::all_of(replace_all(line, ": ", " "), [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view(" ,.;()%'+-=/").find(c) != std::string_view::npos;
  });
  return plain && lower(line).find("www.") == std::string::npos ? line : code_span(line);
}

std::string markdown_row(const Strings& cells) {
  std::string line = "|";
  for (const std::string& cell : cells) line += fmt::format(" {} |", replace_all(cell, "|", "\\|"));
  return line + "\n";
}

std::string markdown_of(const std::string& headline, const std::vector<Section>& sections) {
  std::string text = fmt::format("## pmucheck\n\n**{}**\n", headline);
  for (const Section& section : sections) {
    Strings head;
    for (const std::string& name : section.head) head.push_back(inert(name));
    text += fmt::format("\n### {}\n\n{}{}", inert(section.title), markdown_row(head),
                        markdown_row(Strings(head.size(), "---")));
    for (const std::vector<Cell>& row : section.rows) {
      Strings cells;
      for (const Cell& cell : row) {
        cells.push_back(cell.role == Cell::Role::kCase ? code_span(cell.text)
                                                       : inert(cell.marked()));
      }
      text += markdown_row(cells);
    }
  }
  return text;
}

}  // namespace

std::string report_markdown(const Report& report) {
  return markdown_of(headline_of(report), sections_of(report));
}

std::string comparison_markdown(const Comparison& comparison) {
  return markdown_of(headline_of(comparison), sections_of(comparison));
}

}  // namespace pmucheck
