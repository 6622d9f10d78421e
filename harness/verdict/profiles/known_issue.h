#pragma once

#include <string>
#include <vector>

#include "verdict/profiles/matching.h"
#include "verdict/profiles/traits.h"

namespace pmucheck {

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
  std::string since;  // the first release that has the fault
  Strings fixed_in;   // the first mainline release with the fix, then those of stable series
  MachineMatch match;
  std::string ticket;
  std::string expires;      // YYYY-MM-DD
  bool occasional = false;  // it shows only at times, so a pass does not make it stale
  std::string from;         // file and line

  [[nodiscard]] bool covers(const std::string& id, const std::string& check,
                            const Traits& traits) const;
  /// Whether a case that it covers has to show it.
  [[nodiscard]] bool is_expected_in(const std::string& id) const;
  /// Whether a kernel of this release should be free of the fault.
  [[nodiscard]] bool is_ruled_out_in(const std::string& release) const;
};

/// The shapes that a saved list means by one. "mixed" stood for any two of a sweep's.
Strings shapes_meant_by(const std::string& shape);

std::vector<KnownIssue> parse_known_issues(const Node& list);
/// The list in `file`, or the built-in one if `file` is empty.
std::vector<KnownIssue> load_known_issues(const std::string& file);

}  // namespace pmucheck
