#pragma once

#include "base/json.h"
#include "scenario/trace.h"

namespace pmucheck {

/// Every field of a run. Reading throws InputError for a run that contradicts itself.
Json run_json(const Run& run);
Run run_from_json(const Json& in);

}  // namespace pmucheck
