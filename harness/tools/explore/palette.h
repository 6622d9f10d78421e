#pragma once

#include <map>
#include <string>
#include <vector>

#include "live/runner/plan.h"

namespace pmucheck {

/// An event, and the work that causes it.
struct Ingredient {
  std::string event;
  std::string modifiers;
  Kind kind;
  Workload workload;
  std::string size;  // the parameter of the workload that says how much
  std::vector<uint64_t> sizes;
  std::vector<uint64_t> periods;  // 0 only counts
};

/// What scenarios can be made of on one machine.
class Palette {
 public:
  /// Opens each event once. Throws Unavailable if none of them opens.
  Palette(const Host& host, std::vector<uint32_t> cpus);

  [[nodiscard]] const std::vector<Ingredient>& ingredients() const { return ingredients_; }
  /// Each event that is left out, with the reason.
  [[nodiscard]] const Strings& absent() const { return absent_; }

  /// The draft as a case of that check. Nothing if it is invalid or a hazard, if the check cannot
  /// judge it, or if the check needs samples and no workload causes the event.
  [[nodiscard]] std::optional<Planned> planned(Draft draft, const CheckType& check) const;

 private:
  const Event& encoded(const EventText& text) const;

  const Host& host_;
  std::vector<uint32_t> cpus_;
  std::vector<Ingredient> ingredients_;
  Strings absent_;
  mutable std::map<std::string, Event> encodings_;
};

}  // namespace pmucheck
