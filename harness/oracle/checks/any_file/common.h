// What the checks share that need no reference count, and so judge any recording or case.

#pragma once

#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {

/// For CheckType::lacks.
inline std::string lacking_fields(const Model& model, uint64_t fields, const char* which) {
  return unless((model.attr().sample_type & fields) == fields, which);
}

/// Those of perf's flags whose fields the event lacks, as in "-T --sample-cpu".
inline std::string flags_to_add(const Attr& attr, uint64_t fields) {
  using namespace abi::sample;
  Strings flags;
  if (!attr.samples(kTime) && (fields & kTime) != 0) flags.emplace_back("-T");
  if (!attr.samples(kCpu) && (fields & kCpu) != 0) flags.emplace_back("--sample-cpu");
  if (!attr.samples(kId | kIdentifier) && (fields & kIdentifier) != 0)
    flags.emplace_back("--sample-identifier");
  return join(flags, " ");
}

/// Whether the records are the kernel's own, copied as they came.
inline bool is_verbatim(const Run& run) {
  return run.is_of_a_case() || run.recorded.by_perf_record;
}

/// Whether records can be missing with no LOST record to say so.
inline bool has_gaps(const Model& model) {
  const Run& run = model.run();
  const auto is_overwritten = [](const Event& event) {
    return event.attr.has(abi::flag::kWriteBackward);
  };
  const auto drops = [](const Step& step) { return step.in_force.drops_records(); };
  return !run.recorded.narrowed_by.empty() || !run.recorded.rewritten_by.empty() ||
         run.overwrites || std::ranges::any_of(run.events, is_overwritten) ||
         std::ranges::any_of(model.steps(), drops);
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
