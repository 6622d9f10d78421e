#include "abi/records/fields.h"
#include "live/tries/attempt.h"
#include "scenario/workloads/repeat.h"
#include "tools/reproduce/printing.h"

namespace pmucheck {
namespace {

std::string c_function(const char* prefix, const std::string& name) {
  return prefix + replace_all(name, "-", "_");
}

std::string work_literal(const Workload& workload) {
  if (!find_workload(workload.name)->is_portable)
    throw NotReproducible("the workload " + workload.name);
  Strings fields;
  for (const WorkField& field : kWorkFields) {
    const uint64_t value = workload[field.parameter];
    if (value > 0 && (field.member != &work::count || workload["ms"] == 0))
      fields.push_back(fmt::format(".{} = {}", field.name, value));
  }
  return fmt::format("(struct work){{ {} }}", fields.empty() ? "0" : join(fields, ", "));
}

std::string empty_job(const std::string& who, const std::string& tasks = "1",
                      const std::string& together = "1") {
  return fmt::format("{}, {}, {}, NULL, (struct work){{ 0 }}", who, tasks, together);
}

void print_ioctl(Printing& out, uint64_t event, const char* request,
                 const std::string& argument = "0") {
  out.add("control({}, PERF_EVENT_IOC_{}, {});", event, request, argument);
}

void print_neighbour(Printing& out, const op::OpenNeighbour& call) {
  Attr from = out.run().events[0].attr;
  from.flags |= abi::flag::kDisabled;
  Attr attr = from;
  attr.flags &= ~abi::flag::kDisabled;
  apply_settings(attr, call.with);
  out.add("copy = attrs[0];");
  out.add_all(attr_changes("copy", from, attr));
  out.add("open_neighbour(copy, {});", call.on_task);
}

void print_bpf(Printing& out, const op::AttachBpf& attach) {
  const Attr& attr = out.run().events[0].attr;
  const char* type = attr.type == abi::type::kTracepoint ? "TRACEPOINT" : "PERF_EVENT";
  const char* keeps = attach.keeps == "none" ? "NONE" : attach.keeps == "half" ? "HALF" : "ALL";
  out.add("attach_bpf(BPF_PROG_TYPE_{}, {}, KEEPS_{}, {:d});", attr.probe.empty() ? type : "KPROBE",
          out.run().system_wide || is_traced(attr) ? "child" : "0", keeps, attach.by == "link");
}

void print_end(Printing& out) {
  out.add("control_leaders(PERF_EVENT_IOC_DISABLE);");
  if (out.run().reference) out.add("control(REFERENCE, PERF_EVENT_IOC_DISABLE, 0);");
  if (out.run().signal != Signal::kNone)
    out.add("run_job({}); /* for the signals that are pending */", empty_job("itself"));
}

}  // namespace

std::string job_arguments(const Workload& workload) {
  if (workload.name == "idle-child")
    return empty_job("fork_sleeper", "1", std::to_string(workload["outlives"]));
  const bool delegates = find_workload(workload.name)->delegates;
  const Workload each = delegates ? work_of_each_task(workload) : workload;
  // Two threads cannot both map the watched address.
  const uint64_t threads_at_once = each.name == "writes" ? 1 : workload["threads"];
  const std::map<std::string, std::string> tasks = {
      {"forks", fmt::format("in_children, {}, {}", workload["children"],
                            std::max<uint64_t>(workload["together"], 1))},
      {"threads", fmt::format("in_threads, {}, {}", workload["threads"], threads_at_once)},
      {"resident", fmt::format("in_resident, 1, {}", workload["thread"])}};
  return fmt::format("{}, {}, {}", delegates ? tasks.at(workload.name) : "itself, 1, 1",
                     c_function("work_", each.name), work_literal(each));
}

std::string workload_call(const Workload& workload) {
  return fmt::format("{}(&{}, &(struct done){{ 0 }})", c_function("work_", workload.name),
                     work_literal(workload));
}

void print_try(Printing& out, const op::Try& call, bool judged) {
  if (!is_portable_try(call.call))
    throw NotReproducible("the call " + call.call +
                          (call.call.starts_with("bpf-") ? ", which needs libbpf" : ""));
  const Event& first = out.run().events[0];
  Attr from = first.attr;
  from.flags |= abi::flag::kDisabled;
  Attr attr = from;
  apply_settings(attr, call.with);
  out.add("attempt = attempt_on({});", c_string(first.pmu));
  out.add_all(attr_changes("attempt.attr", from, attr));
  size_t passed = 0;
  for (const auto& [name, value] : call.with) {
    if (name == "last_cpu") out.add("attempt.cpu = cpu_number[cpus - 1];");
    if (name == "pid" || name == "cpu") out.add("attempt.{} = {};", name, static_cast<int>(value));
    if (contains(attr_setting_names(), name) || contains({"pid", "cpu", "last_cpu", "least"}, name))
      continue;
    out.add("attempt.with[{}] = (struct setting){{ {}, {} }};", passed++, c_string(name),
            value < INT32_MAX ? std::to_string(value) : fmt::format("{:#x}", value));
    out.traits.insert("setting_" + name);
  }
  if (!call.file.empty()) out.add("attempt.file = {};", c_string(call.file));
  if (!call.file.empty() || !call.text.empty()) out.add("attempt.text = {};", c_string(call.text));
  const std::string ending =
      fmt::format("make_attempt({}, &attempt)", c_function("try_", call.call));
  const auto bound = [&](const char* name, const char* usual) {
    return call.with.contains(name) ? fmt::format("{}.", call.with.at(name)) : usual;
  };
  Strings errnos = errnos_of(call);
  std::ranges::replace(errnos, "none", "0");
  // The kernel refuses a frequency above its limit, which it can have lowered by itself.
  const bool is_guarded = attr.has(abi::flag::kFreq) && !contains(errnos, "EINVAL");
  if (is_guarded)
    out.add("if (number_in(\"/proc/sys/kernel/perf_event_max_sample_rate\") >= {})",
            attr.sample_period);
  if (!judged) {
    out.add("{};", ending);
  } else if (call.with.contains("least") || call.with.contains("most")) {
    out.add("expect_measure({}, {}, {});", ending, bound("least", "0"), bound("most", "ANY"));
  } else {
    // What an ordinary user may do is the machine's to say.
    out.add("expect_ending({}, (int[]){{ {}, -1 }}, {});", ending, join(errnos, ", "),
            call.with.contains("as_nobody") ? "1"
            : call.with.empty()             ? "0"
                                            : "geteuid()");
  }
  if (is_guarded) out.statements.back().insert(0, "\t");
}

void print_operation(Printing& out, const Operation& operation) {
  const auto flag = [](uint64_t group) { return group != 0 ? "PERF_IOC_FLAG_GROUP" : "0"; };
  const auto on_or_off = [](bool on) { return on ? "ENABLE" : "DISABLE"; };
  std::visit(
      Overloads{
          [&](const op::Work& work) { out.add("run_job({});", job_arguments(work.workload)); },
          [&](const op::Exec&) { out.add("run_job({});", empty_job("exec_itself")); },
          [&](op::Enable) { out.add("control_leaders(PERF_EVENT_IOC_ENABLE);"); },
          [&](op::Disable) {
            out.add("control_leaders(PERF_EVENT_IOC_DISABLE);");
            if (out.run().signal == Signal::kRearm) out.add("run_job({});", empty_job("itself"));
          },
          [&](op::SetPeriod change) {
            print_ioctl(out, 0, "PERIOD", fmt::format("(long)&(__u64){{ {}ULL }}", change.period));
          },
          [&](op::Migrate) { out.add("migrate();"); },
          [&](op::Drain) {
            if (out.traits.contains("rings")) out.add("free_rings();");
          },
          [&](op::Poll poll) {
            out.add("woken = is_woken({});", poll.for_rdnorm ? "EPOLLRDNORM" : "EPOLLIN");
          },
          [](op::Read) {},
          [&](op::Toggle call) {
            print_ioctl(out, call.event, on_or_off(call.on), flag(call.group));
          },
          [&](op::ToggleOwned call) {
            out.add("prctl(PR_TASK_PERF_EVENTS_{});", on_or_off(call.on));
          },
          [&](op::Reset call) { print_ioctl(out, call.event, "RESET", flag(call.group)); },
          [&](op::Refresh call) { print_ioctl(out, 0, "REFRESH", std::to_string(call.overflows)); },
          [&](const op::SetFilter& set) {
            print_ioctl(out, 0, "SET_FILTER", "(long)" + c_string(set.filter));
          },
          [&](op::PauseOutput pause) {
            print_ioctl(out, 0, "PAUSE_OUTPUT", pause.paused ? "1" : "0");
          },
          [&](op::SetOutput output) {
            out.add("set_output({}, {:d});", output.event, output.attached);
          },
          [&](op::MoveBreakpoint move) {
            out.add("copy = attrs[0], copy.size = sizeof(copy);");
            out.add("copy.bp_addr = {:#x}, copy.disabled = 0;", move.address);
            print_ioctl(out, 0, "MODIFY_ATTRIBUTES", "(long)&copy");
          },
          [&](const op::JoinCgroup& join) {
            const std::map<std::string, std::string> folders = {{"inside", "CGROUP \""},
                                                                {"outside", "\"/sys/fs/cgroup"}};
            out.add("join_cgroup({}/cgroup.procs\");",
                    folders.contains(join.place) ? folders.at(join.place) : "CGROUP \"/below");
          },
          [&](op::Replug) { out.add("replug_last_cpu();"); },
          [&](op::ReadPage) {
            out.traits.insert("page_view");
            out.add(
                "run_job({});",
                empty_job("view_page", out.traits.contains("rings") ? "rings[0]->data_size" : "0",
                          "fds[0][0]"));
          },
          [&](op::Exit) {
            out.add("hung_up_early = hung_up();");
            out.add("run_job({});", empty_job("exit_itself"));
          },
          [&](const op::Try& call) { print_try(out, call, out.traits.contains("judges_tries")); },
          [&](const op::OpenNeighbour& call) { print_neighbour(out, call); },
          [&](op::CloseNeighbours) { out.add("close_neighbours();"); },
          [&](op::SetOpen call) {
            if (call.open)
              return out.add("open_event({}, {});", call.event,
                             out.run().events[call.event].leader);
            out.add("close_event({});", call.event);
          },
          [&](const op::AttachBpf& attach) { print_bpf(out, attach); },
          [&](op::DetachBpf) { out.add("detach_bpf();"); },
          [](op::Start) {},
          [&](op::End) { print_end(out); }},
      operation);
}

}  // namespace pmucheck
