#pragma once

#include <string>
#include <vector>

#include "report/report.h"

namespace pmucheck {

/// A way to write a report. Each has the flag --NAME FILE.
struct Format {
  std::string name;
  std::string about;
  std::string (*render)(const Report& report);
};

const std::vector<Format>& all_formats();

}  // namespace pmucheck
