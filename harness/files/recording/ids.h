#pragma once

#include <map>
#include <set>
#include <string>

#include "abi/records/event.h"
#include "abi/records/machine.h"
#include "base/file.h"

namespace pmucheck {

/// The parts of an id that name a recorded event. They are those of the live cases where there
/// are such, so that known issues and rules apply to both.
std::string event_id_parts(const Event& event, const Machine& machine);
/// The part of an id that names a file.
std::string file_id_part(const Path& path);

/// Numbers the names that it has given out before.
class UniqueNames {
 public:
  /// `name`, or else `name`.2, `name`.3 and so on.
  std::string take(const std::string& name);

 private:
  std::set<std::string> taken_;
  std::map<std::string, size_t> repeats_;
};

}  // namespace pmucheck
