#include "oracle/ledger/row.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "oracle/numbers.h"

namespace pmucheck {

std::string Range::text() const {
  if (most == kAny) return "at least " + grouped(least);
  return least == most ? grouped(least) : fmt::format("{} to {}", grouped(least), grouped(most));
}

Range Row::bounds() const {
  Range range = due;
  for (const Allowance& each : allowances) {
    if (each.basis != Basis::kGuess)
      range = {above(range.least, each.fewer), plus(range.most, each.more)};
  }
  return range;
}

uint64_t Row::left() const {
  uint64_t left = due.least;
  for (const Allowance& each : allowances) {
    if (each.basis == Basis::kExact) left = above(left, each.fewer);
  }
  return left;
}

uint64_t Settlement::used_by(std::string_view cause) const {
  uint64_t used = 0;
  for (const Allowance& each : allowances) used += each.cause == cause ? each.used : 0;
  return used;
}

Settlement settle(const Row& row) {
  Settlement settled{.is_short = row.seen < row.due.least,
                     .beyond = above(row.due.least, row.seen) + above(row.seen, row.due.most)};
  uint64_t widest = 0;
  for (const Basis basis : {Basis::kExact, Basis::kMeasured, Basis::kLimit, Basis::kGuess}) {
    for (Allowance each : row.allowances) {
      if (each.basis != basis) continue;
      each.used = std::min(settled.beyond, settled.is_short ? each.fewer : each.more);
      settled.beyond -= each.used;
      // A limit is always in force, and any other cause only as far as the gap calls for it.
      const uint64_t width = basis == Basis::kLimit && row.due.least > 0 ? each.fewer : each.used;
      if (each.most_share < Allowance::kAnyShare && width > widest &&
          real(width) > each.most_share * real(row.left())) {
        widest = width;
        settled.doubtful = each;
      }
      settled.allowances.push_back(std::move(each));
    }
  }
  if (widest > 0) settled.outcome = Outcome::kUndecided;
  if (settled.beyond > 0) settled.outcome = Outcome::kViolated;
  return settled;
}

}  // namespace pmucheck
