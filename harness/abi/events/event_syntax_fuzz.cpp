// Any text gives events or an InputError, and the spelling of those events parses to the same.

#include <algorithm>
#include <cstdlib>

#include "abi/events/event_syntax.h"
#include "base/error.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmucheck;
  std::vector<EventText> events;
  try {
    events = parse_events({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {
    return 0;
  }
  const auto same = [](const EventText& left, const EventText& right) {
    return left.form == right.form && left.name == right.name && left.terms == right.terms &&
           left.leader == right.leader &&
           std::ranges::is_permutation(left.modifiers, right.modifiers);
  };
  if (!std::ranges::equal(events, parse_events(events_text(events)), same)) std::abort();
  return 0;
}
