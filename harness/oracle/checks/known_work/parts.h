// The parts of the check known-work.

#pragma once

#include "oracle/examine/views.h"

namespace pmucheck {

/// Holds the count and the times that were read after each step against the known work. Gives the
/// number of events that were due.
uint64_t judge_readings(const Subject& subject, const std::string& event, Mismatches& found);

/// Does the same with what perf stat printed.
uint64_t judge_printed_counts(const Subject& subject, const std::string& event, Mismatches& found);

/// A shape, with the signs that the count of its step gives.
Mismatches::Symptom symptom_in(const char* shape, const Model& model, const Step& step);

/// Holds the samples of each step and task, and the READ records of children, against known work.
class KnownSamples {
 public:
  KnownSamples(const Subject& subject, std::string event, Mismatches& found);

  void add(const Sample& sample);
  void add(const RawRecord& record);
  /// Gives the least number of samples that were due.
  uint64_t judge();

 private:
  uint64_t judge_step(const Step& step);
  void judge_losses();
  void judge_exits();
  [[nodiscard]] std::string where(const Step& step) const;

  Subject subject_;
  const Model& model_;
  Ledger ledger_;
  std::string event_;
  Mismatches& found_;
  std::vector<std::map<uint32_t, uint64_t>> by_task_;  // the samples of each step
  std::map<uint32_t, uint64_t> read_at_exit_;
  std::set<uint32_t> children_sampled_;
  bool has_other_stream_ = false;
};

}  // namespace pmucheck
