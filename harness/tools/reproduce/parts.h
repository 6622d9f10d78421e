#pragma once

#include <string>

namespace pmucheck {

struct ProgramTraits {
  bool drains = false;              // each job ends with its rings empty
  bool signals_each_fault = false;  // see "A signal for each page fault" in docs/findings.md
};

/// Puts the includes, variables and functions that `main_text` uses in front of it.
std::string with_its_parts(const std::string& constants, const std::string& main_text,
                           ProgramTraits traits);

}  // namespace pmucheck
