#pragma once

#include <string>

#include "base/json.h"

namespace pmucheck {

/// A run's progress as lines of JSON. Each line is flushed before the run goes on, so that the
/// reader knows which case was running when a machine hung.
class Journal {
 public:
  /// With an empty path it writes nothing.
  explicit Journal(const std::string& path);
  void write(const Json& line) const;

 private:
  std::string path_;
  Fd file_;
};

}  // namespace pmucheck
