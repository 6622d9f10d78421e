#include "live/executor/counters.h"
#include "live/executor/executor.h"
#include "live/executor/setting.h"
#include "tools/reproduce/printing.h"

namespace pmucheck {
namespace {

/// A program changes no sysctl, and names the one that it needs.
void print_needs(Printing& out) {
  const Needs& needs = out.original.planned.of.needs;
  const Draft& draft = out.original.draft();
  if (needs.max_sample_rate > 0) {
    out.add(
        "if (number_in(\"/proc/sys/kernel/perf_event_max_sample_rate\") > {0})\n"
        "\t\tskip(\"to provoke throttling: sysctl kernel.perf_event_max_sample_rate={0}\");",
        needs.max_sample_rate);
  }
  if (needs.whole_blocks && !needs.sysctls() && out.original.least_period > 0) {
    out.add(
        "if (number_in(\"/proc/sys/kernel/perf_event_max_sample_rate\") < {0})\n"
        "\t\tskip(\"to get whole blocks: sysctl kernel.perf_event_max_sample_rate={0}\");",
        rate_for_whole_blocks(out.original.tick));
  }
  if (needs.user_access) {
    out.add(
        "if (number_in(\"/proc/sys/kernel/perf_user_access\") == 0)\n"
        "\t\tskip(\"to let a task read the PMU: sysctl kernel.perf_user_access=1\");");
  }
  const Event& first = out.run().events[0];
  if (out.original.is_hybrid && kind_of(first.attr) == Kind::kHardware &&
      first.pmu.starts_with("cpu_"))
    out.add("keep_to_cpus_in({});", c_pmu_file(first.pmu, "cpus"));
  const bool names_cpus = draft.on_each_cpu || draft.has<op::Migrate>() ||
                          draft.has<op::Replug>() ||
                          std::ranges::any_of(draft.operations, [](const Operation& each) {
                            const auto* call = std::get_if<op::Try>(&each);
                            return call != nullptr && call->with.contains("last_cpu");
                          });
  if (draft.scope != Scope::kTask || names_cpus || needs.cpus > 1) {
    out.add("choose_cpus({}, {});", std::max<uint64_t>(needs.cpus, draft.has<op::Replug>() ? 2 : 1),
            draft.scope == Scope::kTask ? "CPU_SETSIZE" : "4");
    out.traits.insert("cpus");
  }
}

void print_attrs(Printing& out) {
  const Draft& draft = out.original.draft();
  const std::vector<Event>& events = out.run().events;
  for (size_t i = 0; i < events.size(); ++i) {
    using namespace abi::flag;
    Event event = events[i];
    const bool leads = event.leader == i;
    event.attr.flags &= ~(kDisabled | (leads ? 0 : kPinned | kExclusive));
    event.attr.flags |= leads && !draft.opens_late(i) ? kDisabled : 0;
    out.add_all(attr_definition(fmt::format("attrs[{}]", i), event, draft.events[i]));
  }
  const auto define_counter = [&](const char* variable, Event event, uint64_t flags) {
    event.attr.flags |= flags | abi::flag::kDisabled;
    event.attr.read_format = kCountAndTimes;
    out.add_all(attr_definition(variable, event, draft.events[0]));
  };
  if (draft.reference) {
    out.add("/* The reference counts the first event's source, outside its group. */");
    define_counter("attrs[REFERENCE]", reference_for({draft, events, {0}})[0], 0);
  }
  if (draft.rivals > 0) {
    out.add("/* The rivals compete with the events for the PMU. */");
    define_counter("attrs[RIVALS]", counting_copies(events[0], 1)[0],
                   draft.pinned_rivals ? abi::flag::kPinned : 0);
  }
}

void print_task(Printing& out) {
  const Draft& draft = out.original.draft();
  if (draft.signal != Signal::kNone)
    out.add("catch_overflows({});", draft.signal == Signal::kSigtrap ? "SIGTRAP" : "SIGRTMIN");
  if (draft.signal != Signal::kNone) out.traits.insert("signals");
  if (draft.signal == Signal::kRearm) out.traits.insert("rearms");
  if (draft.signal == Signal::kRearm || draft.has<op::ReadPage>())
    out.traits.insert("shares_descriptors");
  out.add("{}",
          draft.self_monitoring ? "share_job(), child = target_pid = getpid();" : "start_child();");
  if (draft.scope != Scope::kTask) out.add("target_each_cpu();");
  if (draft.scope == Scope::kSystem) out.add("target_pid = -1;");
  if (draft.scope == Scope::kCgroup) out.add("target_new_cgroup();");
}

void print_rings(Printing& out) {
  const Draft& draft = out.original.draft();
  const std::vector<Event>& events = out.run().events;
  if (events[0].attr.sample_period == 0) return;
  out.add("{}({});", draft.overwrites ? "map_read_only" : "map_rings",
          draft.ring_pages ? fmt::format("{} * getpagesize()", std::bit_ceil(*draft.ring_pages))
                           : fmt::format("{} << 20", Draft::kUsualRingBytes >> 20));
  if (draft.overwrites) return;
  out.traits.insert({"rings", draft.drains ? "drained_meanwhile" : "undrained"});
  for (size_t i = 1; i < events.size(); ++i) {
    if (events[i].attr.sample_period > 0) out.add("set_output({}, 1);", i);
  }
  if (draft.signal == Signal::kOverflow || draft.signal == Signal::kRearm)
    out.add("route_overflows();");
  if (draft.has<op::Poll>()) out.add("watch_ring();");
}

}  // namespace

void print_setup(Printing& out) {
  const Draft& draft = out.original.draft();
  const std::vector<Event>& events = out.run().events;
  print_needs(out);
  print_attrs(out);
  print_task(out);
  for (size_t i = 0; i < events.size(); ++i) {
    if (!draft.opens_late(i)) out.add("open_event({}, {});", i, events[i].leader);
  }
  if (draft.reference) out.add("open_event(REFERENCE, REFERENCE);");
  if (draft.rivals > 0)
    out.add(
        "for (int e = RIVALS; e < OPENED; e++)\n\t\tattrs[e] = attrs[RIVALS], open_event(e, e);");
  print_rings(out);
  if (out.original.shape == "wrong-time" && !draft.self_monitoring)
    out.add("run_job(itself, 1, 1, NULL, (struct work){{ 0 }}); /* while the events are off */");
  out.add("begin_step(\"the run\");");
  if (draft.rivals > 0)
    out.add("for (int e = RIVALS; e < OPENED; e++)\n\t\tcontrol(e, PERF_EVENT_IOC_ENABLE, 0);");
  if (draft.reference) out.add("control(REFERENCE, PERF_EVENT_IOC_ENABLE, 0);");
  out.add("{}", draft.signal == Signal::kRearm ? "control(0, PERF_EVENT_IOC_REFRESH, 1);"
                                               : "control_leaders(PERF_EVENT_IOC_ENABLE);");
}

}  // namespace pmucheck
