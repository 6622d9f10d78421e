#pragma once

#include "oracle/examine/check.h"

namespace pmucheck {

const std::vector<CheckType>& all_checks();
Strings check_names();
Gauges all_gauges();
/// Null if there is none of that name.
const CheckType* find_check(const std::string& name);

/// Throws InputError, with the reason, if `check` could only misjudge the first event of `run`.
void require_fit(const CheckType& check, const Run& run);

/// What only one known fault does, among all that have its shape. docs/reference/profiles.md has
/// the meaning of each.
inline const Strings& sign_names() {
  static const Strings names = {"after-new-period",
                                "after-refresh",
                                "after-skid",
                                "another-events-values",
                                "before-enabling",
                                "before-neighbour",
                                "behind-when-throttled",
                                "callers-as-user",
                                "counted-again",
                                "counted-asleep",
                                "counted-without-running",
                                "counts-all-work",
                                "crashes-at-exit",
                                "needs-topdown",
                                "crossing-without-type",
                                "earlier-period",
                                "first-overflow-thrice",
                                "first-run-alone",
                                "fork-invalid",
                                "given-to-others",
                                "last-run-alone",
                                "leader-ahead",
                                "limit-passed",
                                "lost-at-switches",
                                "most-precise-instructions",
                                "never-for-rdnorm",
                                "no-cpu-time",
                                "none-written",
                                "nothing-counted",
                                "off-by-48-bits",
                                "old-period-once",
                                "one-more-a-tick",
                                "one-period-behind",
                                "other-filter-beside",
                                "period-of-one",
                                "refuses-compressed-header",
                                "report-crashes",
                                "return-to-user",
                                "rounded-to-page",
                                "signal-when-dropped",
                                "size-wraps",
                                "small-step",
                                "stack-empty",
                                "stack-repeats",
                                "stopped-at-limit",
                                "throttled-beside-neighbour",
                                "throttled-with-sibling",
                                "twice-for-a-child",
                                "under-48-bits",
                                "user-registers-alone",
                                "zero-beside-a-child"};
  return names;
}

}  // namespace pmucheck
