#pragma once

#include "abi/records/attr.h"
#include "abi/records/record.h"

namespace pmucheck {

/// State for each instance of an event: its id, and the thread if the event is inherited.
/// An instance writes to one ring, so its records come in order.
template <typename State>
class Instances {
 public:
  using Key = std::pair<uint64_t, uint32_t>;

  /// CPU-wide events are never inherited, though perf sets the flag on them too.
  Instances(const Attr& attr, bool system_wide)
      : by_thread_(attr.has(abi::flag::kInherit) && !system_wide) {}

  State& of(const Origin& origin) {
    const Key key{origin.id, by_thread_ ? origin.tid : 0};
    if (last_ == nullptr || key != last_key_) {
      last_ = &states_[key];
      last_key_ = key;
    }
    return *last_;
  }
  [[nodiscard]] size_t size() const { return states_.size(); }
  std::map<Key, State>& all() { return states_; }

 private:
  bool by_thread_;
  std::map<Key, State> states_;
  Key last_key_;
  State* last_ = nullptr;
};

}  // namespace pmucheck
