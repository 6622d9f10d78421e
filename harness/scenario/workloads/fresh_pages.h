#pragma once

#include "base/error.h"
#include "base/mapping.h"

namespace pmucheck {

/// Pages whose first touch is a page fault. A few are given back and used again, so any number of
/// faults takes little memory.
class FreshPages {
 public:
  static constexpr size_t kPages = 64;

  FreshPages() {
    if (!memory_) throw_errno("map memory to fault on");
    madvise(memory_.data(), memory_.size(), MADV_NOHUGEPAGE);
  }

  char* next() {
    if (used_ == kPages) {
      if (madvise(memory_.data(), memory_.size(), MADV_DONTNEED) != 0)
        throw_errno("give back the pages to fault on");
      used_ = 0;
    }
    return memory_.data() + (page_ * used_++);
  }
  [[nodiscard]] const Mapping& memory() const { return memory_; }

 private:
  size_t page_ = page_size();
  Mapping memory_{kPages * page_, MAP_PRIVATE | MAP_ANONYMOUS};
  size_t used_ = 0;
};

}  // namespace pmucheck
