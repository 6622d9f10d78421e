#pragma once

#include "abi/perfdata/reader.h"
#include "oracle/examine/examiner.h"
#include "oracle/examine/series.h"

namespace pmucheck {

/// Sums over equal stretches of time, which are doubled until a few of them cover all.
class Timeline {
 public:
  enum Row : uint8_t { kSamples, kLost, kThrottled };

  /// A time of 0 is none.
  void add(uint64_t time, Row row, uint64_t amount) {
    if (last_ == nullptr || time >> shift_ != last_stretch_) {
      if (time == 0) return;
      move_to(time);
    }
    (*last_)[row] += amount;
  }
  /// Null if nothing had a time.
  [[nodiscard]] JsonValue json() const;

 private:
  using Sums = std::array<uint64_t, 3>;
  void move_to(uint64_t time);

  int shift_ = 16;
  std::map<uint64_t, Sums> stretches_;
  uint64_t last_stretch_ = 0;
  Sums* last_ = nullptr;
};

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

/// What one pass over a recording gives, beside the findings of its checks.
struct RecordingSummary {
  JsonValue figures;    // an element of the report's `recordings`
  std::string partial;  // why the recording is not whole; empty if it is
  Strings warnings;
  Strings shortfalls;  // a warning for each in its accounts
};

/// Counts the records of the recording `file`, which `replay` gives, on their way to `examiner`.
/// `run_of` gives the run that has an event's reference count.
RecordingSummary summarise_recording(const std::string& file,
                                     const perfdata::Description& description,
                                     const std::function<const Run&(size_t event)>& run_of,
                                     const std::function<perfdata::Ending(Sink&)>& replay,
                                     Examiner& examiner);

/// What stands of a finding if its recording is partial: it cannot hold, and samples that are
/// missing are no violation.
Finding limited_by_partial(Finding finding, const std::string& partial);

}  // namespace pmucheck
