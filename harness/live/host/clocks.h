#pragma once

#include <cstdint>
#include <ctime>
#include <vector>

#include "live/host/host.h"

namespace pmucheck {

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

}  // namespace pmucheck
