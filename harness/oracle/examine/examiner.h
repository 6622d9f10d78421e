#pragma once

#include <memory>
#include <span>
#include <vector>

#include "oracle/examine/check.h"

namespace pmucheck {

/// Feeds the records of one run to any number of checks, in one pass.
class Examiner final : public Sink {
 public:
  /// Gives the number by which to ask for the finding.
  size_t add(const CheckType& type, const Run& run, size_t event, const Limits& limits,
             std::span<const Capture> trial = {});
  Finding finish(size_t number);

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
  struct PerEvent {
    std::vector<Check*> checks;
    Check::Seen seen;
    uint64_t lost_samples = 0;
  };
  PerEvent& per_event(size_t event);
  void note_size(uint64_t bytes);
  template <typename Record>
  void tell_all(void (Sink::*handler)(const Record&), const Record& record);

  std::vector<Entry> entries_;
  std::vector<PerEvent> events_;
  std::vector<Check*> of_whole_file_;
  std::vector<Check*> of_side_band_;
  uint64_t bytes_ = 0;
  uint64_t largest_ = 0;
  uint64_t lost_records_ = 0;  // a ring's losses are not told apart by event
};

/// Judges a trial's runs.
Finding examine(const CheckType& type, const Limits& limits, std::span<const Capture> trial);

/// Shapes that any check can report.
const Strings& common_shapes();

}  // namespace pmucheck
