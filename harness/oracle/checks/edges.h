// The branches that a workload takes between the functions that it names.

#pragma once

#include "scenario/workloads/work.h"

namespace pmucheck {

enum class Edge : uint8_t { kJump, kDirectCall, kIndirectCall, kReturn };

/// Nothing if the workload has no branch from the one function to the other.
inline std::optional<Edge> edge_between(const AddressRange& from, const AddressRange& to) {
  if (&from == &to) return Edge::kJump;
  if (to.caller == from.name) return to.indirect ? Edge::kIndirectCall : Edge::kDirectCall;
  return from.caller == to.name ? std::optional(Edge::kReturn) : std::nullopt;
}

}  // namespace pmucheck
