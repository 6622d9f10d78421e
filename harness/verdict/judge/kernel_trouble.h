#pragma once

#include <optional>
#include <string>

#include "base/text.h"

namespace pmucheck {

/// The first line of a warning or an oops in perf's code, if the log holds one.
std::optional<std::string> trouble_in_perf(const Strings& log);

}  // namespace pmucheck
