#pragma once

#include <array>

#include "files/recording/stacks/code_map.h"

namespace pmucheck {

/// How the call chains of one event ended.
struct WalkCounts {
  struct Breaks {
    CodeMap::Role role = CodeMap::Role::kLibrary;
    uint64_t chains = 0;
    void add(const Breaks& more) { *this = {more.role, chains + more.chains}; }
  };
  using ByObject = std::map<std::string, Breaks>;  // in which the walks end
  /// The chains that are as deep as any other. Those that left the code before do not count.
  struct Deepest {
    uint64_t depth = 0;
    uint64_t chains = 0;
    uint64_t in_kernel = 0;      // of those, with no user frame
    uint64_t short_of_main = 0;  // of those, the ones that are known to lack their outermost frame
    ByObject broken{};           // unless this depth is the limit
  };
  uint64_t chains = 0;
  uint64_t user_chains = 0;
  uint64_t judged = 0;  // user chains that begin in known code
  uint64_t deferred_at_limit = 0;
  Deepest deepest;
  ByObject broken;  // beside those of `deepest`
};

/// Judges the chains that the kernel walked by frame pointers or back chains.
///
/// A mapping's record can come after the samples in it, by way of another ring. So a chain is kept
/// as an outline, of which few differ, and the outlines are judged as late as memory allows.
class Walks {
 public:
  /// UNWIND_MAX_ENTRIES, which holds for a deferred chain in place of sample_max_stack.
  static constexpr size_t kMostDeferred = 510;

  Walks(const CodeMap& code, size_t events) : code_(code), counts_(events) {}

  void add(Samples samples);
  /// The user frames of a CALLCHAIN_DEFERRED record.
  void add_deferred(const Origin& origin, std::span<const uint64_t> frames);
  /// Judges the outlines that wait. Call this before the code map forgets, and before of().
  void settle();
  [[nodiscard]] const WalkCounts& of(size_t event) const { return counts_[event]; }

 private:
  static constexpr size_t kHead = 4, kTail = 3;
  struct Outline {
    uint32_t pid = 0;
    uint16_t event = 0;
    uint16_t depth = 0;  // that counts against sample_max_stack; 0 for a deferred chain
    uint32_t user_depth = 0;
    bool in_main_thread = false;
    bool caller_is_aligned = false;               // as the start of a function is
    std::array<uint64_t, kHead + kTail> pages{};  // of the innermost and the outermost user frames
  };
  /// Two outlines that have the same 64 bits of hash are taken for one.
  struct Slot {
    uint64_t hash = 0;
    uint64_t chains = 0;
  };

  void keep(const Origin& origin, size_t depth, std::span<const uint64_t> user);
  void keep_new(size_t place, uint64_t hash, const Origin& origin, size_t depth,
                std::span<const uint64_t> user);
  void judge(const Outline& outline, uint64_t chains);

  const CodeMap& code_;
  std::vector<WalkCounts> counts_;
  std::vector<Slot> slots_;  // a hash table, which is made for the first chain
  std::vector<std::pair<size_t, Outline>> waiting_;  // each with its slot
};

}  // namespace pmucheck
