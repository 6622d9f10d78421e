#include "live/host/host.h"

#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/error.h"
#include "base/mapping.h"

namespace pmucheck {
namespace {

constexpr size_t kMostCpus = 16384;
using CpuSet = std::array<cpu_set_t, kMostCpus / CPU_SETSIZE>;

/// The first value of each key in a file of "key : value" lines.
std::map<std::string, std::string> read_fields(const Path& file) {
  std::map<std::string, std::string> fields;
  for (const std::string& line : kernel_lines(file)) {
    const size_t colon = line.find(':');
    if (colon != std::string::npos)
      fields.emplace(trim(line.substr(0, colon)), trim(line.substr(colon + 1)));
  }
  return fields;
}

bool is_pmu_feature(const std::string& flag) {
  return std::ranges::any_of(Strings{"*perfmon*", "*lbr*", "*pebs", "ibs", "brs", "fred"},
                             [&](const std::string& glob) { return glob_matches(glob, flag); });
}

void describe_cpu(const Path& root, Machine& machine) {
  auto fields = read_fields(root / "proc/cpuinfo");
  fields.merge(read_fields(root / "proc/sysinfo"));
  const auto first_of = [&](const Strings& keys) {
    const auto key =
        std::ranges::find_if(keys, [&](const std::string& each) { return fields.contains(each); });
    return key == keys.end() ? std::string() : fields[*key];
  };
  machine.cpu_vendor = first_of({"vendor_id", "CPU implementer", "mvendorid"});
  machine.cpu_model = first_of({"model name", "cpu", "CPU part", "uarch", "Type"});
  constexpr std::string_view kAnnouncement = "Modelled PMU: ";
  if (const std::string name = first_of({"model name", "VM00 Extended Name"});
      name.starts_with(kAnnouncement))
    machine.modelled = name.substr(kAnnouncement.size());
  for (const std::string& flag : split(fields["flags"], ' ')) {
    if (is_pmu_feature(flag)) machine.pmu_features.push_back(flag);
  }
  if (fields.contains("cpu family")) {
    machine.cpu_model += fmt::format(" (family {}, model {}, stepping {})", fields["cpu family"],
                                     fields["model"], fields["stepping"]);
  }
  machine.microcode = first_of({"microcode", "revision", "CPU revision", "mimpid"});

  Strings hints = {first_of({"VM00 Control Program"}), kernel_text(root / "sys/hypervisor/type")};
  if (fields["platform"] == "pSeries") hints.push_back(fields["model"]);
  const std::string vendor = kernel_text(root / "sys/class/dmi/id/sys_vendor");
  const std::string clocks =
      kernel_text(root / "sys/devices/system/clocksource/clocksource0/available_clocksource");
  if (clocks.find("kvm-clock") != std::string::npos) hints.emplace_back("KVM");
  if (contains(split(fields["flags"], ' '), "hypervisor") || vendor == "QEMU") {
    hints.push_back(vendor.empty() ? "unknown" : vendor);
  }
  if (kernel_text(root / "proc/device-tree/compatible").starts_with("linux,dummy-virt")) {
    hints.emplace_back("unknown");
  }
  std::erase(hints, "");
  machine.hypervisor = hints.empty() ? "" : hints[0];
}

Pmu read_pmu(const Path& folder) {
  Pmu pmu{.name = folder.filename()};
  pmu.type = static_cast<uint32_t>(kernel_number(folder / "type").value_or(0));
  const auto cpus = read_kernel_file(folder / "cpus");
  // A core PMU of any name may list its "cpus", where others have a "cpumask".
  pmu.core = cpus || names_a_core_pmu(pmu.name);
  pmu.cpus = parse_cpu_list(cpus.value_or(""));
  for (const std::string& name : list_folder(folder / "caps")) {
    pmu.caps[name] = kernel_text(folder / "caps" / name);
  }
  return pmu;
}

}  // namespace

std::vector<uint32_t> parse_cpu_list(const std::string& text) {
  std::vector<uint32_t> cpus;
  for (const std::string& range : split(text, ',')) {
    const Strings ends = split(range, '-');
    const auto first = parse_integer(ends.front());
    const auto last = parse_integer(ends.back());
    if (!first || !last) continue;
    for (uint64_t cpu = *first; cpu <= *last && cpu < kMostCpus; ++cpu)
      cpus.push_back(static_cast<uint32_t>(cpu));
  }
  return cpus;
}

std::vector<uint32_t> allowed_cpus() {
  CpuSet set{};
  if (sched_getaffinity(0, sizeof set, set.data()) != 0) throw_errno("read the CPU affinity");
  std::vector<uint32_t> cpus;
  for (uint32_t cpu = 0; cpu < kMostCpus; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof set, set.data())) cpus.push_back(cpu);
  }
  return cpus;
}

bool try_confining(pid_t pid, const std::vector<uint32_t>& cpus) {
  CpuSet set{};
  for (const uint32_t cpu : cpus) CPU_SET_S(cpu, sizeof set, set.data());
  return sched_setaffinity(pid, sizeof set, set.data()) == 0;
}

void confine_to(pid_t pid, const std::vector<uint32_t>& cpus) {
  if (!try_confining(pid, cpus)) {
    throw_errno(fmt::format("move the workload to CPU {}", cpus.at(0)));
  }
}

Host::Host(Path root) : root_(std::move(root)) {
  utsname names{};
  uname(&names);
  machine_ = {.arch = names.machine, .kernel = names.release, .kernel_build = names.version};
  describe_cpu(root_, machine_);
  tickless_cpus_ = parse_cpu_list(kernel_text(root_ / "sys/devices/system/cpu/nohz_full"));
  machine_.cpus = parse_cpu_list(kernel_text(root_ / "sys/devices/system/cpu/online")).size();
  machine_.page_size = page_size();
  machine_.tick = tick_length();
  for (const std::string& name : list_folder(pmu_folder("")))
    machine_.pmus.push_back(read_pmu(pmu_folder(name)));
  machine_.sysctls = sysctls();
}

const Pmu* Host::find_pmu(const std::string& name) const {
  const auto found = std::ranges::find(machine_.pmus, name, &Pmu::name);
  return found == machine_.pmus.end() ? nullptr : &*found;
}

Path Host::pmu_folder(const std::string& name) const {
  return root_ / "sys/bus/event_source/devices" / name;
}

std::optional<Path> Host::tracepoints() const {
  // Looking into debugfs's "tracing" would mount tracefs there, so only listed mounts are tried.
  for (const std::string& line : kernel_lines(root_ / "proc/mounts")) {
    const Strings words = split(line, ' ');
    if (words.size() < 3 || words[2] != "tracefs") continue;
    Path folder = root_ / Path(words[1]).relative_path() / "events";
    if (access(folder.c_str(), R_OK | X_OK) == 0) return folder;
  }
  return std::nullopt;
}

Path Host::sysctl_file(const std::string& name) const { return root_ / "proc/sys/kernel" / name; }

std::map<std::string, std::string> Host::sysctls() const {
  std::map<std::string, std::string> values;
  for (const std::string& name : list_folder(sysctl_file(""))) {
    if (!name.starts_with("perf_") && name != "nmi_watchdog") continue;
    if (const auto value = read_kernel_file(sysctl_file(name))) values["kernel." + name] = *value;
  }
  return values;
}

uint64_t Host::max_sample_rate() const {
  return kernel_number(sysctl_file("perf_event_max_sample_rate")).value_or(0);
}

uint64_t Host::handler_time() const {
  const uint64_t rate = max_sample_rate();
  const uint64_t percent = kernel_number(sysctl_file("perf_cpu_time_max_percent")).value_or(0);
  // At 0 and at 100 the kernel does not watch the handler.
  return rate == 0 || percent >= 100 ? 0 : percent * 10'000'000 / rate;
}

}  // namespace pmucheck
