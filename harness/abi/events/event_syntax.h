#pragma once

#include "abi/records/attr.h"
#include "base/text.h"

namespace pmucheck {

/// One event as perf's -e spells it, before any name is looked up.
struct EventText {
  enum class Form : uint8_t {
    kName,        // cycles, INST_RETIRED:ANY_P, sched:sched_switch
    kRaw,         // r1a8
    kPmu,         // cpu/event=0x3c/, cpum_sf/SF_CYCLES_BASIC/
    kBreakpoint,  // mem:0x1000/8:w
  };
  Form form = Form::kName;
  std::string text;  // as written, without its modifiers
  std::string name;  // of the event, or of the PMU
  /// What stands between slashes; a bare term has no value. A breakpoint's parts are terms too.
  std::vector<std::pair<std::string, std::string>> terms;
  std::string modifiers;  // its own, then its group's
  size_t leader = 0;      // index of its group's first event

  [[nodiscard]] bool has(char modifier) const {
    return modifiers.find(modifier) != std::string::npos;
  }
  bool operator==(const EventText&) const = default;
};

/// Parses a list of events and {groups}. Throws InputError.
std::vector<EventText> parse_events(std::string_view text);
/// The list in a spelling that perf takes.
std::string events_text(const std::vector<EventText>& events);

/// The type and config that libpfm4 gives a name, if it knows the name on this machine.
std::optional<Attr> pfm_encode(const std::string& name);
Strings pfm_event_names();

}  // namespace pmucheck
