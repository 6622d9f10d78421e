#include "oracle/examine/check.h"

#include <algorithm>

namespace pmucheck {

void Finding::add_shapes_of(const Finding& other) {
  for (const Violation& violation : other.violations) {
    if (std::ranges::count(violations, violation.shape, &Violation::shape) == 0)
      violations.push_back(violation);
  }
}

Finding holds(std::string reason, const JsonValue& metrics) {
  return {.outcome = Outcome::kHolds, .reason = std::move(reason), .metrics = metrics};
}

Finding violated(Violations violations, const JsonValue& metrics) {
  const Violation first = violations.at(0);
  return {.outcome = Outcome::kViolated,
          .reason = first.reason,
          .shape = first.shape,
          .violations = std::move(violations),
          .metrics = metrics};
}

Finding violated(std::string shape, std::string reason, const JsonValue& metrics) {
  return violated({{std::move(shape), std::move(reason)}}, metrics);
}

Finding undecided(std::string reason, std::string remedy, const JsonValue& metrics) {
  return {.reason = std::move(reason), .remedy = std::move(remedy), .metrics = metrics};
}

Finding heaviest_of(const std::vector<Finding>& findings) {
  Finding heaviest = *std::ranges::max_element(findings, {}, &Finding::outcome);
  for (const Finding& finding : findings) heaviest.add_shapes_of(finding);
  return heaviest;
}

}  // namespace pmucheck
