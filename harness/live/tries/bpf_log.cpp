#include "live/tries/bpf_log.h"

#include <bpf/bpf.h>

namespace pmucheck {

// Element 0 has the number of runs, and the entries follow it.
BpfLog::BpfLog(const Attr& attr, size_t words)
    : type_(program_type_for(attr)),
      words_(words),
      map_(new_bpf_map(BPF_MAP_TYPE_ARRAY, static_cast<uint32_t>(8 * words), kEntries + 1)) {
  const Entry unwritten(words, kUnwritten);
  for (uint32_t key = 1; key <= kEntries; ++key)
    bpf_map_update_elem(map_.get(), &key, unwritten.data(), BPF_ANY);
  code_.copy(kR6, kR1).only_in(is_traced(attr) ? static_cast<uint32_t>(getpid()) : 0);
  code_.set(kR0, 0).element(kR7, map_).count(kR7, 0).load(kR0, kR7, 0).element(kR7, map_);
}

std::optional<Ending> BpfLog::attach(int event, std::optional<uint64_t> cookie) {
  if (!code_.has_its_helpers(type_) || (cookie && !has_perf_links())) return Ending::untried();
  if (!program_) program_ = code_.exit_with(1).load_as(type_);
  if (!program_) return Ending::unprepared();
  if (cookie ? (link_ = attach_by_link(program_, event, *cookie)).get() >= 0
             : attach_by_ioctl(program_, event))
    return std::nullopt;
  return Ending::of(false);
}

uint64_t BpfLog::runs() const { return bpf_element(map_, 0, words_).at(0); }

std::vector<BpfLog::Entry> BpfLog::entries() const {
  std::vector<Entry> entries;
  for (uint32_t key = 1; key <= std::min<uint64_t>(runs(), kEntries); ++key)
    entries.push_back(bpf_element(map_, key, words_));
  return entries;
}

std::optional<int32_t> run_bpf_here(const BpfCode& code) {
  const Fd program = code.load_as(BPF_PROG_TYPE_RAW_TRACEPOINT);
  bpf_test_run_opts run;
  std::memset(&run, 0, sizeof run);
  run.sz = sizeof run;
  if (!program || bpf_prog_test_run_opts(program.get(), &run) != 0) return std::nullopt;
  return static_cast<int32_t>(run.retval);
}

bool put_event(const Fd& array, uint32_t index, int event) {
  return bpf_map_update_elem(array.get(), &index, &event, BPF_ANY) == 0;
}

}  // namespace pmucheck
