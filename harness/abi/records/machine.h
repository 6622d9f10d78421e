#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace pmucheck {

struct Pmu {
  std::string name;
  uint32_t type = 0;
  bool core = false;           // it samples the CPUs' own events
  std::vector<uint32_t> cpus;  // empty if it serves all
  std::map<std::string, std::string> caps;
};

/// Whether a PMU is a core one by its name, which is all that a recording tells.
inline bool names_a_core_pmu(const std::string& name) {
  return name == "cpu" || name == "cpum_sf" || name.starts_with("cpu_") || name.starts_with("armv");
}

/// Whether `pmu` is of another kind of core than `own`, on a hybrid CPU.
inline bool is_other_core_pmu(const std::string& pmu, const std::string& own) {
  return pmu.starts_with("cpu_") && pmu != own;
}

/// Where records were made. What is not known is empty.
struct Machine {
  std::string arch;
  std::string kernel;
  std::string kernel_build;
  std::string perf;  // the version of the perf tool
  std::string cpu_vendor;
  std::string cpu_model;
  std::string microcode;
  std::string hypervisor;
  std::string modelled;                   // the PMU that the lab's QEMU models
  std::vector<std::string> pmu_features;  // among the flags of /proc/cpuinfo
  uint64_t cpus = 0;
  uint64_t page_size = 0;
  uint64_t tick = 0;  // ns
  std::vector<Pmu> pmus;
  std::map<std::string, std::string> sysctls;

  [[nodiscard]] std::vector<Pmu> core_pmus() const {
    std::vector<Pmu> cores;
    for (const Pmu& pmu : pmus) {
      if (pmu.core) cores.push_back(pmu);
    }
    return cores;
  }
};

}  // namespace pmucheck
