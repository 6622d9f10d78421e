#pragma once

#include "abi/perfdata/description.h"
#include "files/recording/shortfall.h"
#include "files/recording/stacks/dumps.h"
#include "files/recording/stacks/walks.h"

namespace pmucheck {

/// What became of the call stacks of a recording's events.
class Stacks {
 public:
  /// `machine` has the sysctls, if the recording was made under `diagnose`.
  Stacks(const perfdata::Description& description, const Machine& machine);

  /// They are all of one event.
  void add(Samples samples);
  void add(const OtherRecord& record);
  void add(const Mmap& mapping);
  void add(const Task& task);
  /// Call this after the last record.
  void close() { walks_.settle(); }

  /// The causes `truncated-stacks` and `broken-stacks`.
  [[nodiscard]] std::vector<Shortfall> shortfalls(size_t event) const;

 private:
  /// Where `perf report` takes an event's user frames from.
  enum class Source : uint8_t { kNone, kWalk, kDump, kLbr };
  struct OfEvent {
    Attr attr;
    Source source = Source::kNone;
    std::optional<size_t> stack_pointer{};  // its place among the sample's registers
    // Of dumps and LBR stacks.
    uint64_t stacks = 0;
    uint64_t cut = 0;
    uint64_t deepest = 0;
  };

  void add_dump(const Sample& sample, OfEvent& event);
  void make_room();
  [[nodiscard]] std::optional<uint64_t> depth_limit(size_t event) const;
  [[nodiscard]] std::string deeper_walks(const Attr& attr, uint64_t limit) const;
  [[nodiscard]] Shortfall cut_walks(size_t event) const;
  [[nodiscard]] Shortfall broken_walks(size_t event) const;
  [[nodiscard]] static Shortfall cut_dumps(const OfEvent& event);
  [[nodiscard]] Shortfall full_lbrs(const OfEvent& event) const;

  std::vector<OfEvent> events_;
  std::string frame_flag_;
  std::optional<uint64_t> max_stack_;  // the sysctl
  uint64_t lbr_depth_;
  bool by_simpleperf_;
  bool has_mmap2_ = false;
  bool needs_code_ = false;
  CodeMap code_;
  Walks walks_;
  Dumps dumps_{code_};
};

}  // namespace pmucheck
