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
  if (cookie) link_ = attach_by_link(program_, event, *cookie);
  if (cookie ? static_cast<bool>(link_) : attach_by_ioctl(program_, event)) return std::nullopt;
  return Ending::of(false);
}

uint64_t BpfLog::runs() const { return bpf_element(map_, 0, words_).at(0); }

std::vector<BpfLog::Entry> BpfLog::entries() const {
  std::vector<Entry> entries;
  for (uint32_t key = 1; key <= std::min<uint64_t>(runs(), kEntries); ++key)
    entries.push_back(bpf_element(map_, key, words_));
  return entries;
}

Ending judge_runs(const Attempt& attempt, BpfLog& log, const JudgeRun& judge,
                  std::optional<uint64_t> cookie) {
  constexpr uint64_t kOverflows = 28;
  static_cast<void>(attempt.settle_on_a_cpu());
  OwnEvent event(attempt.attr);
  if (!event) return Ending::unprepared();
  if (const auto ending = log.attach(event.fd(), cookie)) return *ending;
  const OwnEvent::Records samples = event.samples_over(work_for(attempt.attr, kOverflows));
  if (has_waited(event)) return Ending::untried();
  const std::vector<BpfLog::Entry> entries = log.entries();
  // A ring of 128 KiB has room for as many samples as the log has entries.
  if (entries.empty() || std::min<size_t>(samples.size(), BpfLog::kEntries) != entries.size())
    return Ending::wrong(
        fmt::format("the program ran {} times for {} samples", log.runs(), samples.size()));
  for (size_t i = 0; i < entries.size(); ++i) {
    if (const std::string wrong = judge(entries[i], samples[i]); !wrong.empty())
      return Ending::wrong(fmt::format("in run {} of the program, {}", i + 1, wrong));
  }
  return {};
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
