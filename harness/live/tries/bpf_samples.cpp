// What a BPF program sees at an overflow, against the sample of the same overflow.

#include <bpf/bpf.h>

#include <set>

#include "abi/records/bpf_context.h"
#include "live/tries/bpf_log.h"
#include "oracle/numbers.h"
#include "scenario/workloads/self.h"

namespace pmucheck {
namespace {

using Words64 = std::vector<uint64_t>;
/// Says what is wrong with one run of a program, or nothing.
using JudgeRun = std::function<std::string(const BpfLog::Entry&, const OwnEvent::Record&)>;

/// Samples some work under the program, and judges each of its runs beside its sample.
Ending judge_runs(const Attempt& attempt, BpfLog& log, const JudgeRun& judge,
                  std::optional<uint64_t> cookie = std::nullopt) {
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

/// The frames that a stack helper must give under these flags, into room for so many.
Words64 frames_due(const OwnEvent::Record& sample, uint64_t flags, size_t room) {
  const uint64_t wanted = (flags & BPF_F_USER_STACK) != 0 ? abi::kContextUser : abi::kContextKernel;
  uint64_t context = 0;
  uint64_t skipped = 0;
  Words64 frames;
  for (const uint64_t entry : sample.chain) {
    if (entry >= abi::kContextMax) {
      context = entry;
    } else if (context == wanted && skipped++ >= (flags & BPF_F_SKIP_FIELD_MASK) &&
               frames.size() < room) {
      frames.push_back(entry);
    }
  }
  return frames;
}

std::string frames_text(std::span<const uint64_t> frames) {
  Strings words;
  for (const uint64_t frame : frames) {
    if (frame != 0) words.push_back(fmt::format("{:x}", frame));
  }
  return "[" + first_few(words, 4) + "]";
}

/// What is wrong with a buffer that must hold these frames, and zeros after them.
std::string misfit_of_stack(const char* source, std::span<const uint64_t> seen, Words64 due) {
  due.resize(seen.size());
  if (std::ranges::equal(seen, due)) return "";
  return fmt::format("{} has {}, and the sample {}", source, frames_text(seen), frames_text(due));
}

uint64_t stack_flags(const Attempt& attempt) {
  return attempt.setting("helper_flags") |
         (attempt.setting("kernel_stack") != 0 ? 0 : BPF_F_USER_STACK);
}

Ending compare_stacks(const Attempt& attempt) {
  const size_t room = attempt.setting("frames", 32);
  const uint64_t flags = stack_flags(attempt);
  BpfLog log(attempt.attr, 1 + room);
  log.code().copy(kR1, kR6).copy(kR2, kR7, 8).set(kR3, static_cast<int64_t>(8 * room));
  log.code().set(kR4, static_cast<int64_t>(flags)).call(BPF_FUNC_get_stack).store(kR7, 0, kR0);
  return judge_runs(attempt, log, [&](const BpfLog::Entry& entry, const OwnEvent::Record& sample) {
    const Words64 due = frames_due(sample, flags, room);
    const auto result = static_cast<int64_t>(entry[0]);
    if (due.empty() ? result > 0 : entry[0] != 8 * due.size())
      return fmt::format("bpf_get_stack() gives {} for {} frames", result, due.size());
    return misfit_of_stack("bpf_get_stack()", std::span(entry).subspan(1), due);
  });
}

/// The map must list the ids that the program was given, and forget each that is deleted.
Ending judge_stack_map(const Fd& stacks, size_t room, const std::map<uint32_t, Words64>& stored) {
  std::set<uint32_t> listed;
  uint32_t key = 0;
  while (listed.size() <= stored.size() &&
         bpf_map_get_next_key(stacks.get(), listed.empty() ? nullptr : &key, &key) == 0) {
    if (!listed.insert(key).second) return Ending::wrong("the stack map lists an id twice");
  }
  for (const auto& [id, frames] : stored) {
    const Words64 seen = bpf_element(stacks, id, room);
    if (seen.empty() || !listed.contains(id))
      return Ending::wrong(fmt::format("the stack map does not have or list the id {}", id));
    if (const std::string wrong = misfit_of_stack("the stack map", seen, frames); !wrong.empty())
      return Ending::wrong(wrong);
    if (bpf_map_delete_elem(stacks.get(), &id) != 0 || !bpf_element(stacks, id, room).empty())
      return Ending::wrong(fmt::format("the id {} cannot be deleted from the stack map", id));
  }
  return listed.size() == stored.size() ? Ending{}
                                        : Ending::wrong("the stack map lists an unused id");
}

/// `others` is the number of the map's buckets. In a single one, every other stack collides.
Ending compare_stack_ids(const Attempt& attempt) {
  const size_t room = attempt.setting("frames", 32);
  const uint64_t flags = stack_flags(attempt);
  const bool reuses = (flags & BPF_F_REUSE_STACKID) != 0;
  const auto buckets = static_cast<uint32_t>(attempt.setting("others", 1024));
  const Fd stacks = new_bpf_map(BPF_MAP_TYPE_STACK_TRACE, static_cast<uint32_t>(8 * room), buckets);
  BpfLog log(attempt.attr, 1);
  log.code().copy(kR1, kR6).map(kR2, stacks).set(kR3, static_cast<int64_t>(flags));
  log.code().call(BPF_FUNC_get_stackid).store(kR7, 0, kR0);
  std::map<uint32_t, Words64> stored;
  uint64_t collisions = 0;
  const Ending ending =
      judge_runs(attempt, log, [&](const BpfLog::Entry& entry, const OwnEvent::Record& sample) {
        const Words64 due = frames_due(sample, flags, room);
        const auto id = static_cast<int32_t>(entry[0]);
        const auto known = std::ranges::find(stored, due, &decltype(stored)::value_type::second);
        bool is_right = id == -EFAULT;
        if (!due.empty() && known != stored.end()) {
          is_right = std::cmp_equal(id, known->first);
        } else if (!due.empty() && id < 0) {
          // A replaced bucket is freed only after its successor has been taken.
          const bool is_full = stored.size() == buckets;
          is_right =
              (id == -EEXIST && !reuses && !stored.empty()) || (id == -ENOMEM && reuses && is_full);
          ++collisions;
        } else if (!due.empty()) {
          is_right = reuses || !stored.contains(static_cast<uint32_t>(id));
          stored[static_cast<uint32_t>(id)] = due;
        }
        return is_right
                   ? std::string()
                   : fmt::format("bpf_get_stackid() gives {} for the stack {}, which is {}", id,
                                 frames_text(due), known != stored.end() ? "in the map" : "new");
      });
  if (!ending.is_well()) return ending;
  if (buckets >= 1024 && 2 * collisions > BpfLog::kEntries)
    return Ending::wrong(fmt::format("{} stacks collide in a map of {}", collisions, buckets));
  return judge_stack_map(stacks, room, stored);
}

/// The first frame is in this program. The kernel may give its bare address only from an NMI.
Ending compare_build_ids(const Attempt& attempt) {
  constexpr size_t kFrames = 3;
  const std::vector<uint8_t> build_id = own_build_id();
  if (build_id.empty()) return Ending::untried();
  std::array<bpf_stack_build_id, kFrames> frames{};
  BpfLog log(attempt.attr, 1 + (sizeof frames / 8));
  log.code().copy(kR1, kR6).copy(kR2, kR7, 8).set(kR3, sizeof frames);
  log.code()
      .set(kR4, BPF_F_USER_STACK | BPF_F_USER_BUILD_ID)
      .call(BPF_FUNC_get_stack)
      .store(kR7, 0, kR0);
  uint64_t named = 0;
  const WorkLog& work = work_here(work_for(attempt.attr, 0));
  const auto own_functions = work.work().ranges;
  const Ending ending =
      judge_runs(attempt, log, [&](const BpfLog::Entry& entry, const OwnEvent::Record& sample) {
        std::memcpy(frames.data(), &entry[1], sizeof frames);
        const Words64 due = frames_due(sample, BPF_F_USER_STACK, kFrames);
        if (entry[0] != due.size() * sizeof frames[0])
          return fmt::format("bpf_get_stack() gives {} for {} frames",
                             static_cast<int64_t>(entry[0]), due.size());
        for (size_t i = 0; i < due.size(); ++i) {
          const auto holds_it = [&](const AddressRange& range) { return range.holds(due[i]); };
          if (std::ranges::none_of(own_functions, holds_it)) continue;
          const bpf_stack_build_id& frame = frames.at(i);
          const bool is_named = frame.status == BPF_STACK_BUILD_ID_VALID;
          // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in this program.
          const uint64_t offset = offset_in_program(reinterpret_cast<const void*>(due[i]));
          named += is_named ? 1 : 0;
          if (is_named ? frame.offset != offset ||
                             !std::equal(build_id.begin(), build_id.end(), frame.build_id)
                       : frame.status != BPF_STACK_BUILD_ID_IP || frame.ip != due[i])
            return fmt::format(
                "frame {} has status {} and offset {:#x}, where this program's build id and {:#x} "
                "are due",
                i, frame.status, uint64_t{frame.offset}, offset);
        }
        return std::string();
      });
  if (!ending.is_well()) return ending;
  return named > 0 ? Ending{} : Ending::wrong("no frame of this program has its build id");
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
          {"bpf-stack", compare_stacks},
          {"bpf-stack-id", compare_stack_ids},
          {"bpf-build-ids", compare_build_ids},
          {"bpf-branches", compare_branches}};
}

}  // namespace pmucheck
