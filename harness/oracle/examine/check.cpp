#include "oracle/examine/check.h"

namespace pmucheck {

void Finding::add(const Violations& more) {
  for (const Violation& each : more) {
    const auto is_alike = [&](const Violation& other) {
      return std::tie(other.shape, other.signs, other.check, other.event) ==
             std::tie(each.shape, each.signs, each.check, each.event);
    };
    if (std::ranges::any_of(violations, is_alike)) continue;
    if (violations.empty()) {
      outcome = Outcome::kViolated;
      shape = each.shape;
      reason = each.reason;
      remedy.clear();
    }
    violations.push_back(each);
  }
}

void Finding::withdraw(std::string why, std::string how_to_judge) {
  outcome = Outcome::kUndecided;
  reason = std::move(why);
  remedy = std::move(how_to_judge);
  lacks_samples = false;
  shape.clear();
  violations.clear();
}

Finding holds(std::string reason, const JsonValue& metrics) {
  return {.outcome = Outcome::kHolds, .reason = std::move(reason), .metrics = metrics};
}

Finding violated(const Violations& violations, const JsonValue& metrics) {
  Finding finding{.metrics = metrics};
  finding.add(violations);
  return finding;
}

Finding violated(std::string shape, std::string reason, const JsonValue& metrics) {
  return violated({{std::move(shape), std::move(reason)}}, metrics);
}

Finding undecided(std::string reason, std::string remedy, const JsonValue& metrics) {
  return {.reason = std::move(reason), .remedy = std::move(remedy), .metrics = metrics};
}

Finding short_of_samples(std::string reason, std::string remedy, const JsonValue& metrics) {
  Finding finding = undecided(std::move(reason), std::move(remedy), metrics);
  finding.lacks_samples = true;
  return finding;
}

Finding undecided(const Allowance& doubtful, const std::string& reason, const JsonValue& metrics) {
  Finding finding = undecided(doubtful.doubt + ": " + reason, doubtful.remedy, metrics);
  finding.foreseen = doubtful.foreseen;
  finding.lacks_samples = doubtful.lacks_samples;
  return finding;
}

Finding heaviest_of(const std::vector<Finding>& findings) {
  Finding heaviest = *std::ranges::max_element(findings, {}, &Finding::outcome);
  for (const Finding& finding : findings) heaviest.add(finding.violations);
  return heaviest;
}

}  // namespace pmucheck
