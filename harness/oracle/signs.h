#pragma once

#include "base/text.h"

namespace pmucheck {

/// What only one known fault does, among all that have its shape. docs/reference/profiles.md has
/// the meaning of each.
inline const Strings& sign_names() {
  static const Strings names = {"another-events-values",
                                "counted-again",
                                "counted-without-running",
                                "counts-all-work",
                                "first-overflow-thrice",
                                "fork-invalid",
                                "leader-ahead",
                                "lost-at-switches",
                                "never-for-rdnorm",
                                "none-written",
                                "nothing-counted",
                                "old-period-once",
                                "one-more-a-tick",
                                "period-of-one",
                                "rounded-to-page",
                                "size-wraps",
                                "small-step",
                                "stopped-at-limit",
                                "twice-for-a-child",
                                "zero-beside-a-child"};
  return names;
}

}  // namespace pmucheck
