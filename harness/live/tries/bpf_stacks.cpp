// The stack helpers of BPF, against the call chains of samples.
//
// On a perf event that samples CALLCHAIN the helpers copy the sample's own chain, and on any other
// they walk the stack themselves. In the first way they also copy its markers of context, which a
// try accepts only under the setting `markers`.

#include <bpf/bpf.h>

#include <set>

#include "live/tries/bpf_log.h"
#include "scenario/workloads/self.h"

namespace pmucheck {
namespace {

using Words64 = std::vector<uint64_t>;

/// The most frames that a chain can have.
uint64_t longest_chain(const Host& host) {
  constexpr uint64_t kUsual = 127;
  return kernel_number(host.sysctl_file("perf_event_max_stack")).value_or(kUsual);
}

/// What a try asks of a helper.
struct StackRequest {
  explicit StackRequest(const Attempt& attempt)
      : longest(longest_chain(attempt.host)),
        room(attempt.setting("frames", longest)),
        flags(attempt.setting("helper_flags") |
              (attempt.setting("kernel_stack") != 0 ? 0 : BPF_F_USER_STACK)),
        accepts_markers(attempt.setting("markers") != 0) {}

  [[nodiscard]] Words64 frames_of(const Words64& chain, bool with_marker = false) const {
    const uint64_t wanted =
        (flags & BPF_F_USER_STACK) != 0 ? abi::kContextUser : abi::kContextKernel;
    uint64_t context = 0;
    uint64_t skipped = 0;
    Words64 frames;
    for (const uint64_t entry : chain) {
      if (entry >= abi::kContextMax) context = entry;
      if (context == wanted && (with_marker || entry != wanted) &&
          skipped++ >= (flags & BPF_F_SKIP_FIELD_MASK) && frames.size() < room)
        frames.push_back(entry);
    }
    return frames;
  }
  /// A kernel that copies a whole chain into too little room must still stay inside the entry.
  [[nodiscard]] size_t words_of_entry() const { return 2 + room + longest; }
  /// Writes the result of bpf_get_stack() to the entry's second word, and the frames after it.
  void log_stack(BpfCode& code) const {
    code.copy(kR1, kR6).copy(kR2, kR7, 16).set(kR3, static_cast<int64_t>(8 * room));
    code.set(kR4, static_cast<int64_t>(flags & ~uint64_t{BPF_F_REUSE_STACKID}))
        .call(BPF_FUNC_get_stack)
        .store(kR7, 8, kR0);
  }

  size_t longest;
  size_t room;  // in frames
  uint64_t flags;
  bool accepts_markers;
};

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

/// For an event without CALLCHAIN: the chain that an earlier run with it had at each address of the
/// workload's inner functions. Their first three frames are the same in every run.
std::map<uint64_t, Words64> chains_by_address(const Attempt& attempt) {
  Attr attr = attempt.attr;
  attr.sample_type |= abi::sample::kCallchain;
  const Workload workload = work_for(attr, 100);
  std::map<uint64_t, Words64> chains;
  std::vector<AddressRange> functions;
  for (const OwnEvent::Record& sample :
       OwnEvent(attr).samples_over([&] { functions = work_here(workload).work().ranges; })) {
    const auto is_inner = [&](const AddressRange& each) {
      return each.holds(sample.ip) && !each.caller.empty();
    };
    if (std::ranges::any_of(functions, is_inner)) chains[sample.ip] = sample.chain;
  }
  return chains;
}

Ending compare_stacks(const Attempt& attempt) {
  const StackRequest request(attempt);
  const bool has_chain = attempt.attr.samples(abi::sample::kCallchain);
  const auto earlier = has_chain ? std::map<uint64_t, Words64>() : chains_by_address(attempt);
  BpfLog log(attempt.attr, request.words_of_entry());
  request.log_stack(log.code());
  uint64_t compared = 0;
  const auto judge = [&](const BpfLog::Entry& entry, const OwnEvent::Record& sample) {
    if (entry[2 + request.room] != BpfLog::kUnwritten)
      return std::string("bpf_get_stack() writes beyond its buffer");
    if (!has_chain && !earlier.contains(sample.ip)) return std::string();
    ++compared;
    const auto misfit = [&](bool with_marker) {
      const Words64 due =
          request.frames_of(has_chain ? sample.chain : earlier.at(sample.ip), with_marker);
      const auto result = static_cast<int64_t>(entry[1]);
      std::string wrong =
          misfit_of_stack("bpf_get_stack()", std::span(entry).subspan(2, request.room), due);
      if (!wrong.empty() || (due.empty() ? result <= 0 : entry[1] == 8 * due.size())) return wrong;
      return fmt::format("bpf_get_stack() gives {} for {} frames", result, due.size());
    };
    return request.accepts_markers && misfit(true).empty() ? "" : misfit(false);
  };
  const Ending ending = judge_runs(attempt, log, judge);
  return ending.is_well() && compared == 0 ? Ending::untried() : ending;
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

/// Each id must stand for the frames that bpf_get_stack() gives in the same run. `others` is the
/// number of the map's buckets, and in a single one every other stack collides.
Ending compare_stack_ids(const Attempt& attempt) {
  const StackRequest request(attempt);
  const bool reuses = (request.flags & BPF_F_REUSE_STACKID) != 0;
  const auto buckets = static_cast<uint32_t>(attempt.setting("others", 1024));
  const Fd stacks =
      new_bpf_map(BPF_MAP_TYPE_STACK_TRACE, static_cast<uint32_t>(8 * request.room), buckets);
  BpfLog log(attempt.attr, request.words_of_entry());
  log.code().copy(kR1, kR6).map(kR2, stacks).set(kR3, static_cast<int64_t>(request.flags));
  log.code().call(BPF_FUNC_get_stackid).store(kR7, 0, kR0);
  request.log_stack(log.code());
  std::map<uint32_t, Words64> stored;
  std::set<Words64> collided;
  const auto judge = [&](const BpfLog::Entry& entry, const OwnEvent::Record& /*sample*/) {
    const auto bytes =
        std::clamp<int64_t>(static_cast<int64_t>(entry[1]), 0, 8 * std::ssize(entry) - 16);
    const Words64 due(entry.begin() + 2, entry.begin() + 2 + (bytes / 8));
    const auto id = static_cast<int32_t>(entry[0]);
    const auto known = std::ranges::find(stored, due, &decltype(stored)::value_type::second);
    bool is_right = id == -EFAULT;
    if (!due.empty() && known != stored.end()) {
      is_right = std::cmp_equal(id, known->first);
    } else if (!due.empty() && id < 0) {
      // A bucket that is replaced is freed only after its successor has been taken.
      is_right =
          reuses ? id == -ENOMEM && stored.size() == buckets : id == -EEXIST && !stored.empty();
      collided.insert(due);
    } else if (!due.empty()) {
      is_right = reuses || !stored.contains(static_cast<uint32_t>(id));
      stored[static_cast<uint32_t>(id)] = due;
    }
    return is_right ? std::string()
                    : fmt::format("bpf_get_stackid() gives {} for the stack {}, which is {}", id,
                                  frames_text(due), known != stored.end() ? "in the map" : "new");
  };
  if (Ending ending = judge_runs(attempt, log, judge); !ending.is_well()) return ending;
  // By chance, about one new stack in thirty meets a bucket that is taken.
  if (buckets >= 1024 && collided.size() > 1 + (stored.size() / 2))
    return Ending::wrong(fmt::format("{} stacks collide with {} in a map of {}", collided.size(),
                                     stored.size(), buckets));
  return judge_stack_map(stacks, request.room, stored);
}

/// The kernel may give a frame's bare address, where it cannot take the mmap lock.
Ending compare_build_ids(const Attempt& attempt) {
  constexpr size_t kFrames = 3;
  const std::vector<uint8_t> build_id = own_build_id();
  if (build_id.empty()) return Ending::untried();
  const auto earlier = chains_by_address(attempt);
  const StackRequest request(attempt);
  std::array<bpf_stack_build_id, kFrames> frames{};
  BpfLog log(attempt.attr, 1 + (sizeof frames / 8));
  log.code().copy(kR1, kR6).copy(kR2, kR7, 8).set(kR3, sizeof frames);
  log.code()
      .set(kR4, BPF_F_USER_STACK | BPF_F_USER_BUILD_ID)
      .call(BPF_FUNC_get_stack)
      .store(kR7, 0, kR0);
  uint64_t named = 0;
  bool has_frames = false;  // Before Linux 6.7, s390 walks no user stack.
  const auto judge = [&](const BpfLog::Entry& entry, const OwnEvent::Record& sample) {
    if (!earlier.contains(sample.ip)) return std::string();
    std::memcpy(frames.data(), &entry[1], sizeof frames);
    Words64 due = request.frames_of(earlier.at(sample.ip));
    due.resize(std::min(due.size(), kFrames));
    has_frames = has_frames || !due.empty();
    if (entry[0] != due.size() * sizeof frames[0])
      return fmt::format("bpf_get_stack() gives {} for {} frames", static_cast<int64_t>(entry[0]),
                         due.size());
    for (size_t i = 0; i < due.size(); ++i) {
      const bpf_stack_build_id& frame = frames.at(i);
      const bool is_named = frame.status == BPF_STACK_BUILD_ID_VALID;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in this program.
      const uint64_t offset = offset_in_program(reinterpret_cast<const void*>(due[i]));
      named += is_named ? 1 : 0;
      if (is_named ? frame.offset != offset ||
                         !std::equal(build_id.begin(), build_id.end(), frame.build_id)
                   : frame.status != BPF_STACK_BUILD_ID_IP || frame.ip != due[i])
        return fmt::format(
            "frame {} has status {} and offset {:#x}, where this program's build id and {:#x} are "
            "due",
            i, frame.status, uint64_t{frame.offset}, offset);
    }
    return std::string();
  };
  if (Ending ending = judge_runs(attempt, log, judge); !ending.is_well() || named > 0)
    return ending;
  return has_frames ? Ending::wrong("no frame of this program has its build id")
                    : Ending::untried();
}

}  // namespace

TriedPrograms programs_on_bpf_stacks() {
  return {{"bpf-stack", compare_stacks},
          {"bpf-stack-id", compare_stack_ids},
          {"bpf-build-ids", compare_build_ids}};
}

}  // namespace pmucheck
