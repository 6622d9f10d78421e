#include "verdict/profiles/matching.h"

#include <algorithm>

namespace pmucheck {
namespace {

std::map<std::string, std::string> match_fields(const Machine& machine) {
  return {{"arch", machine.arch},
          {"vendor", machine.cpu_vendor},
          {"cpu", machine.cpu_model},
          {"cpus", std::to_string(machine.cpus)},
          {"hypervisor", machine.hypervisor},
          {"modelled", machine.modelled},
          {"kernel", machine.kernel}};
}

}  // namespace

MachineMatch::MachineMatch(const Node& node) {
  Strings keys;
  for (const auto& [key, field] : match_fields({})) keys.push_back(key);
  node.allow_keys(keys);
  for (const Node& entry : node.entries()) globs_[entry.key()] = entry.texts();
}

bool MachineMatch::fits(const Machine& machine) const {
  return std::ranges::all_of(globs_, [&](const auto& entry) {
    const std::string value = lower(match_fields(machine).at(entry.first));
    return std::ranges::any_of(
        entry.second, [&](const std::string& glob) { return glob_matches(lower(glob), value); });
  });
}

bool selects(const std::string& glob, const std::string& id) {
  return glob_matches(lower(glob), id) || glob_matches(lower(glob) + ".*", id);
}

bool selects_any(const Strings& globs, const std::string& id) {
  return std::ranges::any_of(globs, [&](const std::string& glob) { return selects(glob, id); });
}

}  // namespace pmucheck
