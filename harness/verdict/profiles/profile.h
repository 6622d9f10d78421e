#pragma once

#include "oracle/examine/check.h"
#include "report/report.h"
#include "verdict/profiles/matching.h"

namespace pmucheck {

/// The shape of a known issue that hangs or crashes the kernel, or makes it warn. Its case is not
/// run.
constexpr const char* kCrashShape = "crash";

/// One way in which an invariant is known to break.
struct KnownIssue {
  Strings checks;  // these three select what it covers; an empty one selects all
  Strings cases;   // globs
  Conditions when;
  Strings shown_by;  // globs of cases whose pass makes it stale, beside `cases`
  std::string shape;
  std::string sign;  // that the violation must have too
  std::string about;
  std::string source;
  bool is_perfs = false;  // The fault is in the perf tool, and the releases below are perf's.
  std::string since;      // the first release that has the fault
  Strings fixed_in;       // the first mainline release with the fix, then those of stable series
  MachineMatch match;
  std::string ticket;
  std::string expires;      // YYYY-MM-DD
  bool occasional = false;  // it shows only at times, so a pass does not make it stale
  std::string from;         // file and line

  [[nodiscard]] bool covers(const std::string& id, const std::string& check,
                            const Traits& traits) const;
  /// Whether a case that it covers has to show it.
  [[nodiscard]] bool is_expected_in(const std::string& id) const;
  /// Whether a kernel or a perf of this release should be free of the fault.
  [[nodiscard]] bool is_ruled_out_in(const std::string& release) const;
  [[nodiscard]] bool is_ruled_out_on(const Machine& machine) const {
    return is_ruled_out_in(is_perfs ? machine.perf : machine.kernel);
  }
};

/// The shapes that a saved list means by one. "mixed" stood for any two of a sweep's.
Strings shapes_meant_by(const std::string& shape);

std::vector<KnownIssue> parse_known_issues(const Node& list);
/// The list in `file`, or the built-in one if `file` is empty.
std::vector<KnownIssue> load_known_issues(const std::string& file);

/// Limits for one check, on the events that `when` selects.
struct Rule {
  std::string check;
  Conditions when;
  std::map<std::string, Limit> set;
  std::string skip;  // why the check is not sound on these events, and the rule's place
  bool is_about_the_machine =
      false;  // It is built in and has a `match`, so the audit passes over its skip.
};

/// The limits for one kind of machine, with all that it inherits. Later rules win.
struct Profile {
  ProfileNote note;
  std::vector<Rule> rules;
  std::vector<KnownIssue> known_issues;

  [[nodiscard]] Limits limits_for(const CheckType& check, const Event& event,
                                  const std::string& case_id) const;
  /// Why the check is not sound on this event here; empty if it is.
  [[nodiscard]] std::string skip_for(const CheckType& check, const Event& event,
                                     const std::string& case_id) const;
};

Strings built_in_profiles();
/// The profile of that name or in that file. If `given` is empty, the one that fits `machine` best.
Profile load_profile(const std::string& given, const Machine& machine);

/// A limit's value as people read it.
std::string limit_text(const LimitSpec& spec, const Limit& limit);

}  // namespace pmucheck
