#pragma once

#include "abi/perftext/stat.h"

namespace pmucheck {

/// The count of each event of the recording `file` that samples at a fixed period, by its index.
/// Throws InputError if there are such events and none has a count.
std::map<size_t, StatCount> match_counts(const std::vector<StatCount>& counts,
                                         const std::vector<Event>& events, const std::string& file,
                                         Strings& warnings);

}  // namespace pmucheck
