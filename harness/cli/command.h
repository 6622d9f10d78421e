#pragma once

#include <functional>
#include <variant>

#include "base/text.h"

namespace pmucheck {

/// A flag, or an argument if its name has no dashes. Declared as data, so that only one file
/// includes the parser.
struct Option {
  std::string name;
  std::string value_name;  // FILE, DIR, N, ...; empty for a switch
  std::string about;
  std::variant<bool*, std::string*, Strings*> target;
  bool required = false;
};

struct Command {
  std::string name;
  std::string about;
  std::vector<Option> options;
  /// Takes the whole command line and gives the exit status. It owns what the options point to.
  std::function<int(const Strings& command_line)> run;
  bool takes_a_command = false;  // after --, whose words are not parsed
};

std::vector<Command> all_commands();

/// The words of `line` that follow its first --.
Strings words_after_dashes(const Strings& line);

/// Writes to standard output. A failure is thrown later, by require_printed(), so that a run still
/// writes its files. EPIPE, as from `| head`, is no failure.
void print_text(const std::string& text);
void require_printed();

/// The value of a flag as a whole number within bounds. Throws InputError.
uint64_t count_option(const std::string& flag, const std::string& text, uint64_t least,
                      uint64_t most);

/// Runs between the parsing of a command line and its command. Throws InputError if an output
/// cannot be written, would replace an input, or is the same file as another output.
/// harness/interface.json says which options name inputs and which name outputs.
void guard_files(const Command& command, const Strings& line);

/// A command of ours, as it works where the report is read. The lab runs pmucheck on another
/// machine or in another folder, and says in $PMUCHECK_READER how to get there, and what the files
/// that it took along are called at home.
Strings for_the_reader(Strings words);

}  // namespace pmucheck
