#pragma once

#include "report/report.h"

namespace pmucheck {

enum class ExitCodes : uint8_t { kDefault, kBisect };

int exit_status(const Report& report, ExitCodes codes);
int bad_usage_status(ExitCodes codes);
/// For when the harness could not do its job at all.
int error_status(ExitCodes codes);

}  // namespace pmucheck
