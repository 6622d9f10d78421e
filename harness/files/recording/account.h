#pragma once

#include <map>
#include <optional>

#include "files/recording/timeline.h"
#include "oracle/examine/intervals.h"
#include "oracle/ledger/ledger.h"

namespace pmucheck {

/// What became of one event's samples. It is a view of the ledger that judges nothing.
class EventAccount {
 public:
  /// `run` and `tally` must outlive it. The tally is given each record before the account is read.
  EventAccount(const Run& run, size_t event, Tally& tally);

  void add(const Sample& sample) {
    timeline_.add(sample.time, Timeline::kSamples, 1);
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
  [[nodiscard]] uint64_t lost() const;
  [[nodiscard]] bool knows_cpu_time() const;
  [[nodiscard]] std::optional<uint64_t> due() const;
  [[nodiscard]] std::optional<double> rate_achieved() const;
  [[nodiscard]] std::optional<Waiting> multiplexed() const;
  [[nodiscard]] std::vector<Shortfall> shortfalls() const;
  /// Why samples are missing of which no record tells.
  [[nodiscard]] std::optional<Shortfall> never_taken() const;

  const Run& run_;
  const Event& event_;
  Model model_;
  Limits no_limits_;
  Subject subject_;
  uint64_t longest_interval_;  // after a longer one, the task is taken to have slept
  uint64_t busy_intervals_ = 0;
  uint64_t busy_time_ = 0;
  uint64_t lost_in_rings_ = 0;  // by the LOST records that have its id
  uint64_t throttled_so_far_ = 0;
  Intervals<Nothing> intervals_;
  Timeline timeline_;
  std::map<uint64_t, Waiting> waiting_;  // by id
};

}  // namespace pmucheck
