#pragma once

#include <map>
#include <set>

#include "base/text.h"

namespace pmucheck {

/// A limit as a check declares it. Its values are in the profiles.
struct LimitSpec {
  enum class Unit : uint8_t { kShare, kCount, kNanoseconds, kWord };
  std::string name;
  Unit unit;
  std::string about;
  Strings words{};           // the values of a kWord limit
  bool is_allowance = true;  // a larger number lets more through, and `calibrate` may set it
};

using enum LimitSpec::Unit;

/// A limit that excuses nothing, such as the one under which a run says too little.
inline LimitSpec threshold(const char* name, LimitSpec::Unit unit, const char* about) {
  return {name, unit, about, {}, false};
}

/// A limit as a profile sets it.
struct Limit {
  double number = 0;  // infinite for "none"
  std::string word;
  std::string basis;  // upstream, measured or provisional
  std::string why;
  std::string from;  // file and line
};

/// The limits for one check on one event. It remembers which of them a verdict rested on.
class Limits {
 public:
  void set(const std::string& name, Limit limit) { values_[name] = std::move(limit); }
  double operator[](const std::string& name) const { return use(name).number; }
  const std::string& word(const std::string& name) const { return use(name).word; }
  /// For a limit that only some checks have.
  double or_zero(const std::string& name) const {
    return values_.contains(name) ? (*this)[name] : 0;
  }

  const std::map<std::string, Limit>& all() const { return values_; }
  const std::set<std::string>& used() const { return used_; }

 private:
  const Limit& use(const std::string& name) const {
    used_.insert(name);
    return values_.at(name);
  }

  std::map<std::string, Limit> values_;
  mutable std::set<std::string> used_;
};

}  // namespace pmucheck
