// The registers of the workload `markers`, as asm/perf_regs.h numbers them on x86.

#pragma once

#include <cstdint>

#include "portable/workloads/x86.h"

namespace pmucheck::markers {

/// Each instruction puts the address of the next into this register.
constexpr int kNextAddress = 0;
constexpr uint64_t kInstructionBytes = INSTRUCTION_BYTES;

/// Each of these holds its number times kFactor. An XMM register has one number for each half.
constexpr uint64_t kConstants = MARKER_CONSTANTS, kFactor = MARKER_FACTOR;

constexpr int kStackPointer = 7, kInstructionPointer = 8, kFlags = 9, kStackSegment = 11;
constexpr uint64_t kCarry = 1, kUserStackSegment = 0x2b;

}  // namespace pmucheck::markers
