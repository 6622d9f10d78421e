#pragma once

#include <memory>
#include <span>
#include <vector>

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
  std::vector<Entry> entries_;
  std::vector<std::vector<Check*>> by_event_;
  std::vector<Check*> of_whole_file_;
  std::vector<Check*> of_side_band_;
};

}  // namespace pmucheck
