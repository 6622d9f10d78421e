#pragma once

#include "scenario/scenario.h"

namespace pmucheck {

/// The scenario's outline, with what each workload will say of itself for certain. The model then
/// tells what is due without a run.
Run predicted_run(const Scenario& scenario);

}  // namespace pmucheck
