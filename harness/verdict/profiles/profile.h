#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "oracle/examine/check.h"
#include "report/report.h"
#include "verdict/profiles/known_issue.h"

namespace pmucheck {

/// Limits for one check, on the events that `when` selects.
struct Rule {
  std::string check;
  Conditions when;
  std::map<std::string, Limit> set;
  std::string skip;  // why the check is not sound on these events, and the rule's place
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
