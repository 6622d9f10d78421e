#pragma once

#include <string>

#include "report/comparison.h"

namespace pmucheck {

/// Aligned columns, for a terminal.
std::string comparison_text(const Comparison& comparison);

}  // namespace pmucheck
