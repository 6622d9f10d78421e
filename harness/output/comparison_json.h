#pragma once

#include <string>

#include "report/compare/comparison.h"

namespace pmucheck {

/// As docs/guide/compare.md describes it.
std::string comparison_json(const Comparison& comparison);

}  // namespace pmucheck
