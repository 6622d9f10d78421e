#pragma once

#include <vector>

#include "cli/command.h"

namespace pmucheck {

/// Throws InputError if one of the flags, which name files to write, names one of the reports.
void require_inputs_kept(const Strings& reports, const std::vector<Option>& options);

}  // namespace pmucheck
