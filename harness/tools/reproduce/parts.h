#pragma once

#include "base/text.h"

namespace pmucheck {

/// Puts the includes, variables and functions that `main_text` uses in front of it. `traits` are
/// names that count as used: "drains" if each job ends with its rings empty, and "each_fault" if
/// each page fault raises a signal.
std::string with_its_parts(const std::string& constants, const std::string& main_text,
                           const Strings& traits);

}  // namespace pmucheck
