// What a run takes from the files that perf has written.

#pragma once

#include "live/perf/process.h"
#include "live/perf/tool.h"

namespace pmucheck {

/// The name of perf's recording in its home. --switch-output adds to it.
constexpr const char* kPerfFile = "perf.data";

/// The recordings in perf's home, the oldest first.
std::vector<Path> recordings_in(const PerfHome& home);

/// Fills in the trace's events and records. Throws PerfFailed for a file that is not whole, or
/// that lacks one of the events that were asked for.
void load_recordings(const std::vector<Path>& files, Trace& trace);

/// Runs the draft's commands that read the recordings back, and adds their text to the trace.
/// Throws PerfFailed.
void read_back(const PerfTool& tool, const PerfUse& use, const PerfHome& home, uint64_t deadline,
               Trace& trace);

/// Notes which of the workloads' functions the program's symbol table has, and the kernel's
/// function at each of its sampled addresses.
void note_symbols(Trace& trace);

}  // namespace pmucheck
