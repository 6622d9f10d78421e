#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "live/host/host.h"

namespace pmucheck {
namespace {

uint64_t steal_unit() { return 1'000'000'000 / static_cast<uint64_t>(sysconf(_SC_CLK_TCK)); }

}  // namespace

int64_t clock_offset(const Host& host, clockid_t clock) {
  if (clock == CLOCK_REALTIME || clock == CLOCK_TAI) return 0;
  const Path self = host.root() / "proc/self";
  // The file describes the namespace of our children, which before Linux 6.0 an exec does not join.
  std::error_code ignored;
  if (std::filesystem::read_symlink(self / "ns/time", ignored) !=
      std::filesystem::read_symlink(self / "ns/time_for_children", ignored))
    return 0;
  std::istringstream in(kernel_text(self / "timens_offsets"));
  std::string name;
  for (int64_t seconds = 0, nanoseconds = 0; in >> name >> seconds >> nanoseconds;) {
    if (name == (clock == CLOCK_BOOTTIME ? "boottime" : "monotonic"))
      return (seconds * 1'000'000'000) + nanoseconds;
  }
  return 0;
}

StealMeter::StealMeter(const Host& host, std::vector<uint32_t> cpus)
    : host_(host), cpus_(std::move(cpus)), at_start_(units_stolen()) {}

uint64_t StealMeter::units_stolen() const {
  constexpr size_t kStealColumn = 8;
  uint64_t units = 0;
  for (const std::string& line : kernel_lines(host_.root() / "proc/stat")) {
    if (!line.starts_with("cpu")) break;
    const Strings words = split(line, ' ');
    const auto cpu = parse_integer(words[0].substr(3));
    if (cpu && words.size() > kStealColumn && std::ranges::count(cpus_, *cpu) > 0)
      units += parse_integer(words[kStealColumn]).value_or(0);
  }
  return units;
}

uint64_t StealMeter::so_far() const {
  return (std::max(units_stolen(), at_start_) - at_start_) * steal_unit();
}

uint64_t StealMeter::at_most(uint64_t elapsed) const {
  // A guest that has never been told of any steal may have no steal clock.
  if (units_stolen() == 0) return host_.machine().hypervisor.empty() ? 0 : elapsed * cpus_.size();
  // Each CPU's figure is rounded down.
  return so_far() + (cpus_.size() * steal_unit());
}

}  // namespace pmucheck
