#pragma once

#include <string>
#include <string_view>

#include "abi/records/attr.h"

namespace pmucheck::perfdata {

/// An event's name as perf prints it, taken apart: cpu_atom/cycles/u and cpu-cycles:u both have
/// the base "cycles" and the modifiers "u".
struct EventName {
  std::string pmu;
  std::string base;  // in lower case, with perf's aliases resolved
  std::string modifiers;
};
EventName split_event_name(std::string_view name);

/// perf's name for a generic hardware or software event; empty for any other.
std::string generic_name(const Attr& attr);
/// A name for an event that its recording does not name.
std::string name_from_attr(const Attr& attr);

}  // namespace pmucheck::perfdata
