#pragma once

#include <cstddef>
#include <cstdint>

// The numbers of perf_event_open(2). They stand here so that a recording of any kernel decodes
// whatever the age of the headers that this program was built with.
namespace pmucheck::abi {

namespace type {
constexpr uint32_t kHardware = 0, kSoftware = 1, kTracepoint = 2, kCache = 3, kRaw = 4,
                   kBreakpoint = 5;
}

namespace hardware {
constexpr uint64_t kCycles = 0, kInstructions = 1, kBranches = 4;
}

namespace software {
constexpr uint64_t kCpuClock = 0, kTaskClock = 1, kPageFaults = 2, kContextSwitches = 3,
                   kMigrations = 4, kMinorFaults = 5, kDummy = 9, kBpfOutput = 10;
}

namespace flag {
constexpr uint64_t kDisabled = 1 << 0, kInherit = 1 << 1, kPinned = 1 << 2, kExclusive = 1 << 3,
                   kExcludeUser = 1 << 4, kExcludeKernel = 1 << 5, kExcludeHv = 1 << 6,
                   kExcludeIdle = 1 << 7, kMmap = 1 << 8, kComm = 1 << 9, kFreq = 1 << 10,
                   kInheritStat = 1 << 11, kEnableOnExec = 1 << 12, kTask = 1 << 13,
                   kWatermark = 1 << 14, kPreciseUnit = 1 << 15, kPreciseMask = 3 << 15,
                   kMmapData = 1 << 17, kSampleIdAll = 1 << 18, kExcludeHost = 1 << 19,
                   kExcludeGuest = 1 << 20, kExcludeCallchainKernel = 1 << 21,
                   kExcludeCallchainUser = 1 << 22, kMmap2 = 1 << 23, kUseClockid = 1 << 25,
                   kContextSwitch = 1 << 26, kWriteBackward = 1 << 27, kNamespaces = 1 << 28,
                   kCgroup = 1ULL << 32, kBuildId = 1ULL << 34, kInheritThread = 1ULL << 35,
                   kRemoveOnExec = 1ULL << 36, kSigtrap = 1ULL << 37;
}

namespace sample {
constexpr uint64_t kIp = 1 << 0, kTid = 1 << 1, kTime = 1 << 2, kAddr = 1 << 3, kRead = 1 << 4,
                   kCallchain = 1 << 5, kId = 1 << 6, kCpu = 1 << 7, kPeriod = 1 << 8,
                   kStreamId = 1 << 9, kRaw = 1 << 10, kBranchStack = 1 << 11, kRegsUser = 1 << 12,
                   kStackUser = 1 << 13, kWeight = 1 << 14, kDataSrc = 1 << 15,
                   kIdentifier = 1 << 16, kTransaction = 1 << 17, kRegsIntr = 1 << 18,
                   kPhysAddr = 1 << 19, kAux = 1 << 20, kCgroup = 1 << 21, kDataPageSize = 1 << 22,
                   kCodePageSize = 1 << 23, kWeightStruct = 1 << 24;
/// The sample fields that end every other record, under flag::kSampleIdAll.
constexpr uint64_t kSampleId = kTid | kTime | kId | kStreamId | kCpu | kIdentifier;
}  // namespace sample

namespace format {
constexpr uint64_t kTimeEnabled = 1, kTimeRunning = 2, kId = 4, kGroup = 8, kLost = 16;
}

namespace branch {
constexpr uint64_t kUser = 1 << 0, kKernel = 1 << 1, kHv = 1 << 2, kAny = 1 << 3, kAnyCall = 1 << 4,
                   kAnyReturn = 1 << 5, kIndCall = 1 << 6, kAbortTx = 1 << 7, kInTx = 1 << 8,
                   kNoTx = 1 << 9, kCond = 1 << 10, kCallStack = 1 << 11, kIndJump = 1 << 12,
                   kCall = 1 << 13, kNoFlags = 1 << 14, kNoCycles = 1 << 15, kTypeSave = 1 << 16,
                   kHwIndex = 1 << 17, kPrivSave = 1 << 18, kCounters = 1 << 19;
/// The bits that select kinds of branch. The others select modes, or what an entry holds.
constexpr uint64_t kKinds = kNoFlags - kAny;
constexpr uint64_t kWrongPath = 1;  // a value of an entry's `spec`
}  // namespace branch

namespace branch_type {
constexpr uint8_t kConditional = 1, kDirectJump = 2, kIndirect = 3, kDirectCall = 4,
                  kIndirectCall = 5, kReturn = 6, kSyscall = 7, kSysret = 8, kEret = 11, kIrq = 12;
}

namespace record {
constexpr uint32_t kMmap = 1, kLost = 2, kComm = 3, kExit = 4, kThrottle = 5, kUnthrottle = 6,
                   kFork = 7, kRead = 8, kSample = 9, kMmap2 = 10, kLostSamples = 13, kSwitch = 14,
                   kSwitchCpuWide = 15, kNamespaces = 16, kCgroup = 19, kCallchainDeferred = 22;
constexpr size_t kHeaderSize = 8;
}  // namespace record

namespace misc {
constexpr uint16_t kModeMask = 7, kKernel = 1, kUser = 2, kSwitchOut = 1 << 13, kPreempt = 1 << 14,
                   kFilteredByBpf = 1 << 15, kMmapData = 1 << 13, kCommExec = 1 << 13,
                   kBuildId = 1 << 14, kExactIp = 1 << 14;
}

/// Call chain entries from here up are markers of context, not addresses.
constexpr uint64_t kContextMax = -4095ULL, kContextKernel = -128ULL, kContextUser = -512ULL,
                   kContextUserDeferred = -640ULL;

}  // namespace pmucheck::abi
