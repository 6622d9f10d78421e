#pragma once

#include "cli/command.h"
#include "report/report.h"

namespace pmucheck {

/// Where a command's report goes: the table, and a flag for each format.
class Outputs {
 public:
  std::vector<Option> options();
  /// The flags of these formats alone, for a command whose subject is no report.
  std::vector<Option> options_of(const Strings& formats);
  /// The flag --journal, for the commands that have it.
  Option journal_option();
  [[nodiscard]] const std::string& journal_path() const { return paths_.at("journal"); }

  /// Prints text for people, unless standard output holds a format or --quiet is given.
  void print(const std::string& text) const;
  /// Prints all of a report for people.
  void show(const Report& report) const;
  /// Ends a run whose rows have been printed: prints the verdict, writes the formats and gives the
  /// exit status. If a signal stopped the run, the process dies of that signal instead.
  [[nodiscard]] int end_run(const Report& report, ExitCodes codes) const;
  /// From now on, standard output is left to a user's program.
  void print_to_stderr() { on_stderr_ = true; }
  [[nodiscard]] bool takes_stdout() const;
  [[nodiscard]] bool is_terminal() const;
  [[nodiscard]] bool colour() const;

  /// Writes every format that can be written, then throws HarnessError for those that could not.
  void write(const Report& report) const;
  /// Writes `subject` in one format, if the flag of that format was given.
  template <typename Subject>
  void write(const char* format, std::string (*render)(const Subject&),
             const Subject& subject) const {
    if (!paths_.at(format).empty()) write_whole_file(paths_.at(format), render(subject));
  }
  /// The JSON file, if there is one that can be written more than once; else empty.
  [[nodiscard]] Path checkpoint_file() const;

 private:
  void print_even_if_quiet(const std::string& text) const;

  std::map<std::string, std::string> paths_;  // by the name of their flag
  bool quiet_ = false;
  bool on_stderr_ = false;
};

}  // namespace pmucheck
