#pragma once

#include <ctime>
#include <exception>

#include "abi/records/machine.h"
#include "base/file.h"

namespace pmucheck {

/// "0-2,5" as 0, 1, 2, 5.
std::vector<uint32_t> parse_cpu_list(const std::string& text);
/// The CPUs that this process may run on.
std::vector<uint32_t> allowed_cpus();
void confine_to(pid_t pid, const std::vector<uint32_t>& cpus);
/// The same, but it gives false and sets errno where that would throw.
bool try_confining(pid_t pid, const std::vector<uint32_t>& cpus);

/// On a hybrid CPU an event's file can go on after a NUL, for the length of the next PMU's
/// encoding.
inline std::optional<std::string> read_pmu_file(const Path& path) {
  const auto text = read_kernel_file(path);
  return text ? std::optional(trim(text->substr(0, text->find('\0')))) : std::nullopt;
}

/// What procfs and sysfs say of the machine.
class Host {
 public:
  /// `root` can be a recorded tree, with proc and sys in it.
  explicit Host(Path root = "/");

  [[nodiscard]] const Path& root() const { return root_; }
  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] const Pmu* find_pmu(const std::string& name) const;
  [[nodiscard]] Path pmu_folder(const std::string& name) const;
  /// Those in nohz_full.
  [[nodiscard]] const std::vector<uint32_t>& tickless_cpus() const { return tickless_cpus_; }
  /// The folder of tracepoints, if tracefs is mounted and open to us.
  [[nodiscard]] std::optional<Path> tracepoints() const;

  /// The sysctls are read anew each time, since the kernel lowers the sample rate by itself.
  [[nodiscard]] std::map<std::string, std::string> sysctls() const;
  [[nodiscard]] Path sysctl_file(const std::string& name) const;
  [[nodiscard]] uint64_t max_sample_rate() const;
  /// See Run::handler_time.
  [[nodiscard]] uint64_t handler_time() const;

 private:
  Path root_;
  Machine machine_;
  std::vector<uint32_t> tickless_cpus_;
};

/// What this process's time namespace adds to a clock, in ns. perf's clocks have no offset.
int64_t clock_offset(const Host& host, clockid_t clock = CLOCK_MONOTONIC);

/// Bounds the time that a hypervisor takes from some CPUs, by the kernel's steal clock.
class StealMeter {
 public:
  StealMeter(const Host& host, std::vector<uint32_t> cpus);
  /// The steal time that the kernel has accounted since construction, in ns, summed over the CPUs.
  [[nodiscard]] uint64_t so_far() const;
  /// An upper bound on the steal time in those `elapsed` ns, with what is not yet accounted.
  [[nodiscard]] uint64_t at_most(uint64_t elapsed) const;

 private:
  [[nodiscard]] uint64_t units_stolen() const;

  const Host& host_;
  std::vector<uint32_t> cpus_;
  uint64_t at_start_;
};

/// The kernel's messages from now on. There are none where the log is closed to us.
class KernelLog {
 public:
  KernelLog();
  [[nodiscard]] bool is_readable() const { return static_cast<bool>(log_); }
  /// The messages that came since the last call.
  Strings take();

 private:
  Fd log_;
};

std::optional<uint64_t> kernel_taint();

/// Unwinds a run that was told to stop, so that all it holds is given back.
class Interrupted : public std::exception {};

/// From now on SIGINT, SIGTERM and SIGHUP are only noted.
void catch_interrupts();
/// Gives those three signals their usual effect again.
void release_interrupts();
/// The signal that was noted, or 0.
int pending_interrupt();
void throw_if_interrupted();

}  // namespace pmucheck
