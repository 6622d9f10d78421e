#pragma once

#include <map>
#include <set>

#include "oracle/checks/known_work/bounds.h"
#include "oracle/examine/mismatches.h"

namespace pmucheck {

/// Holds the samples of each step and task, and the READ records of children, against known work.
class KnownSamples {
 public:
  KnownSamples(const Subject& subject, std::string event, Mismatches& found);

  void add(const Sample& sample);
  void add(const RawRecord& record);
  /// Gives the least number of samples that were due.
  uint64_t judge(const Check::Seen& seen);
  /// Why the run cannot hold, if it cannot.
  [[nodiscard]] const std::optional<Finding>& doubt() const { return doubt_; }

 private:
  struct Tally {
    std::map<uint32_t, uint64_t> by_task;  // of the workload
    uint64_t own = 0;
    uint64_t bytes = 0;
  };
  Bounds samples_due(const Step& step, const Caused& caused);
  void judge_tasks(const Step& step, const Caused& caused, const Bounds& due);
  void judge_losses(const Check::Seen& seen, const Bounds& paused, uint64_t announced);
  void judge_exits();
  void judge_polls();
  [[nodiscard]] std::string where(const Step& step) const;

  Subject subject_;
  const Model& model_;
  std::string event_;
  Mismatches& found_;
  uint64_t period_;
  std::vector<Tally> tallies_;
  std::map<uint32_t, uint64_t> read_at_exit_;
  uint64_t lost_by_records_ = 0;
  uint64_t throttles_ = 0;
  uint64_t idle_throttles_ = 0;
  std::set<uint32_t> children_sampled_;
  bool has_other_stream_ = false;
  std::optional<Finding> doubt_;
};

}  // namespace pmucheck
