#pragma once

#include <vector>

namespace pmucheck {

/// Whether a figure climbs towards its limit. `used` is the share of the limit that it took in
/// each run, the oldest first.
bool drifts(const std::vector<double>& used);

}  // namespace pmucheck
