// For the tests of checks: synthetic evidence, under the limits that ship.

#pragma once

#include "oracle/checks/registry.h"
#include "oracle/examine/examiner.h"
#include "oracle/examine/synthetic.h"
#include "verdict/profiles/profile.h"

namespace pmucheck {

inline Limits generic_limits(const CheckType& check, const Event& event) {
  static const Profile generic = load_profile("generic", {});
  return generic.limits_for(check, event, "");
}

/// What a check finds under the generic limits, but for those in `others` and `words`.
inline Finding found(const std::string& name, const std::vector<Capture>& trial,
                     const std::map<std::string, double>& others = {},
                     const std::map<std::string, std::string>& words = {}) {
  const CheckType& check = *find_check(name);
  Limits limits = generic_limits(check, trial[0].run.events[0]);
  for (const auto& [limit, number] : others) limits.set(limit, {number});
  for (const auto& [limit, word] : words) limits.set(limit, {0, word});
  return examine(check, limits, trial);
}

inline Finding found(const std::string& name, const Synthetic& made,
                     const std::map<std::string, double>& others = {},
                     const std::map<std::string, std::string>& words = {}) {
  return found(name, std::vector{made.capture()}, others, words);
}

/// A run with one of a check's own faults, at this many times its gross size.
inline std::vector<Capture> with_fault(const CheckType& check, const Fault& fault, Kind kind,
                                       double scale) {
  const Event event = synthetic_event(kind);
  return fault.plant({event, generic_limits(check, event), scale * fault.gross});
}

/// Synthetic evidence that has one shape and no other.
struct Example {
  std::string check;
  std::string shape;
  std::vector<Capture> trial;
  std::map<std::string, Limit> limits{};  // in place of the generic ones
};

/// The gross size of one of the check's own faults.
inline Example planted(const char* name, const char* shape, size_t fault, double scale = 1) {
  const CheckType& check = *find_check(name);
  const Fault& each = check.faults.at(fault);
  return {name, shape, with_fault(check, each, each.kinds[0], scale)};
}

/// The check's sound evidence, with its facts changed.
inline Example altered(const char* name, const char* shape,
                       const std::function<void(Run&)>& change) {
  Example example = planted(name, shape, 0, 0);
  change(example.trial[0].run);
  return example;
}

inline Example of(const char* check, const char* shape, const Synthetic& made) {
  return {check, shape, {made.capture()}};
}

/// Of the checks that go by known work.
std::vector<Example> known_work_examples();

/// Of the checks on what drivers do.
std::vector<Example> driver_examples();

std::vector<Example> perf_and_bpf_examples();

}  // namespace pmucheck
