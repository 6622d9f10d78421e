#include "oracle/examine/mismatches.h"

namespace pmucheck {

Violations Mismatches::examples() const {
  Violations violations;
  for (const std::string& shape : order_) {
    const Tally& tally = tallies_.at(shape);
    violations.push_back(
        {shape, tally.example + (tally.count > 1 ? fmt::format(" (and {} more like it)",
                                                               grouped(tally.count - 1))
                                                 : "")});
  }
  return violations;
}

Violations Mismatches::beyond(uint64_t allowed, uint64_t all, const char* things) const {
  std::multimap<uint64_t, const std::string*, std::greater<>> by_count;
  for (const auto& [shape, tally] : tallies_) by_count.emplace(tally.count, &shape);
  Violations violations;
  uint64_t left = total_;
  for (const auto& [count, shape] : by_count) {
    if (left <= allowed) break;
    left -= count;
    violations.push_back(
        {*shape,
         fmt::format("{} of {} {} are wrong, where {} may be; the first: {}", grouped(total_),
                     grouped(all), things, allowed == 0 ? "none" : grouped(allowed),
                     tallies_.at(*shape).example)});
  }
  return violations;
}

}  // namespace pmucheck
