#pragma once

#include <vector>

#include "abi/perfdata/reader.h"
#include "oracle/examine/examiner.h"

namespace pmucheck {

/// What one pass over a recording gives, beside the findings of its checks.
struct RecordingSummary {
  JsonValue figures;    // an element of the report's `recordings`
  std::string partial;  // why the recording is not whole; empty if it is
  Strings warnings;
  Strings shortfalls;  // a warning for each in its accounts
};

/// Counts the records of the recording `file`, which `replay` gives, on their way to `examiner`.
/// `run_of` gives the run that has an event's reference count.
RecordingSummary summarise_recording(const std::string& file,
                                     const perfdata::Description& description,
                                     const std::function<const Run&(size_t event)>& run_of,
                                     const std::function<perfdata::Ending(Sink&)>& replay,
                                     Examiner& examiner);

/// What stands of a finding if its recording is partial: it cannot hold, and samples that are
/// missing are no violation.
Finding limited_by_partial(Finding finding, const std::string& partial);

}  // namespace pmucheck
