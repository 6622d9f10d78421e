#pragma once

#include "cli/command.h"
#include "files/recording/recording.h"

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
  /// Does as judge_for(), and names the machine and the profile in `report`.
  [[nodiscard]] Judge begin_report(const Machine& machine, Report& report) const;
  /// Throws InputError for a --require that selects none of `results`.
  void require_matches(const std::vector<Result>& results) const;
  [[nodiscard]] std::vector<KnownIssue> added_issues() const;
  [[nodiscard]] ExitCodes exit_codes() const;
  /// Warns of each rule of a user's profile that no verdict of its check rested on.
  static void note_idle_rules(const Profile& profile, Report& report);
  /// These flags as they were given, to repeat a case with.
  [[nodiscard]] Strings repeated() const;
  /// The command that prints a case as C. `naming` are the words that name it.
  [[nodiscard]] std::string reproduce_line(const std::string& program, Strings naming) const;
};

/// --fail-on, of the commands that judge recordings.
Option fail_on_option(Strings& values);

/// Judges a recording. A check that cannot judge an event gives no result with the event's id, so
/// this adds a failed one where --require asks for that id.
void judge_file(perfdata::Reader& reader, const RecordingFacts& facts, const Judge& judge,
                UniqueNames& ids, Report& report);

}  // namespace pmucheck
