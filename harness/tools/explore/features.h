#pragma once

#include <map>
#include <set>
#include <string>

#include "base/json_value.h"
#include "scenario/draft.h"

namespace pmucheck {

/// Its events, scope, bits and operations, as in "step=reset".
std::set<std::string> features_of(const Draft& draft);

/// Which features have been in one scenario together.
class FeaturePairs {
 public:
  void add(const Draft& draft);

  [[nodiscard]] uint64_t features() const { return partners_.size(); }
  [[nodiscard]] uint64_t pairs() const;
  /// Each feature, with those after it in the alphabet that it has met.
  [[nodiscard]] JsonValue json() const;

 private:
  std::map<std::string, std::set<std::string>> partners_;
};

}  // namespace pmucheck
