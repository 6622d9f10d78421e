#pragma once

#include "oracle/ledger/instances.h"
#include "oracle/limit.h"
#include "oracle/model/model.h"
#include "oracle/numbers.h"

namespace pmucheck {

/// The records of one event, in one step or in a whole run.
struct EventCounts {
  uint64_t samples = 0;
  uint64_t throttles = 0;
  uint64_t throttled_time = 0;
  uint64_t filtered = 0;  // dropped by a BPF program, as its map or perf's LOST_SAMPLES has it
  // Only a run with steps has these.
  uint64_t of_strangers = 0;  // samples of tasks that are not the workload's, on a whole CPU
  uint64_t of_children = 0;
  uint64_t in_kernel = 0;
  uint64_t idle_throttles = 0;
  uint64_t carried_throttles = 0;  // that began in an earlier step
};

/// The records of all events, in one step or in a whole run.
struct RingCounts {
  uint64_t samples = 0;
  uint64_t bytes = 0;
  uint64_t lost = 0;  // by LOST records, which do not tell events apart
  uint64_t forks = 0;
  uint64_t exits = 0;
  uint64_t schedule_ins = 0;
};

/// Counts the records of a run, once for all of its checks. It believes all that they say.
class Tally {
 public:
  struct OfEvent : EventCounts {
    std::vector<EventCounts> by_step;
    uint64_t lost_samples = 0;  // by LOST_SAMPLES records
    uint64_t first_time = UINT64_MAX;
    uint64_t last_time = 0;
    uint64_t periods_skipped = 0;  // what PERIOD has beyond one period, in periods
    uint64_t unthrottles = 0;
    uint64_t unpaired = 0;  // throttle records that do not follow their opposite
    std::string first_unpaired;
    std::optional<Instances<bool>> instances;  // that sampled, if there is a reference count
  };

  /// `run` must outlive it.
  explicit Tally(const Run& run);
  /// Makes it keep what is needed to hold this event's samples against a reference count.
  void expect_reference(size_t event);

  /// They are all of one event.
  void add(Samples samples);
  void add(const Throttle& throttle);
  void add(const Lost& lost);
  void add(const Task& task);
  void add(const Switch& change);
  /// For every record but a sample.
  void add_size(const Origin& record);
  /// Ends the throttles that are still open.
  void close();

  [[nodiscard]] const OfEvent& of(size_t event) const { return events_[event]; }
  /// A null step stands for the whole run.
  [[nodiscard]] const EventCounts& of(size_t event, const Step* step) const {
    return step == nullptr ? events_[event] : events_[event].by_step[step->index];
  }
  [[nodiscard]] const RingCounts& rings(const Step* step = nullptr) const {
    return step == nullptr ? rings_ : rings_by_step_[step->index];
  }
  [[nodiscard]] uint64_t largest_record() const { return largest_; }

 private:
  void add_to_step(const Sample& sample);
  void end_throttle(const Throttle& throttle, uint64_t time);
  /// Adds to a count of the whole run, and of the step at that time.
  void count(uint64_t RingCounts::* what, uint64_t time, uint64_t number = 1);
  void count(uint64_t EventCounts::* what, const Origin& record, uint64_t number = 1);

  Model model_;
  std::vector<OfEvent> events_;
  RingCounts rings_;
  std::vector<RingCounts> rings_by_step_;
  std::map<uint64_t, Throttle> throttled_;   // by stream
  std::map<uint64_t, Throttle> overtaking_;  // that came before the last one's UNTHROTTLE
  uint64_t largest_ = 0;
  uint64_t last_exit_ = 0;
};

/// A throttle ends at the next tick. Whatever lasts longer is time off the CPU, or a fault.
inline uint64_t longest_throttle(const Run& run) {
  constexpr uint64_t kTickAtLowestHz = 10'000'000;
  return run.tick > 0 ? run.tick : kTickAtLowestHz;
}

/// What a check is asked about: one event of one run.
struct Subject {
  const Model& model;
  const Limits& limits;
  const Tally& tally;                // It is complete when the check is told to finish.
  std::span<const Capture> trial{};  // every run of the trial, this one among them

  [[nodiscard]] const Run& run() const { return model.run(); }
  [[nodiscard]] const Event& event() const { return run().events[model.event()]; }
  [[nodiscard]] const Attr& attr() const { return model.attr(); }
  [[nodiscard]] Kind kind() const { return kind_of(attr()); }
  [[nodiscard]] const Tally::OfEvent& records() const { return tally.of(model.event()); }
  /// The event's, when the run had ended. A recording has none.
  [[nodiscard]] std::optional<Reading> final_reading() const {
    return run().final_reading(model.event());
  }
};

}  // namespace pmucheck
