#pragma once

#include "scenario/trace.h"

namespace pmucheck {

/// What a sigtrap event hands to its handler.
constexpr uint64_t kTrapData = 0x706d75;

/// A draft on one machine, known to be safe. Nothing else can be executed.
class Scenario {
 public:
  /// `sources` are the draft's events as that machine encodes them, and `cpus` those that the task
  /// may use. Throws InputError for a contradiction, and for what hangs or corrupts a kernel.
  Scenario(Draft draft, std::vector<Event> sources, std::vector<uint32_t> cpus);

  [[nodiscard]] const Draft& draft() const { return draft_; }
  /// With every attr as it is to be opened, but for its read format.
  [[nodiscard]] const std::vector<Event>& events() const { return events_; }
  [[nodiscard]] const std::vector<uint32_t>& cpus() const { return cpus_; }
  /// The facts that are known beforehand, with an empty mark for each operation and for op::End.
  [[nodiscard]] Run outline() const;

 private:
  Draft draft_;
  std::vector<Event> events_;
  std::vector<uint32_t> cpus_;
};

}  // namespace pmucheck
