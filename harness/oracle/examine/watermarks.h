#pragma once

#include <algorithm>

#include "abi/records/attr.h"

namespace pmucheck {

/// The kernel wakes its reader each time that the ring's head passes a multiple of the watermark.
inline uint64_t watermarks_passed(const Attr& attr, uint64_t bytes) {
  return bytes == 0 ? 0 : (bytes - 1) / std::max<uint64_t>(attr.wakeup, 1);
}

}  // namespace pmucheck
