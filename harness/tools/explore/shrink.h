#pragma once

#include <functional>

#include "scenario/draft.h"

namespace pmucheck {

/// Takes operations, events, bits and work from a draft for as long as `still_shows` holds of what
/// is left. It is asked of invalid drafts too.
Draft shrink(Draft draft, const std::function<bool(const Draft&)>& still_shows);

}  // namespace pmucheck
