#pragma once

#include "oracle/examine/views.h"

namespace pmucheck {

/// Holds the call chain of a landmark's sample against its callers. False if this kernel, as it
/// may, did not unwind the user's stack.
bool judge_landmark_chain(const Subject& subject, const Sample& sample, const Landmark& landmark,
                          Mismatches& found);

}  // namespace pmucheck
