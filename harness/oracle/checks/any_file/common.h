// What the checks share that need no reference count, and so judge any recording.

#pragma once

#include "oracle/examine/mismatches.h"
#include "oracle/examine/synthetic.h"

namespace pmucheck {

/// For CheckType::lacks. A case has checks that know what its workload did.
inline std::string lacking_in_file(const Model& model, uint64_t fields, const char* which) {
  if (model.run().is_of_a_case()) return "a recording; give one to 'pmucheck check'";
  return unless((model.attr().sample_type & fields) == fields, which);
}

inline Understood any_recording() {
  return {.kinds = passive_operations(), .overwritten_ring = true};
}

/// Whether records can be missing with no LOST record to say so.
inline bool has_gaps(const Run& run) {
  return !run.recorded.narrowed_by.empty() || !run.recorded.rewritten_by.empty() ||
         std::ranges::any_of(run.events, [](const Event& event) {
           return event.attr.has(abi::flag::kWriteBackward);
         });
}

/// A recording of a command that perf started, with no record yet.
inline Synthetic synthetic_file(const Event& event, uint64_t period, uint64_t flags = 0,
                                uint64_t fields = 0) {
  using namespace abi::flag;
  Synthetic made(event, period, flags | kEnableOnExec | kInherit | kMmap | kComm | kTask, fields);
  made.run().recorded = {.by_perf_record = true, .cpus_present = 2};
  return made;
}

}  // namespace pmucheck
