#pragma once

#include <string>

#include "abi/perfdata/description.h"

namespace pmucheck::perfdata {

/// The least TRACING_DATA feature with which perf opens a recording of tracepoints: each has its
/// name, its id and the common fields. Empty if there is no tracepoint.
std::string tracing_data(const Description& description);

}  // namespace pmucheck::perfdata
