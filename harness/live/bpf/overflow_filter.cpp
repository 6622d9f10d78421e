#include "live/bpf/overflow_filter.h"

namespace pmucheck {

OverflowFilter::OverflowFilter(const Attr& attr, uint32_t pid)
    : type_(program_type_for(attr)),
      pid_(pid),
      map_(new_bpf_map(BPF_MAP_TYPE_ARRAY, sizeof(BpfCounts), 1)) {}

int OverflowFilter::attach(const op::AttachBpf& how, const std::vector<int>& events) {
  constexpr int kRuns = offsetof(BpfCounts, runs), kKept = offsetof(BpfCounts, kept);
  BpfCode code;
  code.only_in(pid_).set(kR0, 0).element(kR7, map_).count(kR7, kRuns);
  if (how.keeps == "half") code.load(kR0, kR7, kRuns).exit_if(BPF_JSET, kR0, 1, 0);
  if (how.keeps != "none") code.count(kR7, kKept);
  const Fd program = code.exit_with(how.keeps == "none" ? 0 : 1).load_as(type_);
  if (!program) return errno;
  for (const int event : events) {
    if (how.by == "link" ? !links_.emplace_back(attach_by_link(program, event))
                         : !attach_by_ioctl(program, event))
      return errno;
  }
  return 0;
}

BpfCounts OverflowFilter::counts() const {
  const std::vector<uint64_t> words = bpf_element(map_, 0, 2);
  if (words.empty()) throw_errno("read a BPF map");
  return {words[0], words[1]};
}

}  // namespace pmucheck
