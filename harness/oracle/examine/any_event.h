#pragma once

#include "oracle/examine/check.h"

namespace pmucheck {

/// Adds to a check's finding what holds of any event of a case: the kernel takes its operations, it
/// samples, and it gets to run at all. A violation is withdrawn only if it says no more than that
/// samples are missing, and the whole event is known to have none.
void judge_any_event(const CheckType& type, const Subject& subject, Finding& finding);

/// The shapes that this adds, and `malformed`.
const Strings& common_shapes();
/// Whether a violation says no more than that records are missing.
bool is_of_absence(const Violation& violation);

}  // namespace pmucheck
