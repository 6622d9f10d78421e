#pragma once

#include <array>

#include "files/recording/stacks/code_map.h"

namespace pmucheck {

/// Tells whether the stack dump of --call-graph dwarf ends before the stack's outermost frame.
/// That a dump is full proves nothing: the environment, or a thread's TLS, lies beyond the frames.
class Dumps {
 public:
  enum class Extent : uint8_t { kUnknown, kWhole, kCut };

  explicit Dumps(const CodeMap& code) : code_(code) {}

  /// The sample must have a dump, which begins at `stack_pointer`.
  Extent extent_of(const Sample& sample, uint64_t stack_pointer);

 private:
  /// What is known of a main stack, so that each of its words is searched once.
  struct MainStack {
    uint32_t pid = 0;
    uint64_t top = 0;
    uint64_t searched_to = 0;
    uint64_t arguments = 0;  // the address of argc; 0 until it is found
  };

  [[nodiscard]] bool has_frames_to_its_end(const Sample& sample) const;

  const CodeMap& code_;
  std::array<MainStack, 251> main_stacks_{};
};

}  // namespace pmucheck
