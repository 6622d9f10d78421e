#pragma once

#include "base/text.h"

namespace pmucheck {

/// A command of ours, as it works where the report is read. The lab runs pmucheck on another
/// machine or in another folder, and says in $PMUCHECK_READER how to get there, and what the files
/// that it took along are called at home.
Strings for_the_reader(Strings words);

}  // namespace pmucheck
