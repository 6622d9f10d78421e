#pragma once

#include "oracle/ledger/row.h"
#include "oracle/ledger/tally.h"

namespace pmucheck {

/// What the samples of an event are held against.
enum class Against : uint8_t {
  kReference,  // a counter outside its group, or its own count if the run has none for it
  kKnownWork,  // the work of the workload's own tasks, whose samples alone are counted then
  kOwnCount,
};

/// The one account of an event, from counted to overflowed, written, signalled and woken. It alone
/// derives what is due. A null step stands for the whole run, and a recording has no other.
class Ledger {
 public:
  explicit Ledger(const Subject& subject, Against against = Against::kReference)
      : subject_(subject), against_(against) {}

  /// The event's count against the known work.
  [[nodiscard]] Row counted(const Step& step) const;
  /// What perf stat printed for a whole run, or for one CPU or thread of it.
  struct Printed {
    uint64_t value = 0;
    uint64_t rows = 0;  // that it is the sum of
    double running_share = 1;
    std::optional<uint32_t> cpu{};
    std::optional<uint32_t> tid{};
    bool is_mean = true;  // of the runs of -r; intervals add up to their sum
  };
  /// That count against the known work.
  [[nodiscard]] Row printed(const Printed& count) const;
  /// A clock's count against the thread's CPU time.
  [[nodiscard]] Row timed() const;
  /// Samples and the losses that the ring explains, against the events and the period.
  [[nodiscard]] Row overflowed(const Step* step = nullptr) const;
  /// The samples alone.
  [[nodiscard]] Row written(const Step* step = nullptr) const;
  /// Signals against overflows.
  [[nodiscard]] Row signalled() const;
  /// The signals of an event that takes no samples, against the watermarks that its ring passed.
  [[nodiscard]] Row woken() const;
  /// Whether a poll woke, against whether a wake-up has come due since the last.
  [[nodiscard]] Row polled(const Step& poll) const;
  /// Particular records that a check knows to be due, against those that it found.
  [[nodiscard]] Row recorded(uint64_t due, uint64_t found) const;

  /// The events from which the overflows follow, and the period that they are divided by.
  [[nodiscard]] Range events(const Step* step = nullptr) const;
  [[nodiscard]] uint64_t period(const Step* step = nullptr) const;

 private:
  [[nodiscard]] Range known_events(const Step& step) const;
  [[nodiscard]] Range overflows(const Step* step) const;
  [[nodiscard]] uint64_t samples(const Step* step) const;
  [[nodiscard]] uint64_t wakeups(size_t steps) const;

  Subject subject_;
  Against against_;
};

/// `others`, and the limits that the ledger reads for a check which counts samples.
std::vector<LimitSpec> with_ledger_limits(std::vector<LimitSpec> others = {});
/// Those that it reads for every check.
std::vector<LimitSpec> common_limits();

}  // namespace pmucheck
