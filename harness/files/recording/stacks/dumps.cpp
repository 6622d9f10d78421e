#include "files/recording/stacks/dumps.h"

#include <algorithm>

#include "abi/records/abi.h"
#include "abi/records/bytes.h"

namespace pmucheck {
namespace {

/// A dump as words of the sampled task's size.
class DumpWords {
 public:
  explicit DumpWords(const Sample& sample)
      : sample_(sample), width_(sample.user_registers.abi == kAbi32 ? 4 : 8) {}

  [[nodiscard]] size_t width() const { return width_; }
  [[nodiscard]] size_t size() const { return sample_.stack.size() / width_; }
  uint64_t operator[](size_t index) const {
    Cursor in(sample_.stack.substr(index * width_), sample_.order, "a stack dump");
    return width_ == 4 ? in.u32() : in.u64();
  }

 private:
  static constexpr uint64_t kAbi32 = 1;
  const Sample& sample_;
  size_t width_;
};

/// execve(2) puts argc, argv, envp and the auxiliary vector right above the outermost frame.
bool begins_arguments(const DumpWords& words, size_t at, uint64_t address, uint64_t top) {
  constexpr uint64_t kPageSizeKey = 6, kClockTickKey = 17, kMostRead = 16;
  const uint64_t count = words[at];
  // A program that sets its title has changed argv, and seldom the auxiliary vector.
  if (count == kPageSizeKey && at + 2 < words.size() && words[at + 2] == kClockTickKey &&
      std::has_single_bit(words[at + 1]))
    return true;
  if (count == 0 || count > (top - address) / words.width() || at + 1 == words.size()) return false;
  // The strings lie above the auxiliary vector, which has at least 16 pairs.
  const uint64_t strings = address + ((count + 32) * words.width());
  const auto is_string = [&](uint64_t word) { return word > strings && word < top; };
  for (size_t i = 1; i <= std::min(count + 2, kMostRead) && at + i < words.size(); ++i) {
    const uint64_t word = words[at + i];
    if (i <= count ? !is_string(word) : word != 0 && (i == count + 1 || !is_string(word)))
      return false;
  }
  return true;
}

}  // namespace

Dumps::Extent Dumps::extent_of(const Sample& sample, uint64_t stack_pointer) {
  if (sample.stack_filled < sample.stack.size()) return Extent::kWhole;
  const CodeMap::Object* stack = code_.at(sample.pid, stack_pointer);
  if (stack == nullptr || stack->role != CodeMap::Role::kMainStack) {
    const bool knows_code = (sample.misc & abi::misc::kModeMask) != abi::misc::kUser ||
                            code_.code_at(sample.pid, sample.ip) != nullptr;
    if (!knows_code) return Extent::kUnknown;
    return has_frames_to_its_end(sample) ? Extent::kCut : Extent::kWhole;
  }
  const uint64_t end = stack_pointer + sample.stack.size();
  if (end >= stack->end) return Extent::kWhole;
  MainStack& known = main_stacks_[sample.pid % main_stacks_.size()];
  if (known.pid != sample.pid || known.top != stack->end) known = {sample.pid, stack->end};
  if (known.arguments == 0 && end > known.searched_to) {
    const DumpWords words(sample);
    // The last words of the search before may have begun what it could not see whole.
    constexpr uint64_t kOverlap = 32;
    const uint64_t from = std::max(known.searched_to, stack_pointer + kOverlap) - kOverlap;
    for (size_t at = (from - stack_pointer) / words.width(); at < words.size(); ++at) {
      const uint64_t address = stack_pointer + (at * words.width());
      if (!begins_arguments(words, at, address, stack->end)) continue;
      known.arguments = address;
      break;
    }
    known.searched_to = end;
  }
  return known.arguments != 0 && known.arguments < end ? Extent::kWhole : Extent::kCut;
}

/// Whether return addresses follow each other up to the end of the dump, at their usual distance.
bool Dumps::has_frames_to_its_end(const Sample& sample) const {
  constexpr size_t kMostBytes = 4096, kLeastFrames = 4;
  constexpr uint64_t kLeastCode = 0x10000;
  const DumpWords words(sample);
  const size_t window = std::min(kMostBytes / words.width(), words.size() * 3 / 4);
  size_t frames = 0, tail = 0, widest_gap = 0, last = 0;
  for (size_t back = 1; back <= window; ++back) {
    const uint64_t word = words[words.size() - back];
    if (word < kLeastCode || code_.code_at(sample.pid, word) == nullptr) continue;
    if (frames++ == 0) {
      tail = back;
    } else {
      widest_gap = std::max(widest_gap, back - last);
    }
    last = back;
    // A thread's descriptor has a lone pointer to code, beyond a TLS that has next to none.
    if (frames == kLeastFrames) return tail <= widest_gap && widest_gap <= window / 3;
  }
  return false;
}

}  // namespace pmucheck
