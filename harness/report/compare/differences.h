#pragma once

#include <string>
#include <vector>

#include "report/report.h"

// What differs between two runs beside the kernel's release and the verdicts.
namespace pmucheck {

struct Difference {
  std::string what;
  std::string before;  // empty if it had none, or it is not known
  std::string after;
  auto operator<=>(const Difference&) const = default;
};

std::vector<Difference> differences_between(const Report& before, const Report& after);
/// Why a change between the two runs may not be the kernel's doing; empty if they are comparable.
Strings doubts_between(const Report& before, const Report& after);

}  // namespace pmucheck
