#pragma once

#include "cases/case.h"
#include "scenario/trace.h"

namespace pmucheck {

/// The macros that find an event's count, and the first one's losses, in what read(2) gives.
std::string read_macros(const Run& run, bool reads_losses);
/// C that starts the child, and opens and maps the events.
std::string setup_text(const Case& each, const Run& run);

}  // namespace pmucheck
