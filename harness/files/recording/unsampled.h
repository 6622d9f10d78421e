#pragma once

#include "oracle/examine/check.h"

namespace pmucheck {

/// Whether an event that has no samples writes a trace to an AUX area instead. `file_has_aux` tells
/// of AUX records, for a file that does not name the event's PMU.
bool is_trace_unit(const Event& event, bool file_has_aux);

/// What a recording shows of an event, beside its attr.
struct EventHistory {
  uint64_t overflows = 0;  // samples, and those that were lost or filtered
  uint64_t lifetime = 0;   // ns from the first exec or fork to the last exit; 0 if unknown
  bool is_trace_unit = false;
};

/// A check that has too few samples asks for a shorter period. This puts the true cause in its
/// place where that cannot help: the event never sampled, is a trace unit, or samples every time.
void explain_few_samples(const Run& run, size_t event, const EventHistory& history,
                         Finding& finding);

}  // namespace pmucheck
