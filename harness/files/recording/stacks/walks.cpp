#include "files/recording/stacks/walks.h"

#include <algorithm>
#include <utility>

#include "abi/records/abi.h"

namespace pmucheck {
namespace {

constexpr int kOutlineBits = 14, kPageBits = 12;
constexpr size_t kOutlineSlots = size_t{1} << kOutlineBits;

bool caller_is_aligned(std::span<const uint64_t> user) {
  return user.size() > 2 && user[1] % 16 == 0;
}

/// Where a walk last stood in code.
struct WalkEnd {
  const CodeMap::Object* object = nullptr;
  const CodeMap::Object* callee = nullptr;  // null if it is the sample's own address
  size_t frames = 1;
  bool leaves_the_code = false;  // The chain goes on with addresses that are no code.
};

/// `head` and `tail` are the objects of the first and the last frames of `depth`.
WalkEnd end_of_walk(std::span<const CodeMap::Object* const> head,
                    std::span<const CodeMap::Object* const> tail, size_t depth) {
  // Junk can point into code by chance, so the far end counts only if the near end is sound.
  // POWER's second and third entries are the link register and its slot, either of which is stale.
  size_t last = 0;
  for (size_t i = 1; i < head.size() && i <= last + 2; ++i) last = head[i] != nullptr ? i : last;
  if (last + 1 == head.size()) {
    for (size_t i = tail.size(); i-- > 1;) {
      const size_t frames = depth - tail.size() + i + 1;
      if (tail[i] != nullptr && tail[i - 1] != nullptr && frames > head.size())
        return {tail[i], tail[i - 1], frames, frames < depth};
    }
    // The walk left the code somewhere between the two ends.
    if (depth > head.size() + 1) return {.frames = depth, .leaves_the_code = true};
  }
  return {head[last], last > 0 ? head[last - 1] : nullptr, last + 1, last + 1 < depth};
}

bool is_of_the_runtime(const CodeMap::Object* object) {
  return object != nullptr &&
         (object->role == CodeMap::Role::kLibc || object->role == CodeMap::Role::kLoader);
}

/// Whether a walk stops below libc's call of main(). A static program holds its own libc.
bool is_short_of_main(const WalkEnd& end) {
  using enum CodeMap::Role;
  if (end.object == nullptr) return false;
  // A libc that has frame pointers leads on to the program's _start.
  if (end.object->role == kDynamicProgram) return end.frames < 3 || !is_of_the_runtime(end.callee);
  return end.object->role == kLibrary;
}

bool is_broken_walk(const WalkEnd& end, bool in_main_thread) {
  // ld.so runs before the program has a frame, and the vDSO has frame pointers.
  if (end.frames == 1)
    return end.object->role != CodeMap::Role::kLoader &&
           end.object->role != CodeMap::Role::kKernels;
  if (!is_short_of_main(end)) return false;
  // Any library can start a thread, so another thread's walk may rightly end in it.
  if (end.object->role == CodeMap::Role::kLibrary) return in_main_thread;
  if (end.callee == nullptr || end.callee->name != end.object->name) return true;
  // Go's stacks, and other coroutines', end cleanly after a few of the program's own frames.
  return in_main_thread && (end.leaves_the_code || end.frames == 2);
}

}  // namespace

[[gnu::always_inline]] inline void Walks::keep(const Origin& origin, size_t depth,
                                               std::span<const uint64_t> user) {
  constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
  const size_t size = user.size();
  uint64_t hash = ((uint64_t{origin.pid} << 32) + (size << 16) + depth) * kMixer;
  hash +=
      (origin.event * 4) + (origin.pid == origin.tid ? 2 : 0) + (caller_is_aligned(user) ? 1 : 0);
  const auto mix = [&](uint64_t frame) { hash = (hash * kMixer) + (frame >> kPageBits); };
  for (size_t i = 0; i < std::min(kHead, size); ++i) mix(user[i]);
  for (size_t i = std::max(kHead + kTail, size) - kTail; i < size; ++i) mix(user[i]);
  for (size_t place = (hash * kMixer) >> (64 - kOutlineBits);;
       place = (place + 1) % kOutlineSlots) {
    Slot& slot = slots_[place];
    if (slot.chains == 0) {
      keep_new(place, hash, origin, depth, user);
      return;
    }
    if (slot.hash == hash) {
      ++slot.chains;
      return;
    }
  }
}

[[gnu::noinline]] void Walks::keep_new(size_t place, uint64_t hash, const Origin& origin,
                                       size_t depth, std::span<const uint64_t> user) {
  Outline outline{origin.pid,
                  static_cast<uint16_t>(origin.event),
                  static_cast<uint16_t>(depth),
                  static_cast<uint32_t>(user.size()),
                  origin.pid == origin.tid,
                  caller_is_aligned(user)};
  for (size_t i = 0; i < kHead + kTail; ++i) {
    // An index before the first frame wraps around, and so is past the last.
    const size_t index = i < kHead ? i : user.size() + i - kHead - kTail;
    outline.pages[i] = index < user.size() ? user[index] >> kPageBits << kPageBits : 0;
  }
  slots_[place] = {hash, 1};
  waiting_.emplace_back(place, outline);
  if (waiting_.size() >= kOutlineSlots / 2) settle();
}

void Walks::add(Samples samples) {
  if (slots_.empty()) slots_.resize(kOutlineSlots);
  for (const Sample& sample : samples) {
    const std::span<const uint64_t> chain = sample.callchain;
    size_t at = 0;
    size_t depth = 0;  // The markers of context do not count against sample_max_stack.
    for (; at < chain.size(); ++at) {
      if (chain[at] < abi::kContextMax) {
        ++depth;
      } else if (chain[at] == abi::kContextUser || chain[at] == abi::kContextUserDeferred) {
        break;
      }
    }
    if (at < chain.size() && chain[at] == abi::kContextUserDeferred) continue;
    const auto user = chain.subspan(std::min(at + 1, chain.size()));
    if (depth + user.size() > 0) keep(sample, depth + user.size(), user);
  }
}

void Walks::add_deferred(const Origin& origin, std::span<const uint64_t> frames) {
  if (slots_.empty()) slots_.resize(kOutlineSlots);
  if (!frames.empty() && frames[0] == abi::kContextUser) frames = frames.subspan(1);
  if (!frames.empty()) keep(origin, 0, frames);
}

void Walks::settle() {
  for (const auto& [place, outline] : waiting_)
    judge(outline, std::exchange(slots_[place].chains, 0));
  waiting_.clear();
}

void Walks::judge(const Outline& outline, uint64_t chains) {
  WalkCounts& counts = counts_[outline.event];
  counts.chains += chains;
  counts.user_chains += outline.user_depth > 0 ? chains : 0;
  std::array<const CodeMap::Object*, kHead + kTail> objects{};
  for (size_t i = 0; i < objects.size(); ++i)
    objects[i] = outline.pages[i] == 0 ? nullptr : code_.code_at(outline.pid, outline.pages[i]);
  WalkEnd end;
  if (objects[0] != nullptr) {
    const std::span<const CodeMap::Object* const> all = objects;
    end = end_of_walk(all.first(std::min<size_t>(kHead, outline.user_depth)),
                      all.last(std::min<size_t>(kTail, outline.user_depth)), outline.user_depth);
    // A static glibc calls main() with the address of .init_array in the frame pointer. A walk from
    // there gives the start of a function, and then some bytes of code as an address.
    if (outline.caller_is_aligned && outline.in_main_thread && end.frames == 2 &&
        end.object->role == CodeMap::Role::kStaticProgram)
      end = {.object = objects[0], .leaves_the_code = true};
    counts.judged += chains;
  }
  if (outline.depth == 0 && outline.user_depth >= kMostDeferred && !end.leaves_the_code) {
    counts.deferred_at_limit += chains;
    return;
  }
  WalkCounts::Deepest& deepest = counts.deepest;
  if (outline.depth > deepest.depth) {
    for (const auto& [name, breaks] : deepest.broken) counts.broken[name].add(breaks);
    deepest = {outline.depth};
  }
  const bool may_be_cut =
      outline.depth == deepest.depth && outline.depth > 0 && !end.leaves_the_code;
  if (end.object != nullptr && is_broken_walk(end, outline.in_main_thread))
    (may_be_cut ? deepest.broken : counts.broken)[*end.object->name].add(
        {end.object->role, chains});
  if (!may_be_cut) return;
  deepest.chains += chains;
  deepest.in_kernel += outline.user_depth == 0 ? chains : 0;
  deepest.short_of_main += outline.in_main_thread && is_short_of_main(end) ? chains : 0;
}

}  // namespace pmucheck
