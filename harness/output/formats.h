#pragma once

#include "report/compare/comparison.h"
#include "report/history/history.h"

namespace pmucheck {

/// A way to write a report. Each has the flag --NAME FILE.
struct Format {
  std::string name;
  std::string about;
  std::string (*render)(const Report& report);
};

const std::vector<Format>& all_formats();

/// As docs/reference/compare.md describes it.
std::string comparison_json(const Comparison& comparison);

std::string history_json(const History& history);

std::string report_html(const Report& report);
std::string comparison_html(const Comparison& comparison);
std::string history_html(const History& history);

std::string report_markdown(const Report& report);
std::string comparison_markdown(const Comparison& comparison);

/// The report for people, in parts, so that a run can print each as it comes.
class Table {
 public:
  /// `id_width` is that of the longest id.
  Table(bool colour, size_t id_width) : colour_(colour), id_width_(id_width) {}

  [[nodiscard]] static std::string head(const Report& report);
  [[nodiscard]] std::string row(const Result& result) const;
  /// What comes between the rows and the verdict: how to repeat each failure, and the warnings.
  /// In full, it also has the known faults and each case that was not judged.
  [[nodiscard]] static std::string details(const Report& report, bool in_full);
  /// The accounts, the head and the rows.
  [[nodiscard]] static std::string body(const Report& report, bool colour);

 private:
  bool colour_;
  size_t id_width_;
};

/// The lines that a verdict has for its warnings, and for what was not tested.
constexpr size_t kMostCauses = 3;

/// The end of a run, in at most 15 lines: each fault, what was not tested, and the outcome.
std::string verdict_text(const Report& report);

/// YAML for --add-known-issues that covers the report's new failures; empty if it has none.
std::string known_issue_entries(const Report& report);

}  // namespace pmucheck
