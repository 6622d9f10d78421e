#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/command.h"
#include "report/report.h"

namespace pmucheck {

/// Where a command's report goes: the table, and a flag for each format.
class Outputs {
 public:
  std::vector<Option> options();
  /// Throws InputError now for what could not be written later, or would overwrite one of `inputs`.
  void validate(const Strings& inputs = {}) const;
  /// Throws InputError for an output that holds a report, for a command that writes none.
  void require_reports_kept() const;

  /// For people. Dropped if standard output holds a format, or under --quiet.
  void print(const std::string& text) const;
  /// All of a report for people, or only what follows the rows that have been printed.
  void show(const Report& report) const;
  void show_end(const Report& report) const;
  /// From now on, standard output is left to a user's program.
  void print_to_stderr() { on_stderr_ = true; }
  [[nodiscard]] bool takes_stdout() const { return users_of_stdout() > 0; }
  /// Tells Outputs that standard output is taken by something else.
  void silence() { silenced_ = true; }
  [[nodiscard]] bool is_terminal() const;
  [[nodiscard]] bool colour() const;

  /// Writes every format that can be written, then throws HarnessError for those that could not.
  void write(const Report& report) const;
  /// The JSON file, if there is one that can be written more than once; else empty.
  [[nodiscard]] Path checkpoint_file() const;

 private:
  [[nodiscard]] size_t users_of_stdout() const;
  void print_even_if_quiet(const std::string& text) const;

  std::map<std::string, std::string> paths_;  // by format
  bool silenced_ = false;
  bool quiet_ = false;
  bool on_stderr_ = false;
};

}  // namespace pmucheck
