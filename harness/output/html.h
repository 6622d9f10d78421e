#pragma once

#include <string>

#include "report/compare/comparison.h"
#include "report/history/history.h"

namespace pmucheck {

std::string report_html(const Report& report);
std::string comparison_html(const Comparison& comparison);
std::string history_html(const History& history);

}  // namespace pmucheck
