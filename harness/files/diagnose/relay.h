#pragma once

#include <future>

#include "base/file.h"

namespace pmucheck {

/// Stands between perf and one of our own descriptors, as perf's standard output.
class Relay {
 public:
  /// With `keeps`, it is a pipe whose bytes are also kept in a temporary file. Without, it is a
  /// socket, which perf does not take for the place of its recording.
  Relay(int destination, bool keeps);

  [[nodiscard]] int entrance() const { return entrance_.get(); }
  /// Call this after perf has been forked with entrance() as its standard output.
  void start();
  /// Call this after perf has ended. Throws HarnessError if the copy could not be written.
  void finish();
  [[nodiscard]] Path kept() const;

 private:
  void pass_on();

  int destination_;
  Fd entrance_;
  Fd exit_;
  Fd copy_;
  std::string copy_error_;  // why the copy was given up, while perf's output went on
  std::pair<Fd, Fd> ending_;
  std::future<void> thread_;
};

}  // namespace pmucheck
