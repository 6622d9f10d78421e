#pragma once

#include "cli/selection.h"
#include "verdict/judge/judge.h"

namespace pmucheck {

/// Warnings of what a user wrote that applies to no case at all: a known issue, or an --exclude.
Strings idle_entries(const Judge& judge, const Selection& selection, const Host& host);

}  // namespace pmucheck
