#pragma once

#include "oracle/examine/check.h"

namespace pmucheck {

/// Feeds the records of one run to any number of checks, in one pass.
class Examiner final : public Sink {
 public:
  /// `run` must outlive it.
  explicit Examiner(const Run& run) : tally_(run), by_event_(run.events.size()) {}

  /// Gives the number by which to ask for the finding. `run` is the examiner's, or a copy that has
  /// this event's reference count.
  size_t add(const CheckType& type, const Run& run, size_t event, const Limits& limits,
             std::span<const Capture> trial = {});
  Finding finish(size_t number);
  [[nodiscard]] const CheckType& type_of(size_t number) const { return entries_[number].type; }
  /// Gives it every record too, but for switches.
  void observe(Sink& observer) { observer_ = &observer; }
  [[nodiscard]] Tally& tally() { return tally_; }

  void on_sample(const Sample& sample) override { on_samples({&sample, 1}); }
  void on_samples(Samples samples) override;
  void on_throttle(const Throttle& throttle) override;
  void on_lost(const Lost& lost) override;
  void on_switch(const Switch& change) override;
  void on_task(const Task& task) override;
  void on_comm(const Comm& comm) override;
  void on_other(const OtherRecord& other) override;
  void on_mmap(const Mmap& mapping) override;
  void on_round() override;
  void on_raw(const RawRecord& record) override;

 private:
  struct Entry {
    const CheckType& type;
    std::unique_ptr<Model> model;
    Subject subject;
    std::unique_ptr<Check> check;
  };
  template <typename Record>
  void tell_all(void (Sink::*handler)(const Record&), const Record& record);

  Tally tally_;
  Sink* observer_ = nullptr;
  std::vector<Entry> entries_;
  std::vector<std::vector<Check*>> by_event_;
  std::vector<Check*> of_whole_file_;
  std::vector<Check*> of_side_band_;
};

/// Adds to a check's finding what holds of any event of a case: the kernel takes its operations, it
/// samples, and it gets to run at all. A violation is withdrawn only if it says no more than that
/// samples are missing, and the whole event is known to have none.
void judge_any_event(const CheckType& type, const Subject& subject, Finding& finding);

/// The shapes that this adds, `malformed` and `perf-failed`.
const Strings& common_shapes();
/// Whether a violation says no more than that records are missing.
bool is_of_absence(const Violation& violation);

/// The limits of a check on an event; nothing if the check is not sound on it.
using LimitsOf = std::function<std::optional<Limits>(const CheckType& check, const Event& event)>;

/// Judges the runs of a trial by one check, under `limits`. With `others` it also asks every
/// invariant that needs no set-up, and gives each further event limits of its own.
Finding examine(const CheckType& type, const Limits& limits, std::span<const Capture> trial,
                const LimitsOf& others = {});

}  // namespace pmucheck
