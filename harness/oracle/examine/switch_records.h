#pragma once

#include "oracle/examine/check.h"

namespace pmucheck {

/// CheckType::lacks for checks that follow one task's switches, which come in order in one ring.
inline std::string lacks_switches_of_one_task(const Model& model) {
  return unless(model.attr().has(abi::flag::kContextSwitch) && model.attr().sample_period > 0 &&
                    !model.follows_children() && model.runs(&WorkloadType::sleeps),
                "'switches' and a 'period' on one task, over the workload sleep");
}

}  // namespace pmucheck
