// Programs that open the events which a PMU lists in sysfs.

#include "abi/events/event_syntax.h"
#include "live/tries/own_event.h"
#include "oracle/numbers.h"

namespace pmucheck {
namespace {

Attr listed_event(const Attempt& attempt, const std::string& name) {
  return encode_event(parse_events(fmt::format("{}/{}/u", attempt.pmu, name))[0], attempt.host)
      .attr;
}

bool lists_event(const Attempt& attempt, const std::string& name) {
  return contains(list_folder(attempt.host.pmu_folder(attempt.pmu) / "events"), name);
}

/// For each generic hardware event, the name under which its PMU lists it in sysfs, or none.
Strings listed_generic_events(const Attempt& attempt) {
  // x86's names, and then Arm's.
  const std::vector<Strings> names = {{"cpu-cycles", "cpu_cycles"},
                                      {"instructions", "inst_retired"},
                                      {"cache-references", "l1d_cache"},
                                      {"cache-misses", "l1d_cache_refill"},
                                      {"branch-instructions", "br_retired", "pc_write_retired"},
                                      {"branch-misses", "br_mis_pred", "br_mis_pred_retired"},
                                      {"bus-cycles", "bus_cycles"},
                                      {"stalled-cycles-frontend", "stall_frontend"},
                                      {"stalled-cycles-backend", "stall_backend"}};
  const Strings files = list_folder(attempt.host.pmu_folder(attempt.pmu) / "events");
  Strings listed;
  for (const Strings& each : names) {
    const auto found = std::ranges::find_first_of(each, files);
    listed.push_back(found == each.end() ? "" : *found);
  }
  return listed;
}

Ending open_listed(const Attempt& attempt) {
  const Strings listed = listed_generic_events(attempt);
  for (size_t config = 0; config < listed.size(); ++config) {
    const std::string& name = listed[config];
    if (name.empty()) continue;
    // Arm's driver has taken these two for its generic events only in some releases.
    const bool is_generic = !contains({"br_mis_pred_retired", "br_retired"}, name);
    for (const Attr& attr : {listed_event(attempt, name), attempt.plain(is_generic ? config : 0)}) {
      if (!try_open(attr, attempt.target))
        return Ending::wrong(fmt::format(
            "sysfs lists {}/{}/, and the kernel refuses it as type {}, config {:#x}: {}",
            attempt.pmu, name, attr.type, attr.config, errno_text(errno)));
    }
  }
  return {};
}

/// Ends as the first of them does that is not refused with ENOENT.
Ending open_unlisted(const Attempt& attempt) {
  const Strings listed = listed_generic_events(attempt);
  if (attempt.attr.type != abi::type::kHardware || listed[0].empty()) return Ending::untried();
  for (size_t config = 0; config < listed.size(); ++config) {
    Attr attr = attempt.attr;
    attr.config = (attr.config >> 32 << 32) | config;
    if (!listed[config].empty()) continue;
    if (try_open(attr, attempt.target))
      return Ending::wrong(
          fmt::format("the generic hardware event {} opens, though {} does not list it in sysfs",
                      config, attempt.pmu));
    if (errno != ENOENT) return Ending::of(false);
  }
  return {ENOENT};
}

/// Intel's top-down metrics are shares of the slots of their leader.
Ending open_metrics(const Attempt& attempt) {
  if (!lists_event(attempt, "slots") || !lists_event(attempt, "topdown-retiring"))
    return Ending::untried();
  std::ignore = attempt.settle_on_a_cpu();
  const OwnEvent slots(listed_event(attempt, "slots"));
  const OwnEvent metric(listed_event(attempt, "topdown-retiring"), {}, slots.fd());
  if (!slots || !metric) return Ending::of(false);
  work_here({"loop", {{"count", 4'000'000}}});
  slots.disable();
  if (slots.reading().running == 0) return Ending::untried();
  return Ending::found(whole(100 * share(metric.reading().value, slots.reading().value)),
                       "topdown-retiring, which sysfs lists, in percent of the slots");
}

}  // namespace

TriedPrograms programs_on_sysfs() {
  return {{"open-listed", open_listed},
          {"open-unlisted", open_unlisted},
          {"open-metrics", open_metrics}};
}

}  // namespace pmucheck
