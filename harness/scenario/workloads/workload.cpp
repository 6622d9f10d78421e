#include "scenario/workloads/workload.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "base/clock.h"
#include "scenario/workloads/self.h"

namespace pmucheck {

// One line a workload: the function that describes it.
#define PMUCHECK_WORKLOADS(X) \
  X(brstack_workload)         \
  X(relay_workload)           \
  X(nests_workload)           \
  X(markers_workload)         \
  X(accesses_workload)        \
  X(sched_messaging_workload) \
  X(page_faults_workload)     \
  X(stacks_workload)          \
  X(rename_workload)          \
  X(remap_workload)           \
  X(writes_workload)          \
  X(syscalls_workload)        \
  X(spin_workload)            \
  X(sleep_workload)           \
  X(zeroes_workload)          \
  X(urandom_workload)         \
  X(idle_child_workload)      \
  X(forks_workload)           \
  X(threads_workload)         \
  X(resident_workload)        \
  X(loop_workload)            \
  X(calls_workload)           \
  X(landmark_workload)        \
  X(announce_workload)        \
  X(command_workload)

#define PMUCHECK_DECLARE(name) WorkloadType name();
#define PMUCHECK_CALL(name) name(),

PMUCHECK_WORKLOADS(PMUCHECK_DECLARE)

namespace {

/// The time that this thread has spent in run queues, if the kernel keeps it.
std::optional<uint64_t> time_waited(const Fd& schedstat) {
  std::array<char, 96> text{};
  if (pread(schedstat.get(), text.data(), text.size() - 1, 0) <= 0) return std::nullopt;
  std::array<uint64_t, 3> fields{};  // run time, waiting time, time slices
  const char* at = text.data();
  for (uint64_t& field : fields) at = std::from_chars(at, &text.back(), field).ptr + 1;
  return fields[2] > 0 ? std::optional(fields[1]) : std::nullopt;
}

}  // namespace

const std::vector<WorkloadType>& all_workloads() {
  static const std::vector<WorkloadType> workloads = {PMUCHECK_WORKLOADS(PMUCHECK_CALL)};
  return workloads;
}

Strings workload_names() {
  Strings names;
  for (const WorkloadType& workload : all_workloads()) names.push_back(workload.name);
  return names;
}

const WorkloadType* find_workload(const std::string& name) {
  const auto found = std::ranges::find(all_workloads(), name, &WorkloadType::name);
  return found == all_workloads().end() ? nullptr : &*found;
}

uint64_t Workload::operator[](const std::string& parameter) const {
  if (const auto given = values.find(parameter); given != values.end()) return given->second;
  const WorkloadType* type = find_workload(name);
  if (type == nullptr) return 0;
  const auto declared = std::ranges::find(type->parameters, parameter, &Parameter::name);
  return declared == type->parameters.end() ? 0 : declared->usual;
}

bool Workload::takes(const std::string& parameter) const {
  return std::ranges::count(find_workload(name)->parameters, parameter, &Parameter::name) > 0;
}

Strings Workload::command_line() const {
  if (name == "command") return inner.empty() ? command : inner[0].command_line();
  Strings words = {"pmucheck", "workload", name};
  for (const auto& [parameter, value] : values) {
    words.insert(words.end(), {"--" + parameter, std::to_string(value)});
  }
  for (const Workload& each : inner) {
    const Strings line = each.command_line();
    words.emplace_back("--");
    words.insert(words.end(), line.begin() + 2, line.end());
  }
  return words;
}

Workload workload_from(const Strings& line) {
  Workload workload{line.at(2)};
  for (size_t i = 3; i < line.size(); i += 2) {
    if (line[i] == "--") {
      workload.inner = {workload_from({line.begin() + static_cast<ptrdiff_t>(i) - 1, line.end()})};
      break;
    }
    workload.values[line[i].substr(2)] = parse_integer(line.at(i + 1)).value_or(0);
  }
  return workload;
}

Workload work_of_each_task(const Workload& workload) {
  return workload.inner.empty() ? Workload{"page-faults", {{"count", 5000}}} : workload.inner[0];
}

Known known_of(const Workload& workload, uint64_t caused) {
  const WorkloadType& type = *find_workload(workload.name);
  if (!type.delegates && workload.inner.empty()) {
    return {type.source, caused, kWatchedAddress + (8 * workload["word"]),
            workload.command.empty() && !type.sets_landmark};
  }
  const Workload each = work_of_each_task(workload);
  if (starts_tasks(each) || each["ms"] > 0) return {};
  Known known = known_of(each, each["count"]);
  known.exact = known.exact && type.delegates;
  return known;
}

uint64_t instructions_per_event(const Attr& attr) {
  if (attr.type != abi::type::kHardware) return 0;
  // The upper half names the PMU of a hybrid CPU.
  const auto config = static_cast<uint32_t>(attr.config);
  if (config == abi::hardware::kBranches) return 2;
  return config == abi::hardware::kInstructions ? 1 : 0;
}

Source source_of(const Event& event) {
  constexpr uint32_t kOnWrite = 2;
  const Attr& attr = event.attr;
  if (attr.is_software(abi::software::kPageFaults) || attr.is_software(abi::software::kMinorFaults))
    return Source::kFault;
  if (attr.type == abi::type::kBreakpoint)
    return (attr.bp_type & kOnWrite) != 0 ? Source::kWrite : Source::kNothing;
  if (!attr.probe.empty()) return attr.probe.starts_with('/') ? Source::kCall : Source::kSyscall;
  if (event.name.starts_with(kCalledTracepoint)) return Source::kSyscall;
  return instructions_per_event(attr) > 0 ? Source::kInstruction : Source::kNothing;
}

bool counts(const Event& event, const Known& known) {
  return known.source != Source::kNothing && known.source == source_of(event) &&
         (known.source != Source::kWrite || event.attr.config1 - known.address < 8);
}

void run_workload(const Workload& workload, WorkLog& work_log) {
  const uint64_t faults_before = faults_of(RUSAGE_SELF) + faults_of(RUSAGE_CHILDREN);
  const Fd schedstat(open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC));
  rusage before{};
  rusage after{};
  const auto waited_before = time_waited(schedstat);
  decltype(work_log.name) name_before{};
  prctl(PR_GET_NAME, name_before.data());
  getrusage(RUSAGE_THREAD, &before);
  const uint64_t cpu_before = now(CLOCK_THREAD_CPUTIME_ID);
  find_workload(workload.name)->run(workload, work_log);
  work_log.cpu_time = now(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
  getrusage(RUSAGE_THREAD, &after);
  const auto waited_after = time_waited(schedstat);
  prctl(PR_GET_NAME, work_log.name.data());
  if (work_log.name != name_before) work_log.name = {};
  work_log.blocks = static_cast<uint64_t>(after.ru_nvcsw - before.ru_nvcsw);
  work_log.preemptions = static_cast<uint64_t>(after.ru_nivcsw - before.ru_nivcsw);
  work_log.faults += faults_of(RUSAGE_SELF) + faults_of(RUSAGE_CHILDREN) - faults_before;
  work_log.knows_waiting = waited_before && waited_after;
  work_log.waited = waited_after.value_or(0) - waited_before.value_or(0);
}

void rehearse_workload(const Workload& workload, WorkLog& work_log) {
  if (starts_tasks(workload) || find_workload(workload.name)->lasts) return;
  Workload least = workload;
  least.values = {{"count", 1}, {"ms", 0}, {"us", 1}};
  work_log = {};
  run_workload(least, work_log);
}

}  // namespace pmucheck
