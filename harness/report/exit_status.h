#pragma once

#include "report/report.h"

namespace pmucheck {

enum class ExitCodes : uint8_t { kDefault, kBisect };

/// How a command ended. kError is for when the harness could not do its job.
enum class Exit : uint8_t { kHeld, kFailed, kError, kBadUsage, kNothingJudged };

Exit exit_of(const Report& report, ExitCodes codes);
/// The number that harness/interface.json gives for `exit`.
int exit_status(Exit exit, ExitCodes codes = ExitCodes::kDefault);
/// What that file says a flag does with its path, such as "reads"; empty if the flag takes none.
std::string path_role(const std::string& flag);
/// Whether the operands of a command name files that it reads.
bool has_path_operands(const std::string& command);

}  // namespace pmucheck
