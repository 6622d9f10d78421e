#pragma once

#include "base/json.h"
#include "report/report.h"

// What a run leaves on the disk while it is under way.
namespace pmucheck {

/// Keeps the report of a run that is under way on the disk, so that it outlives a hang. Each save
/// writes only the results that are new, and the end of the file after them.
class Checkpoint {
 public:
  /// A checkpoint with an empty path saves nothing.
  explicit Checkpoint(Path path) : path_(std::move(path)) {}

  /// The last result may change before the next save, and no other. Throws HarnessError.
  void save(const Report& report);

 private:
  Path path_;
  Fd file_;
  size_t settled_ = 0;  // results
  size_t settled_bytes_ = 0;
  size_t bytes_ = 0;
};

/// A run's progress as lines of JSON. Each line is flushed before the run goes on, so that the
/// reader knows which case was running when a machine hung.
class Journal {
 public:
  /// A journal with an empty path writes nothing.
  explicit Journal(const std::string& path);
  void write(const Json& line) const;

 private:
  std::string path_;
  Fd file_;
};

}  // namespace pmucheck
