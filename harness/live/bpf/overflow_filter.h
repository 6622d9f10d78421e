#pragma once

#include "live/bpf/program.h"
#include "scenario/trace.h"

namespace pmucheck {

/// The programs of the step attach-bpf, and the map in which they count.
class OverflowFilter {
 public:
  /// Unless `pid` is 0, a program keeps the overflows of other processes, and does not count them.
  OverflowFilter(const Attr& attr, uint32_t pid);

  /// Gives 0, or the errno with which the kernel refused it.
  int attach(const op::AttachBpf& how, const std::vector<int>& events);
  void detach() { links_.clear(); }
  [[nodiscard]] BpfCounts counts() const;

 private:
  bpf_prog_type type_;
  uint32_t pid_;
  Fd map_;
  std::vector<Fd> links_;
};

}  // namespace pmucheck
