// What a BPF program sees at an overflow, against the sample of the same overflow.

#include "abi/records/bpf_context.h"
#include "live/tries/bpf_log.h"

namespace pmucheck {
namespace {

Ending compare_context(const Attempt& attempt) {
  enum Word : uint8_t {
    kPeriod,
    kAddress,
    kCookie,
    kError,
    kCount,
    kEnabled,
    kRunning,
    kRegisters
  };
  constexpr uint64_t kCookieValue = 0x706d'7563'6f6f'6b69;
  const Attr& attr = attempt.attr;
  const bool by_link = attempt.setting("by_link") != 0;
  const BpfContext context = bpf_context();
  BpfLog log(attr, kRegisters + (static_cast<size_t>(context.sample_period) / 8));
  BpfCode& code = log.code();
  if (by_link) code.copy(kR1, kR6).call(BPF_FUNC_get_attach_cookie).store(kR7, 8 * kCookie, kR0);
  if (!is_traced(attr)) {
    code.load(kR0, kR6, context.sample_period).store(kR7, 8 * kPeriod, kR0);
    code.load(kR0, kR6, context.addr).store(kR7, 8 * kAddress, kR0);
    code.copy(kR1, kR6).copy(kR2, kR7, 8 * kCount).set(kR3, sizeof(bpf_perf_event_value));
    code.call(BPF_FUNC_perf_prog_read_value).store(kR7, 8 * kError, kR0);
    for (int at = 0; at < context.sample_period; at += 8)
      code.load(kR0, kR6, at).store(kR7, (8 * kRegisters) + at, kR0);
  }
  BpfLog::Entry last(kRegisters);
  uint64_t runs = 0;
  const auto judge = [&](const BpfLog::Entry& entry,
                         const OwnEvent::Record& sample) -> std::string {
    const BpfLog::Entry before = std::exchange(last, entry);
    if (by_link && entry[kCookie] != kCookieValue)
      return fmt::format("the cookie is {:#x}, and not {:#x}", entry[kCookie], kCookieValue);
    if (is_traced(attr)) return "";
    const uint64_t period = attr.samples(abi::sample::kPeriod) ? sample.period : attr.sample_period;
    if (entry[kPeriod] != (kind_of(attr) == Kind::kClock ? period_in_effect(attr) : period))
      return fmt::format("sample_period is {}, and the sample's {}", entry[kPeriod], period);
    if (attr.samples(abi::sample::kAddr) && entry[kAddress] != sample.addr)
      return fmt::format("addr is {:#x}, and the sample's {:#x}", entry[kAddress], sample.addr);
    if (std::count(entry.begin() + kRegisters, entry.end(), sample.ip) == 0)
      return fmt::format("no register holds the sample's address {:#x}", sample.ip);
    const bool is_exact = kind_of(attr) == Kind::kSoftware && !attr.has(abi::flag::kFreq);
    if (entry[kError] != 0 || entry[kCount] <= before[kCount] ||
        (is_exact && entry[kCount] != ++runs * attr.sample_period) ||
        entry[kEnabled] <= before[kEnabled] || entry[kRunning] != entry[kEnabled])
      return fmt::format(
          "bpf_perf_prog_read_value() gives {}, the count {} and the times {} and {}, after {} at "
          "{}",
          static_cast<int64_t>(entry[kError]), entry[kCount], entry[kEnabled], entry[kRunning],
          before[kCount], before[kEnabled]);
    return "";
  };
  return judge_runs(attempt, log, judge, by_link ? std::optional(kCookieValue) : std::nullopt);
}

/// `frames` is the room, in branches. The program also asks for the size of the whole stack.
Ending compare_branches(const Attempt& attempt) {
  constexpr size_t kWordsOfBranch = 3;
  const size_t room = attempt.setting("frames", 32);
  BpfLog log(attempt.attr, 2 + (kWordsOfBranch * room));
  BpfCode& code = log.code();
  code.copy(kR1, kR6).set(kR2, 0).set(kR3, 0).set(kR4, BPF_F_GET_BRANCH_RECORDS_SIZE);
  code.call(BPF_FUNC_read_branch_records).store(kR7, 0, kR0);
  code.copy(kR1, kR6).copy(kR2, kR7, 16).set(kR3, static_cast<int64_t>(8 * kWordsOfBranch * room));
  code.set(kR4, 0).call(BPF_FUNC_read_branch_records).store(kR7, 8, kR0);
  return judge_runs(attempt, log, [&](const BpfLog::Entry& entry, const OwnEvent::Record& sample) {
    const size_t size = sample.all_branches.size();
    if (size == 0 && static_cast<int64_t>(entry[1]) <= 0) return std::string();
    if (entry[0] != 8 * kWordsOfBranch * size ||
        entry[1] != 8 * kWordsOfBranch * std::min(size, room))
      return fmt::format(
          "bpf_read_branch_records() gives the size {} and copies {}, for {} branches",
          static_cast<int64_t>(entry[0]), static_cast<int64_t>(entry[1]), size);
    for (size_t i = 0; i < std::min(size, room); ++i) {
      const uint64_t* seen = &entry[2 + (kWordsOfBranch * i)];
      const Branch& due = sample.all_branches[i];
      if (seen[0] != due.from || seen[1] != due.to)
        return fmt::format(
            "branch {} goes from {:#x} to {:#x}, and the sample's from {:#x} to {:#x}", i, seen[0],
            seen[1], due.from, due.to);
    }
    return std::string();
  });
}

}  // namespace

TriedPrograms programs_on_bpf_samples() {
  return {{"bpf-context", compare_context}, {"bpf-branches", compare_branches}};
}

}  // namespace pmucheck
