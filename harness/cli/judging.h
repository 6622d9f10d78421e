#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "report/exit_status.h"
#include "verdict/judge/judge.h"

namespace pmucheck {

/// The flags of every command that reaches verdicts.
struct Judging {
  std::string profile;
  std::string known_issues;
  Strings more_known_issues;
  bool strict = false;
  Strings required;
  std::string exit_codes_name;

  std::vector<Option> options();
  /// Loads the profile and the known issues. Throws InputError.
  [[nodiscard]] Judge judge_for(const Machine& machine, const Report& report) const;
  [[nodiscard]] std::vector<KnownIssue> added_issues() const;
  [[nodiscard]] ExitCodes exit_codes() const;
  /// Warns of each rule of a user's profile that no verdict of its check rested on.
  static void note_idle_rules(const Profile& profile, Report& report);
  /// These flags as they were given, to repeat a case with.
  [[nodiscard]] Strings repeated() const;
  /// The command that prints a case as C. `naming` are the words that name it.
  [[nodiscard]] std::string reproduce_line(const std::string& program, Strings naming) const;
};

}  // namespace pmucheck
