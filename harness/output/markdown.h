#pragma once

#include <string>

#include "report/compare/comparison.h"

namespace pmucheck {

std::string report_markdown(const Report& report);
std::string comparison_markdown(const Comparison& comparison);

}  // namespace pmucheck
