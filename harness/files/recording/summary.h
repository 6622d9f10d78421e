#pragma once

#include "abi/perfdata/reader.h"
#include "files/recording/request.h"
#include "files/recording/unsampled.h"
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
  /// The arguments must outlive it. The tally is given each record before the account is read.
  EventAccount(const Run& run, size_t event, const Request& request, Tally& tally);

  void add(const Sample& sample) {
    timeline_.add(sample.time, Timeline::kSamples, 1);
    auto& slot = intervals_.add(sample);
    // The overflow that throttles an event still writes its sample, after the THROTTLE record.
    const bool was_throttled =
        std::exchange(slot.state.throttled, std::exchange(throttles_next_, false));
    if (slot.interval - 1 < longest_interval_) {
      ++busy_intervals_;
      busy_time_ += slot.interval;
      if (was_throttled) busy_around_throttles_ += slot.interval;
    }
    if (sample.waited > 0) [[unlikely]] {
      note_waiting(sample);
    }
  }
  void add(const Throttle& throttle);
  void add(const Lost& lost);

  /// Every cause but those of the stacks.
  [[nodiscard]] std::vector<Shortfall> shortfalls() const;
  /// An element of a recording's `accounts`, but for its shortfalls.
  [[nodiscard]] JsonValue json() const;
  [[nodiscard]] uint64_t overflows() const;

 private:
  struct LastSample {
    bool throttled = false;
  };
  struct Waiting {
    uint64_t waited = 0;
    uint64_t enabled = 0;
  };
  struct Rate {
    std::optional<double> hertz;
    bool leaves_out_gaps = false;
  };

  void note_waiting(const Sample& sample);
  [[nodiscard]] uint64_t lost() const;
  [[nodiscard]] bool knows_cpu_time() const;
  [[nodiscard]] std::optional<uint64_t> due() const;
  [[nodiscard]] Rate rate_achieved() const;
  [[nodiscard]] std::optional<Waiting> multiplexed() const;
  [[nodiscard]] Shortfall losses() const;
  [[nodiscard]] Shortfall filtering() const;
  [[nodiscard]] Shortfall throttling() const;
  [[nodiscard]] Shortfall multiplexing() const;
  [[nodiscard]] Shortfall stealing() const;
  [[nodiscard]] Shortfall overwriting() const;
  [[nodiscard]] Shortfall short_tasks() const;
  [[nodiscard]] Shortfall excluded_mode() const;
  [[nodiscard]] bool ends_of_tasks_explain_all() const;
  /// The samples that are missing with no record to tell of it, if `explained` gives them to
  /// `cause`.
  [[nodiscard]] Shortfall never_taken(const char* cause, bool explained, const std::string& why,
                                      std::string remedy) const;
  [[nodiscard]] Shortfall without_a_count(const char* cause) const;

  const Run& run_;
  const Event& event_;
  const Request& request_;
  Model model_;
  Limits no_limits_;
  Subject subject_;
  uint64_t longest_interval_;  // after a longer one, the task is taken to have slept
  uint64_t busy_intervals_ = 0;
  uint64_t busy_time_ = 0;
  uint64_t busy_around_throttles_ = 0;  // the intervals of busy_time_ that hold a throttle
  bool throttles_next_ = false;
  uint64_t lost_in_rings_ = 0;  // by the LOST records that have its id
  uint64_t throttled_so_far_ = 0;
  Intervals<LastSample> intervals_;
  Timeline timeline_;
  std::map<uint64_t, Waiting> waiting_;  // by id
};

/// What one pass over a recording gives, beside the findings of its checks.
struct RecordingSummary {
  JsonValue figures;        // an element of the report's `recordings`
  std::string partial;      // why the recording is not whole; empty if it is
  bool size_wraps = false;  // It is partial for that reason.
  Strings warnings;
  std::vector<EventShortfalls> shortfalls;  // of each account, but for those of trace units
  std::vector<EventHistory> histories;      // by event
};

/// A recording, and what is known beside it.
struct SummarySource {
  const std::string& file;
  const perfdata::Description& description;
  const Machine& machine;
  const Request& request;
  std::function<const Run&(size_t event)> run_of;  // the one that has the event's reference count
};

/// Counts the records that `replay` gives, on their way to `examiner`.
RecordingSummary summarise_recording(const SummarySource& source,
                                     const std::function<perfdata::Ending(Sink&)>& replay,
                                     Examiner& examiner);
/// The same for a recording of which nothing else is known.
RecordingSummary summarise_recording(const std::string& file,
                                     const perfdata::Description& description,
                                     const std::function<const Run&(size_t event)>& run_of,
                                     const std::function<perfdata::Ending(Sink&)>& replay,
                                     Examiner& examiner);

/// What stands of a finding if its recording is partial: it cannot hold, and samples that are
/// missing are no violation.
Finding limited_by_partial(Finding finding, const std::string& partial);

}  // namespace pmucheck
