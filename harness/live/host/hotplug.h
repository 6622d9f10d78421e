#pragma once

#include <cstdint>

#include "live/host/host.h"

namespace pmucheck {

/// Takes a CPU offline and brings it back, with no signal in between. Throws Unavailable if it
/// cannot go, and HarnessError if it does not return.
void replug_cpu(const Host& host, uint32_t cpu);

}  // namespace pmucheck
