#include "cli/command.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "base/json.h"
#include "report/report.h"

namespace pmucheck {
namespace {

int printing_error = 0;

}  // namespace

// One line a command: the function, in the command's own file, that describes it.
// clang-format off
#define PMUCHECK_COMMANDS(X) \
  X(run_command) \
  X(check_command) \
  X(diagnose_command) \
  X(probe_command) \
  X(list_command) \
  X(explain_command) \
  X(explore_command) \
  X(reproduce_command) \
  X(audit_command) \
  X(calibrate_command) \
  X(compare_command) \
  X(history_command) \
  X(report_command) \
  X(manual_command) \
  X(completion_command) \
  X(workload_command)
// clang-format on

#define PMUCHECK_DECLARE(name) Command name();
#define PMUCHECK_CALL(name) name(),

PMUCHECK_COMMANDS(PMUCHECK_DECLARE)

std::vector<Command> all_commands() {
  std::vector<Command> commands = {PMUCHECK_COMMANDS(PMUCHECK_CALL)};
  for (const Command& command : commands) {
    for (const Option& option : command.options) {
      const bool takes_path =
          contains({"FILE", "DIR", "REPORT"}, split(option.value_name, '|').back());
      if (takes_path && option.name.starts_with('-') && path_role(option.name).empty())
        throw std::logic_error(option.name +
                               " takes a path, and has no row in harness/interface.json");
    }
  }
  return commands;
}

Strings words_after_dashes(const Strings& line) {
  const auto dashes = std::ranges::find(line, "--");
  return {dashes == line.end() ? dashes : dashes + 1, line.end()};
}

void print_text(const std::string& text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) printing_error = errno;
}

void require_printed() {
  errno = printing_error;
  if (errno != 0) throw_errno("write to standard output");
}

uint64_t count_option(const std::string& flag, const std::string& text, uint64_t least,
                      uint64_t most) {
  const auto count = parse_count(text);
  if (!count || *count < least || *count > most) {
    throw InputError(fmt::format("{} is '{}'; give a whole number from {} to {}", flag, text,
                                 grouped(least), grouped(most)));
  }
  return *count;
}

Strings for_the_reader(Strings words) {
  const char* text = std::getenv("PMUCHECK_READER");
  if (text == nullptr) return words;
  return reading_json("$PMUCHECK_READER", "value", [&] {
    const Json reader = parse_json(text);
    for (const auto& [here, home] : reader.at("paths").get<std::map<std::string, std::string>>()) {
      for (std::string& word : words) {
        if (word == here || word.starts_with(here + "/")) word.replace(0, here.size(), home);
      }
    }
    const Strings program = reader.at(words.at(1) == "run" ? "run" : "program");
    return concatenated(program, Strings(words.begin() + 1, words.end()));
  });
}

}  // namespace pmucheck
