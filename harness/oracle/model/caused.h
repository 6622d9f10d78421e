#pragma once

#include <vector>

#include "oracle/model/model.h"

namespace pmucheck {

/// What the workload's own tasks gave one event to count in one step, by their known work.
struct Caused {
  std::vector<uint32_t> tasks;  // that did the work, and that the event reaches
  uint64_t by_each = 0;
  uint64_t unseen = 0;  // of the same kind, in tasks or modes that the event does not reach
  bool exact = false;   // no other event of the kind was caused, but for what any code causes
  bool silent = false;  // nothing at all may be counted, in any task

  [[nodiscard]] uint64_t total() const { return by_each * tasks.size(); }
};

Caused caused_in(const Model& model, const Step& step);

}  // namespace pmucheck
