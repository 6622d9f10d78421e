#include "cli/command.h"

#include "base/error.h"

namespace pmucheck {

// One line a command: the function, in the command's own file, that describes it.
// clang-format off
#define PMUCHECK_COMMANDS(X) \
  X(compare_command) \
  X(report_command) \
  X(workload_command)
// clang-format on

#define PMUCHECK_DECLARE(name) Command name();
#define PMUCHECK_CALL(name) name(),

PMUCHECK_COMMANDS(PMUCHECK_DECLARE)

std::vector<Command> all_commands() { return {PMUCHECK_COMMANDS(PMUCHECK_CALL)}; }

uint64_t count_option(const std::string& flag, const std::string& text, uint64_t least,
                      uint64_t most) {
  const auto count = parse_count(text);
  if (!count || *count < least || *count > most) {
    throw InputError(fmt::format("{} is '{}'; give a whole number from {} to {}", flag, text,
                                 grouped(least), grouped(most)));
  }
  return *count;
}

}  // namespace pmucheck
