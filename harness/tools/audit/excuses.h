#pragma once

#include <functional>
#include <vector>

#include "scenario/trace.h"

namespace pmucheck {

/// Something that the ledger allows for, which the audit puts in front of each gross fault.
struct Excuse {
  const char* name;
  /// Changes a synthetic run from which a fault has taken `missing` of its `samples`.
  std::function<void(Capture& capture, uint64_t samples, uint64_t missing)> put_into;
};

const std::vector<Excuse>& all_excuses();

}  // namespace pmucheck
