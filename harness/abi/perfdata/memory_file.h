#pragma once

#include <sys/mman.h>

#include "base/error.h"
#include "base/file.h"

namespace pmucheck::perfdata {

/// Bytes that can be opened by a path, for tests and fuzzers.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) : file_(memfd_create("perf.data", MFD_CLOEXEC)) {
    if (!file_) throw_errno("create a file in memory");
    write_all(file_.get(), bytes, "a file in memory");
  }
  [[nodiscard]] Path path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }

 private:
  Fd file_;
};

}  // namespace pmucheck::perfdata
