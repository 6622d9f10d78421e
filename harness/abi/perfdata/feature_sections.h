#pragma once

#include <cstdint>
#include <string_view>

#include "abi/perfdata/description.h"

namespace pmucheck::perfdata {

/// Whether read_feature() takes anything from this feature.
bool is_wanted_feature(uint64_t number);
/// Adds what a feature says to `description`, whose events are known. Throws Malformed.
void read_feature(uint64_t number, std::string_view bytes, Description& description);

}  // namespace pmucheck::perfdata
