#include "oracle/examine/views.h"

namespace pmucheck {

Mismatches::Alike& Mismatches::alike_to(const Symptom& symptom) {
  for (Alike& each : kinds_) {
    if (each.first.shape == symptom.shape && each.first.signs == symptom.signs) return each;
  }
  return kinds_.emplace_back(Alike{{symptom.shape, "", symptom.signs}});
}

void Mismatches::add(const Settlement& row, const Symptom& symptom, const std::string& reason) {
  if (row.is_violated()) add(symptom, [&] { return reason; });
  if (row.outcome == Outcome::kUndecided && !doubt_) doubt_ = undecided(row.doubtful, reason, {});
}

Violations Mismatches::examples() const {
  Violations violations;
  for (const auto& [first, count] : kinds_) {
    violations.push_back(first);
    if (count > 1)
      violations.back().reason += fmt::format(" (and {} more like it)", grouped(count - 1));
  }
  return violations;
}

std::optional<Finding> Mismatches::finding(const JsonValue& metrics) const {
  if (total_ > 0) return violated(examples(), metrics);
  std::optional<Finding> doubt = doubt_;
  if (doubt) doubt->metrics = metrics;
  return doubt;
}

Violations Mismatches::beyond(uint64_t allowed, uint64_t all, const char* things) const {
  std::multimap<uint64_t, const Violation*, std::greater<>> by_count;
  for (const Alike& each : kinds_) by_count.emplace(each.count, &each.first);
  Violations violations;
  uint64_t left = total_;
  for (const auto& [count, first] : by_count) {
    if (left <= allowed) break;
    left -= count;
    violations.emplace_back(*first).reason =
        fmt::format("{} of {} {} are wrong, where {} may be; the first: {}", grouped(total_),
                    grouped(all), things, allowed == 0 ? "none" : grouped(allowed), first->reason);
  }
  return violations;
}

}  // namespace pmucheck
