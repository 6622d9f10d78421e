#pragma once

#include "abi/perfdata/description.h"
#include "files/recording/summary.h"
#include "scenario/trace.h"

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

}  // namespace pmucheck
