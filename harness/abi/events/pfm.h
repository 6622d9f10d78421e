#pragma once

#include <optional>
#include <string>

#include "abi/records/attr.h"
#include "base/text.h"

namespace pmucheck {

/// The type and config that libpfm4 gives a name, if it knows the name on this machine.
std::optional<Attr> pfm_encode(const std::string& name);
Strings pfm_event_names();

}  // namespace pmucheck
