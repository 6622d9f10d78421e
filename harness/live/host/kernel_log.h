#pragma once

#include <cstdint>
#include <optional>

#include "base/file.h"

namespace pmucheck {

/// The kernel's messages from now on. There are none where the log is closed to us.
class KernelLog {
 public:
  KernelLog();
  [[nodiscard]] bool is_readable() const { return static_cast<bool>(log_); }
  /// Those that came since the last call.
  Strings take();

 private:
  Fd log_;
};

std::optional<uint64_t> kernel_taint();

}  // namespace pmucheck
