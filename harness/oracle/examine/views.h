// What several checks share.

#pragma once

#include "oracle/examine/check.h"
#include "oracle/ledger/causes.h"

namespace pmucheck {

/// To end a reason with: what the kernel claims, and the ledger does not believe.
inline std::string disbelieved_claims(const Subject& subject) {
  const Losses losses = losses_in(subject);
  const uint64_t throttles = subject.records().throttles - subject.records().idle_throttles;
  const uint64_t early = throttles - throttles_in(subject).count;
  std::string text;
  if (losses.claimed > losses.credited)
    text += fmt::format("; the kernel counts {} as lost, though the ring had room",
                        grouped(losses.claimed - losses.credited));
  if (early > 0)
    text +=
        fmt::format("; {} came before the tick's budget was used up", counted(early, "throttle"));
  return text;
}

/// Before commit afe5960dc208 the first event of each instance of a tracepoint gave three samples.
inline Strings signs_of_excess(const Subject& subject, const Step* step,
                               const Settlement& settled) {
  const uint64_t instances = tasks_with_instances(subject, step) * subject.event().ids.size();
  return sign_if(settled.beyond <= 2 * instances, "first-overflow-thrice");
}

/// The signs of too many signals, and of too few.
inline Strings signs_of_signals(const Subject& subject, const Settlement& settled) {
  if (settled.is_short)
    return sign_if(settled.beyond <= subject.model.schedule_ins(), "lost-at-switches");
  const uint64_t of_children = subject.records().of_children + losses_in(subject).credited;
  return sign_if(settled.beyond <= of_children, "twice-for-a-child");
}

/// CheckType::lacks for checks that follow one task's switches, which come in order in one ring.
inline std::string lacks_switches_of_one_task(const Model& model) {
  return unless(model.attr().has(abi::flag::kContextSwitch) && model.attr().sample_period > 0 &&
                    !model.follows_children() && model.runs(&WorkloadType::sleeps),
                "'switches' and a 'period' on one task, over the workload sleep");
}

}  // namespace pmucheck
