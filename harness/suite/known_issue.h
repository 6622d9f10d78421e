#pragma once

#include <map>
#include <string>
#include <vector>

#include "records/machine.h"
#include "suite/yaml.h"

namespace pmucheck {

/// Globs that a machine must meet: arch, vendor, cpu, hypervisor and kernel.
class MachineMatch {
 public:
  MachineMatch() = default;
  explicit MachineMatch(const Node& node);
  [[nodiscard]] bool fits(const Machine& machine) const;

 private:
  std::map<std::string, Strings> globs_;
};

/// One way in which some cases are known to break.
struct KnownIssue {
  Strings cases;  // globs
  std::string shape;
  std::string about;
  std::string source;
  std::string since;  // the first release that has the fault
  Strings fixed_in;   // the first mainline release with the fix, then those of stable series
  MachineMatch match;
  std::string ticket;
  std::string expires;      // YYYY-MM-DD
  bool occasional = false;  // it shows only at times, so a pass does not make it stale
  std::string from;         // file and line

  /// Whether a kernel of this release should be free of the fault.
  [[nodiscard]] bool is_ruled_out_in(const std::string& release) const;
};

std::vector<KnownIssue> parse_known_issues(const Node& list);
/// The list in `file`, or the built-in one if `file` is empty.
std::vector<KnownIssue> load_known_issues(const std::string& file);

/// Whether a glob selects an id. An id selects those that a PMU's name was appended to.
bool selects(const std::string& glob, const std::string& id);
bool selects_any(const Strings& globs, const std::string& id);

}  // namespace pmucheck
