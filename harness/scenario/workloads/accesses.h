// The layout of the workload `accesses`, whose ranges are "accesses" and "words".

#pragma once

#include <cstdint>

#include "portable/workloads/x86.h"

namespace pmucheck::accesses {

/// Instruction n touches word n. Those of even numbers load, and the others store.
constexpr uint64_t kInstructionBytes = INSTRUCTION_BYTES, kWordBytes = 8;

}  // namespace pmucheck::accesses
