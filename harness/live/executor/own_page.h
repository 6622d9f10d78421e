#pragma once

#include "base/mapping.h"
#include "scenario/trace.h"

namespace pmucheck {

/// Reads the calling task's event through its first page, as perf_event_open(2) tells to.
Page read_own_page(const Mapping& mapping);

}  // namespace pmucheck
