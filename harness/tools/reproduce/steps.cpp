#include "tools/reproduce/c_text.h"

namespace pmucheck {
namespace {

struct Job {
  std::string function;
  uint64_t argument;
  uint64_t times = 1;
};

Job job_of(const Workload& workload) {
  const auto takes_only = [&](const Strings& parameters) {
    for (const auto& [name, value] : workload.values) {
      if (value > 0 && !contains(parameters, name))
        throw NotReproducible(fmt::format("the workload {} with '{}'", workload.name, name));
    }
  };
  const std::map<std::string, std::string> counted = {{"page-faults", "take_faults"},
                                                      {"writes", "write_word"},
                                                      {"syscalls", "call_getppid"},
                                                      {"calls", "call_probed"},
                                                      {"loop", "count_to"}};
  if (const auto found = counted.find(workload.name); found != counted.end()) {
    takes_only({"count", "gap", "word"});
    return {found->second, workload["count"]};
  }
  if (workload.name == "spin" || (workload.name == "brstack" && workload["ms"] > 0)) {
    takes_only({"ms"});
    return {"spin_ms", workload["ms"]};
  }
  if (workload.name == "sleep") return {"sleep_us", workload["us"], workload["count"]};
  if (workload.name == "idle-child") return {"fork_sleeper", workload["outlives"]};
  throw NotReproducible("the workload " + workload.name);
}

Strings run_statements(const Workload& workload, const Run& run) {
  const bool delegates = find_workload(workload.name)->delegates;
  const Workload each = delegates ? work_of_each_task(workload) : workload;
  const Job job = job_of(each);
  const std::map<std::string, std::pair<std::string, uint64_t>> tasks = {
      {"forks", {"in_children", workload["children"]}},
      {"threads", {"in_threads", workload["threads"]}},
      {"resident", {"in_resident", 1}}};
  const auto [who, count] =
      delegates ? tasks.at(workload.name) : std::pair{std::string("itself"), job.times};
  const bool moves = each.name == "writes" && std::ranges::any_of(run.marks, [](const Mark& mark) {
                       return mark.work && mark.work->known.address != kWatchedAddress;
                     });
  return {fmt::format("{}run_job({}, {}, {}, {});",
                      moves ? fmt::format("job->word = {}, ", each["word"]) : "", who, count,
                      job.function, job.argument)};
}

Strings ioctl_call(uint64_t event, const char* request, const std::string& argument = "0") {
  return {fmt::format("control({}, PERF_EVENT_IOC_{}, {});", event, request, argument)};
}

Strings on_leaders(const Run& run, const char* request) {
  Strings calls;
  for (size_t i = 0; i < run.events.size(); ++i) {
    if (run.events[i].leader == i) calls = concatenated(calls, ioctl_call(i, request));
  }
  return calls;
}

}  // namespace

std::string call_of(const Workload& workload) {
  const Job job = job_of(workload);
  return fmt::format("{}({})", job.function, job.argument);
}

Strings statements_of(const Operation& operation, const Run& run, size_t& migrations) {
  const auto flag = [](uint64_t group) { return group != 0 ? "PERF_IOC_FLAG_GROUP" : "0"; };
  const auto refuse = [&]() -> Strings { throw NotReproducible("the step " + name_of(operation)); };
  return std::visit<Strings>(
      Overloads{
          [&](const op::Work& work) { return run_statements(work.workload, run); },
          [&](const op::Exec& exec) {
            if (exec.program.inner.empty())
              throw NotReproducible("a command that is not a workload");
            return Strings{"run_job(itself, 1, exec_self, 0);"};
          },
          [&](op::Enable) { return on_leaders(run, "ENABLE"); },
          [&](op::Disable) { return on_leaders(run, "DISABLE"); },
          [](op::SetPeriod change) {
            return ioctl_call(0, "PERIOD", fmt::format("(long)&(__u64){{{}}}", change.period));
          },
          [&](op::Migrate) { return Strings{fmt::format("migrate_to({});", migrations++)}; },
          [&](op::Drain) {
            return run.events[0].attr.sample_period > 0 ? Strings{"drain_rings();"} : Strings{};
          },
          [](op::Read) { return Strings{}; },
          [&](op::Toggle call) {
            return ioctl_call(call.event, call.on ? "ENABLE" : "DISABLE", flag(call.group));
          },
          [](op::ToggleOwned call) {
            return Strings{
                fmt::format("prctl(PR_TASK_PERF_EVENTS_{});", call.on ? "ENABLE" : "DISABLE")};
          },
          [&](op::Reset call) { return ioctl_call(call.event, "RESET", flag(call.group)); },
          [](op::Refresh call) { return ioctl_call(0, "REFRESH", std::to_string(call.overflows)); },
          [](const op::SetFilter& set) {
            return ioctl_call(0, "SET_FILTER", "(long)" + c_string(set.filter));
          },
          [](op::PauseOutput pause) {
            return ioctl_call(0, "PAUSE_OUTPUT", pause.paused ? "1" : "0");
          },
          [](op::SetOutput output) {
            return Strings{fmt::format("set_output({}, {:d});", output.event, output.attached)};
          },
          [](op::MoveBreakpoint move) {
            return concatenated(
                {fmt::format("attr[0].bp_addr = {:#x}, attr[0].disabled = 0;", move.address)},
                ioctl_call(0, "MODIFY_ATTRIBUTES", "(long)&attr[0]"));
          },
          [](op::Exit) { return Strings{"run_job(itself, 1, exit_with, 0);"}; },
          [&](op::End) {
            // A signal that is still pending comes when the child goes on.
            return run.signal == Signal::kNone ? Strings{}
                                               : Strings{"run_job(itself, 0, NULL, 0);"};
          },
          [&](op::Poll) { return refuse(); },
          [&](const op::JoinCgroup&) { return refuse(); },
          [&](op::Replug) { return refuse(); },
          [&](op::ReadPage) { return refuse(); },
          [&](const op::OpenNeighbour&) { return refuse(); },
          [&](op::CloseNeighbours) { return refuse(); },
          [&](op::SetOpen) { return refuse(); },
          [&](const op::AttachBpf&) { return refuse(); },
          [&](op::DetachBpf) { return refuse(); },
          [&](op::Start) { return refuse(); },
          [&](const op::Try&) { return refuse(); }},
      operation);
}

}  // namespace pmucheck
