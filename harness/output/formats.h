#pragma once

#include <string>
#include <vector>

#include "report/compare/comparison.h"
#include "report/history/history.h"
#include "report/report.h"

namespace pmucheck {

/// A way to write a report. Each has the flag --NAME FILE.
struct Format {
  std::string name;
  std::string about;
  std::string (*render)(const Report& report);
};

const std::vector<Format>& all_formats();

/// As docs/guide/compare.md describes it.
std::string comparison_json(const Comparison& comparison);

std::string history_json(const History& history);

std::string report_html(const Report& report);
std::string comparison_html(const Comparison& comparison);
std::string history_html(const History& history);

std::string report_markdown(const Report& report);
std::string comparison_markdown(const Comparison& comparison);

}  // namespace pmucheck
