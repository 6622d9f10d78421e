#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "oracle/examine/check.h"

namespace pmucheck {

/// Records that broke a rule, by shape and sign, with the first of each as an example.
class Mismatches {
 public:
  struct Symptom {
    Symptom(const char* its_shape, Strings its_signs = {})
        : shape(its_shape), signs(std::move(its_signs)) {}
    const char* shape;
    Strings signs;
  };

  /// `describe` is called for the first of its kind only.
  template <typename Describe>
  void add(const Symptom& symptom, Describe describe) {
    Alike& alike = alike_to(symptom);
    if (alike.count++ == 0) alike.first.reason = describe();
    ++total_;
  }
  template <typename... Values>
  void unless(bool sound, const Symptom& symptom, fmt::format_string<const Values&...> text,
              const Values&... values) {
    if (!sound) add(symptom, [&] { return fmt::format(text, values...); });
  }
  /// Adds a row of the ledger if it is violated, and remembers the first that is undecided.
  void add(const Settlement& row, const Symptom& symptom, const std::string& reason);
  [[nodiscard]] uint64_t total() const { return total_; }

  /// The shapes, the commonest first, until no more than `allowed` records are left. `things` names
  /// what `all` counts.
  [[nodiscard]] Violations beyond(uint64_t allowed, uint64_t all, const char* things) const;
  /// Each shape with its first example alone, where any one is a fault.
  [[nodiscard]] Violations examples() const;
  /// Those examples, or else the row that is undecided. It gives nothing if all is well.
  [[nodiscard]] std::optional<Finding> finding(const JsonValue& metrics) const;

 private:
  struct Alike {
    Violation first;
    uint64_t count = 0;
  };
  Alike& alike_to(const Symptom& symptom);

  std::vector<Alike> kinds_;
  uint64_t total_ = 0;
  std::optional<Finding> doubt_;
};

inline Finding too_few(uint64_t count, const char* things, const JsonValue& metrics) {
  return undecided(fmt::format("{} {} are too few to judge", count, things),
                   "use a shorter period or a longer workload", metrics);
}

inline LimitSpec least_records() {
  return threshold("least_records", kCount, "fewer records than this are not judged");
}
inline bool are_few(const Subject& subject, uint64_t records) {
  return real(records) < subject.limits["least_records"];
}

}  // namespace pmucheck
