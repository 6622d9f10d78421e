#pragma once

#include <string>
#include <vector>

#include "report/report.h"

namespace pmucheck {

/// The lines that a verdict has for its warnings, and for what was not tested.
constexpr size_t kMostCauses = 3;

/// The end of a run, in at most 15 lines: each fault, what was not tested, and the outcome.
std::string verdict_text(const Report& report);

/// YAML for --add-known-issues that covers the report's new failures; empty if it has none.
std::string known_issue_entries(const Report& report);

}  // namespace pmucheck
