#pragma once

#include "abi/perfdata/description.h"
#include "base/json.h"
#include "base/json_value.h"
#include "files/recording/summary.h"
#include "scenario/trace.h"
#include "verdict/judge/judge.h"

namespace pmucheck {

/// Writes STEM.json with the facts of a trace, and STEM.data, a perf.data, with its rings.
void save_trace(const Path& stem, const Trace& trace, const Machine& machine,
                const Strings& command);

struct SavedTrace {
  Trace trace;
  std::optional<RecordingSummary> summary;  // of its perf.data; a run that was refused has none
};

/// Throws InputError for damage. What the kernel wrote is taken as it is, malformed or not.
SavedTrace load_trace(const Path& stem);

/// Every field of a run. Reading throws InputError for a run that contradicts itself.
Json run_json(const Run& run);
Run run_from_json(const Json& in);

/// Evidence that has it as its "revision" needs no migration. Without that key it is at 1.
constexpr int kEvidenceRevision = 2;

/// `saved` is what `run` was read from.
void migrate_run(const Json& saved, Run& run);
void migrate_known_issues(const Json& saved_index, Judge& judge);

}  // namespace pmucheck
