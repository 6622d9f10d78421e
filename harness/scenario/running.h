#pragma once

#include "scenario/trace.h"

namespace pmucheck {

/// Whether the step after this workload stops a hardware event that is still running. What the
/// driver delivers then belongs to the workload, which is read only afterwards: a read would make
/// the driver catch up, and so hide what it forgets at the stop.
inline bool ends_with_a_stop(const Run& run, size_t mark) {
  const bool runs_on =
      run.self_monitoring || (run.system_wide && kind_of(run.events[0].attr) == Kind::kHardware);
  return runs_on && mark + 1 < run.marks.size() &&
         workload_of(run.marks[mark].operation) != nullptr &&
         stops_an_event(run.marks[mark + 1].operation);
}

inline Attr attr_of(const op::OpenNeighbour& neighbour, const Run& run) {
  Attr attr = run.events[0].attr;
  apply_settings(attr, neighbour.with);
  return attr;
}

/// The attr of each neighbour that the run opens.
inline std::vector<Attr> neighbours_in(const Run& run) {
  std::vector<Attr> attrs;
  for (const Mark& mark : run.marks) {
    if (const auto* neighbour = std::get_if<op::OpenNeighbour>(&mark.operation))
      attrs.push_back(attr_of(*neighbour, run));
  }
  return attrs;
}

}  // namespace pmucheck
