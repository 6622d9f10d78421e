// Parses the command line, runs one command, and turns what it throws into an exit status.

#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <sstream>

#include "base/embedded.h"
#include "cli/command.h"
#include "live/executor/worker.h"
#include "report/report.h"

namespace pmucheck {
namespace {

void declare(CLI::App& parser, const Option& option) {
  CLI::Option* declared = nullptr;
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    declared = parser.add_flag(option.name, **flag, option.about);
  } else if (std::string* const* text = std::get_if<std::string*>(&option.target)) {
    declared = parser.add_option(option.name, **text, option.about);
    declared->check(
        [](const std::string& value) { return value.empty() ? "the value is empty" : ""; });
  } else {
    declared = parser.add_option(option.name, *std::get<Strings*>(option.target), option.about);
    if (option.name.starts_with('-')) declared->allow_extra_args(false);
  }
  declared->type_name(option.name.starts_with('-') ? option.value_name : "")
      ->required(option.required);
}

/// The parser's own message, unless a misspelt command or flag is the cause.
std::string usage_message(const CLI::ParseError& error, const std::vector<Command>& commands,
                          const Strings& line) {
  Strings names;
  for (const Command& command : commands) names.push_back(command.name);
  if (line.size() < 2) return "give a command: " + join(names, ", ");
  const auto command = std::ranges::find(commands, line[1], &Command::name);
  if (command == commands.end() && line[1].find_first_of(".*") != std::string::npos) {
    return fmt::format("give a command first, as in 'pmucheck run {0}' or 'pmucheck check {0}'",
                       line[1]);
  }
  if (command == commands.end()) {
    return fmt::format("'{}' is not a command{}", line[1], did_you_mean(line[1], names));
  }
  if (command->takes_a_command && !contains(line, "--") && contains(line, "record"))
    return fmt::format("put -- before the command, as in 'pmucheck {} -- perf record ...'",
                       line[1]);
  Strings flags = {"--help"};
  for (const Option& option : command->options) {
    if (option.name.starts_with('-')) flags.push_back(option.name);
  }
  for (const std::string& word : line) {
    if (word == "--") break;
    const std::string flag = split(word, '=')[0];
    if (flag.size() > 1 && flag.starts_with('-') && !contains(flags, flag)) {
      return fmt::format("'{}' has no flag {}{}", command->name, flag, did_you_mean(flag, flags));
    }
  }
  return fmt::format("{}; see 'pmucheck {} --help'", error.what(), command->name);
}

/// Finds --exit-codes without the parser, since it also decides the status of a usage error.
ExitCodes exit_codes_of(const Strings& line) {
  const Strings own(line.begin(), std::ranges::find(line, "--"));
  const std::string words = " " + lower(replace_all(join(own, " "), "=", " ")) + " ";
  return words.find(" --exit-codes bisect ") == std::string::npos ? ExitCodes::kDefault
                                                                  : ExitCodes::kBisect;
}

int parse_and_run(const Strings& line) {
  const std::vector<Command> commands = all_commands();
  CLI::App parser("Can the samples of this kernel, on this machine, be trusted?", "pmucheck");
  parser.set_version_flag("--version", std::string("pmucheck ") + version());
  parser.require_subcommand(1);
  auto end = line.end();
  for (const Command& command : commands) {
    if (command.takes_a_command && line.size() > 1 && line[1] == command.name)
      end = std::ranges::find(line, "--");
    CLI::App* subparser = parser.add_subcommand(command.name, command.about);
    for (const Option& option : command.options) declare(*subparser, option);
  }
  try {
    parser.parse(Strings(std::reverse_iterator(end), line.rend() - 1));
  } catch (const CLI::Success& success) {
    std::ostringstream text;
    const int status = parser.exit(success, text);
    print_text(text.str());
    return status;
  } catch (const CLI::ParseError& error) {
    throw InputError(usage_message(error, commands, line));
  }
  const std::string name = parser.get_subcommands()[0]->get_name();
  const Command& command = *std::ranges::find(commands, name, &Command::name);
  guard_files(command, line);
  return command.run(line);
}

int complain(const std::exception& error, int status) {
  static_cast<void>(std::fputs(("pmucheck: " + printable(error.what()) + "\n").c_str(), stderr));
  return status;
}

}  // namespace
}  // namespace pmucheck

int main(int argc, char** argv) {
  using namespace pmucheck;
  // With these signals ignored, write(2) fails with an errno that can be reported.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  // A standard descriptor that is closed would be given to the next file that is opened.
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) return exit_status(Exit::kError);
  }
  const Strings line(argv, argv + argc);
  try {
    if (argc > 1 && line[1] == Worker::kCommandWord) return Worker::serve_as_command(line);
    const int status = parse_and_run(line);
    require_printed();
    return status;
  } catch (const InputError& error) {
    return complain(error, exit_status(Exit::kBadUsage, exit_codes_of(line)));
  } catch (const Unavailable& obstacle) {
    return complain(HarnessError(fmt::format("{}; {}", obstacle.what(), obstacle.remedy())),
                    exit_status(Exit::kError, exit_codes_of(line)));
  } catch (const std::exception& error) {
    return complain(error, exit_status(Exit::kError, exit_codes_of(line)));
  }
}
