// Brings what earlier releases saved to today's form, as it is loaded.

#pragma once

#include "base/json_value.h"
#include "scenario/trace.h"
#include "verdict/judge/judge.h"

namespace pmucheck {

/// Evidence that has it as its "revision" needs no migration. Without that key it is at 1.
constexpr int kEvidenceRevision = 2;

/// `saved` is what `run` was read from.
void migrate_run(const Json& saved, Run& run);
void migrate_known_issues(const Json& saved_index, Judge& judge);

}  // namespace pmucheck
