#pragma once

#include "cli/command.h"
#include "live/runner/runner.h"

namespace pmucheck {

/// The arguments of every command that picks cases.
struct Selection {
  Strings globs;
  Strings paths;
  Strings excluded;

  std::vector<Option> options() {
    return {{"glob", "GLOB", "Ids of cases, with * and ?", &globs},
            {"--cases", "DIR", "A folder or file of cases to add to the built-in ones", &paths},
            {"--exclude", "GLOB", "Leave out these cases; may be repeated", &excluded}};
  }
  [[nodiscard]] std::vector<Planned> plan(const Host& host, bool with_long) const {
    const auto among = [&](const Strings& loaded) {
      std::vector<Planned> plan = select_cases(
          plan_cases(load_cases(paths, loaded), host, allowed_cpus()), globs, with_long);
      std::erase_if(plan, [&](const Planned& each) { return selects_any(excluded, each.of.id); });
      if (plan.empty()) throw InputError("--exclude leaves no case; narrow it");
      return plan;
    };
    try {
      return among(globs);
    } catch (const InputError&) {
      return among({});  // with all cases loaded, the error can suggest any id
    }
  }
};

/// Warnings of what a user wrote that applies to no case at all: a known issue, or an --exclude.
Strings idle_entries(const Judge& judge, const Selection& selection, const Host& host);

}  // namespace pmucheck
