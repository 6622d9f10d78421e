#pragma once

#include <string>

namespace pmucheck {

struct ProgramTraits {
  bool drains = false;  // each job ends with its rings empty
  // See "A signal for each page fault" in docs/results/findings.md.
  bool signals_each_fault = false;
};

/// Puts the includes, variables and functions that `main_text` uses in front of it.
std::string with_its_parts(const std::string& constants, const std::string& main_text,
                           ProgramTraits traits);

}  // namespace pmucheck
