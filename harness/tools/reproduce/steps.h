#pragma once

#include "scenario/trace.h"

namespace pmucheck {

/// The statements that do an operation. `migrations` counts those so far. Throws NotReproducible.
Strings statements_of(const Operation& operation, const Run& run, size_t& migrations);
/// The call that does a workload of one task, as in "take_faults(200)".
std::string call_of(const Workload& workload);

}  // namespace pmucheck
