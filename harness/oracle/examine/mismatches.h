#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "oracle/examine/check.h"

namespace pmucheck {

/// Records that broke a rule, by shape, with the first of each as an example.
class Mismatches {
 public:
  /// `describe` is called for the first of its shape only.
  template <typename Describe>
  void add(const std::string& shape, Describe describe) {
    Tally& tally = tallies_[shape];
    if (tally.count++ == 0) {
      tally.example = describe();
      order_.push_back(shape);
    }
    ++total_;
  }
  template <typename... Values>
  void unless(bool sound, const char* shape, fmt::format_string<const Values&...> text,
              const Values&... values) {
    if (!sound) add(shape, [&] { return fmt::format(text, values...); });
  }
  [[nodiscard]] uint64_t total() const { return total_; }

  /// The shapes, the commonest first, until no more than `allowed` records are left. `things` names
  /// what `all` counts.
  [[nodiscard]] Violations beyond(uint64_t allowed, uint64_t all, const char* things) const;

  /// Each shape with its first example alone, where any one is a fault.
  [[nodiscard]] Violations examples() const;

 private:
  struct Tally {
    uint64_t count = 0;
    std::string example;
  };
  std::map<std::string, Tally> tallies_;
  Strings order_;
  uint64_t total_ = 0;
};

inline Finding too_few(uint64_t count, const char* things, const JsonValue& metrics) {
  return undecided(fmt::format("{} {} are too few to judge", count, things),
                   "use a shorter period or a longer workload", metrics);
}

inline LimitSpec least_records() {
  return {"least_records",
          LimitSpec::Unit::kCount,
          "fewer records than this are not judged",
          {},
          false};
}
inline bool are_few(const Subject& subject, uint64_t records) {
  return real(records) < subject.limits["least_records"];
}

}  // namespace pmucheck
