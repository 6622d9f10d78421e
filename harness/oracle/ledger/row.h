#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pmucheck {

/// In rising order of weight: the heaviest of several outcomes stands for them all.
enum class Outcome : uint8_t { kHolds, kUndecided, kViolated };

inline std::string outcome_name(Outcome outcome) {
  if (outcome == Outcome::kHolds) return "holds";
  return outcome == Outcome::kViolated ? "violated" : "undecided";
}

struct Range {
  static constexpr uint64_t kAny = UINT64_MAX;
  uint64_t least = 0;
  uint64_t most = kAny;

  [[nodiscard]] bool holds(uint64_t value) const { return value >= least && value <= most; }
  [[nodiscard]] std::string text() const;
  bool operator==(const Range&) const = default;
};

/// What the size of an allowance rests on. A gap is put down to allowances in this order.
enum class Basis : uint8_t {
  kExact,     // Those samples are known not to be due, so tolerances apply to the rest.
  kMeasured,  // Something independent of the sampling has measured the cause.
  kLimit,     // The profile or the ABI leaves this much open.
  kGuess,     // The cause may have been at work, and nothing has measured it.
};

/// The only way to excuse anything.
struct Allowance {
  static constexpr double kAnyShare = 1e9;

  const char* cause = "";  // as the report's metrics name it
  Basis basis = Basis::kLimit;
  uint64_t fewer = 0;  // the bound: how many may be missing
  uint64_t more = 0;   // and how many may be too many
  /// If it has to explain more than this share of what is due, it could hide a fault that matters.
  double most_share = basis == Basis::kGuess ? 0 : kAnyShare;
  std::string doubt{};  // why the row is not judged then
  const char* remedy = "";
  bool foreseen = false;       // That doubt follows from the PMU and the period, whatever happens.
  bool lacks_samples = false;  // More samples would remove that doubt.
  uint64_t used = 0;           // set by settle()
};

/// One stage of one event, in one step or in a whole run.
struct Row {
  Range due;
  uint64_t seen = 0;
  std::vector<Allowance> allowances{};

  /// What may be seen under all allowances but the guesses.
  [[nodiscard]] Range bounds() const;
  /// The least that is due, less what exact allowances take away.
  [[nodiscard]] uint64_t left() const;
};

struct Settlement {
  Outcome outcome = Outcome::kHolds;
  bool is_short = false;
  uint64_t beyond = 0;                  // what no allowance explains
  std::vector<Allowance> allowances{};  // the row's, each with the part of the gap that it explains
  Allowance doubtful{};                 // the one for which the row is undecided

  [[nodiscard]] uint64_t used_by(std::string_view cause) const;
  [[nodiscard]] bool is_violated() const { return outcome == Outcome::kViolated; }
};

/// The one place that decides. A row is violated if what was seen lies outside what is due and all
/// allowances. It is undecided if one of them has to explain enough to hide a fault. Else it holds.
Settlement settle(const Row& row);

}  // namespace pmucheck
