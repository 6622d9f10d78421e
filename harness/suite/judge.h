#pragma once

#include <string>
#include <vector>

#include "checks/check.h"
#include "report/report.h"
#include "suite/profile.h"

namespace pmucheck {

/// Turns findings into results: the one place where a status is decided.
struct Judge {
  Machine machine;
  Profile profile;
  std::vector<KnownIssue> known_issues;  // beside those of the profile
  bool strict = false;
  Strings required;   // globs of ids that may not skip
  std::string today;  // YYYY-MM-DD, against which known issues expire

  /// One violated trial violates the case. `limits` are those that the findings were reached with.
  [[nodiscard]] Result verdict(const std::string& id, const CheckType& check,
                               const std::vector<Finding>& trials, const Limits& limits) const;
  [[nodiscard]] Result skip(const std::string& id, const std::string& check,
                            const std::string& reason, const std::string& remedy) const;
};

/// Fails a result whose kernel log holds a warning or an oops in perf's code.
void judge_kernel_log(Result& result);

/// The name, PMU and attr of each event, for a result.
Json events_json(const std::vector<Event>& events);
void to_json(Json& out, const Attr& value);
void from_json(const Json& in, Attr& value);

}  // namespace pmucheck
