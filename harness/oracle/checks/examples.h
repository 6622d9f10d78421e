// For the tests of shapes: synthetic evidence that has one shape and no other.

#pragma once

#include "oracle/checks/testing.h"

namespace pmucheck {

struct Example {
  std::string check;
  std::string shape;
  std::vector<Capture> trial;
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

}  // namespace pmucheck
