#pragma once

#include <map>
#include <optional>

#include "files/recording/timeline.h"
#include "oracle/examine/intervals.h"
#include "oracle/examine/throttle_time.h"

namespace pmucheck {

/// What became of one event's samples. It judges nothing.
class EventAccount {
 public:
  /// `run` must outlive it. Its `reference` is the event's, if there is one.
  EventAccount(const Run& run, size_t event);

  void add(const Sample& sample) {
    ++samples_;
    weight_ += sample.period;
    timeline_.add(sample.time, Timeline::kSamples, 1);
    last_time_ = std::max(last_time_, sample.time);
    const uint64_t interval = intervals_.add(sample).interval;
    if (interval - 1 < longest_interval_) {
      ++busy_intervals_;
      busy_time_ += interval;
    }
    if (sample.waited > 0) [[unlikely]] {
      note_waiting(sample);
    }
  }
  void add(const Throttle& throttle);
  void add(const Lost& lost);
  /// Samples that another event has lost, which this one's LOST records may count too.
  void add_loss_of_another(uint64_t samples) { lost_by_others_ += samples; }
  void add_exit() { ++exits_; }

  /// An element of a recording's `accounts`.
  [[nodiscard]] JsonValue json() const;
  /// One for each shortfall.
  [[nodiscard]] Strings warnings() const;

 private:
  struct Nothing {};
  struct Waiting {
    uint64_t waited = 0;
    uint64_t enabled = 0;
  };
  struct Shortfall {
    const char* cause;
    double share;
    std::string text;
    const char* remedy;
  };

  void note_waiting(const Sample& sample);
  [[nodiscard]] uint64_t lost() const {
    return std::max(above(lost_in_rings_, lost_by_others_), lost_samples_);
  }
  [[nodiscard]] bool knows_cpu_time() const;
  [[nodiscard]] std::optional<uint64_t> due() const;
  [[nodiscard]] std::optional<double> rate_achieved() const;
  [[nodiscard]] std::optional<Waiting> multiplexed() const;
  [[nodiscard]] std::vector<Shortfall> shortfalls() const;
  /// Why samples are missing of which no record tells.
  [[nodiscard]] std::optional<Shortfall> never_taken() const;

  const Run& run_;
  Event event_;
  uint64_t longest_interval_;  // after a longer one, the task is taken to have slept
  uint64_t samples_ = 0;
  uint64_t weight_ = 0;
  uint64_t last_time_ = 0;
  uint64_t busy_intervals_ = 0;
  uint64_t busy_time_ = 0;
  uint64_t throttles_ = 0;
  uint64_t lost_in_rings_ = 0;
  uint64_t lost_samples_ = 0;
  uint64_t lost_by_others_ = 0;
  uint64_t filtered_ = 0;
  uint64_t exits_ = 0;
  Intervals<Nothing> intervals_;
  ThrottleTime throttle_time_;
  Timeline timeline_;
  std::map<uint64_t, Waiting> waiting_;  // by id
};

}  // namespace pmucheck
