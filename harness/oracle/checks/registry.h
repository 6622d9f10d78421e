#pragma once

#include <string>
#include <vector>

#include "oracle/examine/check.h"

namespace pmucheck {

const std::vector<CheckType>& all_checks();
Strings check_names();
Gauges all_gauges();
/// Null if there is none of that name.
const CheckType* find_check(const std::string& name);

/// Throws InputError, with the reason, if `check` could only misjudge the first event of `run`.
void require_fit(const CheckType& check, const Run& run);

}  // namespace pmucheck
