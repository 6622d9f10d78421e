// The program that takes a CPU offline.

#include "live/host/tuning.h"
#include "live/tries/own_event.h"

namespace pmucheck {
namespace {

/// Two events are opened while a CPU is offline, and each is to count there when it has returned.
Ending open_offline(const Attempt& attempt) {
  const std::vector<uint32_t> cpus = allowed_cpus();
  if (cpus.size() < 2) return Ending::untried();
  std::vector<OwnEvent> events;
  try {
    replug_cpu(attempt.host, cpus.back(), [&] {
      while (events.size() < 2) events.emplace_back(attempt.member());
    });
  } catch (const Unavailable&) {
    return Ending::untried();
  }
  confine_to(0, {cpus.back()});
  uint64_t least = UINT64_MAX;
  for (; !events.empty(); events.pop_back()) {
    if (!events.back()) return Ending::untried();
    const uint64_t before = events.back().reading().running;
    least = std::min<uint64_t>(least, percent_of_loop(events.back().fd()));
    // The event is of one kind of core, and this CPU may be of another.
    if (events.back().reading().running == before && attempt.host.machine().core_pmus().size() > 1)
      return Ending::untried();
  }
  return Ending::found(least, "the count over a loop on that CPU, in percent of its instructions,");
}

}  // namespace

TriedPrograms programs_on_offline_cpus() { return {{"open-offline", open_offline}}; }

}  // namespace pmucheck
