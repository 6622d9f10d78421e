#pragma once

#include <map>
#include <string>

#include "abi/records/machine.h"
#include "base/yaml.h"

// The globs by which profiles, known issues and the command line pick machines and cases.
namespace pmucheck {

/// Globs that a machine must meet: arch, vendor, cpu, cpus, hypervisor, modelled and kernel.
class MachineMatch {
 public:
  MachineMatch() = default;
  explicit MachineMatch(const Node& node);
  [[nodiscard]] bool fits(const Machine& machine) const;

 private:
  std::map<std::string, Strings> globs_;
};

/// Whether a glob selects an id. An id selects those that a PMU's name was appended to.
bool selects(const std::string& glob, const std::string& id);
bool selects_any(const Strings& globs, const std::string& id);

}  // namespace pmucheck
