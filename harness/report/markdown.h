#pragma once

#include <string>

#include "report/comparison.h"

namespace pmucheck {

std::string report_markdown(const Report& report);
std::string comparison_markdown(const Comparison& comparison);

}  // namespace pmucheck
