#pragma once

#include <map>
#include <string>

namespace pmucheck {

/// A metric, and the limit on how far it may be from its ideal. `history` watches it for drift.
struct Gauge {
  const char* metric;
  const char* limit;
  double ideal = 0;
};

/// By the name of their check.
using Gauges = std::map<std::string, Gauge>;

}  // namespace pmucheck
