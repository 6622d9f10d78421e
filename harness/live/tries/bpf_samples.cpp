// What a BPF program sees at an overflow, against the sample of the same overflow.

#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include "abi/records/bpf_context.h"
#include "live/bpf/overflow_filter.h"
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
    // s390's sampling facility delivers its last batch when the event's times have stopped.
    const uint64_t least_rise = attempt.pmu == "cpum_sf" && before[kEnabled] > 0 ? 0 : 1;
    if (entry[kError] != 0 || entry[kCount] <= before[kCount] ||
        (is_exact && entry[kCount] != ++runs * attr.sample_period) ||
        entry[kEnabled] < before[kEnabled] + least_rise || entry[kRunning] != entry[kEnabled])
      return fmt::format(
          "bpf_perf_prog_read_value() gives {}, the count {} and the times {} and {}, after {} at "
          "{}",
          static_cast<int64_t>(entry[kError]), entry[kCount], entry[kEnabled], entry[kRunning],
          before[kCount], before[kEnabled]);
    return "";
  };
  return judge_runs(attempt, log, judge, by_link ? std::optional(kCookieValue) : std::nullopt);
}

/// A compiler loads only the bytes of a field that the program uses. `bytes` is their number.
Ending load_narrowly(const Attempt& attempt) {
  const uint64_t bytes = attempt.setting("bytes", 4);
  const uint8_t width = bytes == 1 ? BPF_B : (bytes == 2 ? BPF_H : BPF_W);
  const int low_end = std::endian::native == std::endian::big ? 8 - static_cast<int>(bytes) : 0;
  BpfLog log(attempt.attr, 4);
  int at = 0;
  for (const int field : {bpf_context().sample_period, bpf_context().addr}) {
    log.code().load(kR0, kR6, field).store(kR7, at, kR0);
    log.code().load(kR0, kR6, field + low_end, width).store(kR7, at + 8, kR0);
    at += 16;
  }
  return judge_runs(attempt, log, [&](const BpfLog::Entry& entry, const OwnEvent::Record&) {
    const uint64_t mask = (uint64_t{1} << (8 * bytes)) - 1;
    if (entry[1] == (entry[0] & mask) && entry[3] == (entry[2] & mask)) return std::string();
    return fmt::format(
        "loads of {} bytes give {:#x} of sample_period {:#x}, and {:#x} of addr {:#x}", bytes,
        entry[1], entry[0], entry[3], entry[2]);
  });
}

/// IOC_REFRESH gives an event `value` samples, and the overflows that a program drops are none.
Ending refresh_filtered(const Attempt& attempt) {
  const uint64_t allowed = attempt.setting("value");
  OwnEvent event(attempt.attr);
  OverflowFilter filter(attempt.attr, 0);
  if (!event || filter.attach({.keeps = "half"}, {event.fd()}) != 0 ||
      ioctl(event.fd(), PERF_EVENT_IOC_REFRESH, allowed) != 0)
    return Ending::unprepared();
  work_here(work_for(attempt.attr, 8 * allowed));
  event.disable();
  const size_t samples = event.take_samples().size();
  if (samples == allowed) return {};
  return Ending::wrong(fmt::format("{} samples follow an IOC_REFRESH of {}", samples, allowed));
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
  return {{"bpf-context", compare_context},
          {"bpf-narrow-load", load_narrowly},
          {"bpf-refresh", refresh_filtered},
          {"bpf-branches", compare_branches}};
}

}  // namespace pmucheck
