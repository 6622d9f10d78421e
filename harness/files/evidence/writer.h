#pragma once

#include <span>
#include <string>
#include <vector>

#include "files/evidence/index.h"

namespace pmucheck {

/// Writes the folder of `run --evidence`:
///
///     evidence.json       the machine, the limits, the known issues and the finished cases
///     ID/trial-N.data     a perf.data; trial-N-run-M.data if a trial has several runs
///     ID/trial-N.json     the facts of that run
///     ID/trial-N.yaml     its scenario, as a case
///     ID/case.json        the result, and the runs of each trial
///
/// Each file appears whole, and before the one that names it, so the folder can be judged after a
/// kill at any point. What cannot be written throws HarnessError.
class EvidenceWriter {
 public:
  /// Throws InputError if `folder` cannot be made, or holds evidence already.
  EvidenceWriter(Path folder, const Judge& judge);

  /// `cases` has, for each run, the text of a case file that makes it again.
  void add_trial(const std::string& id, std::span<const Trace> runs, const Strings& cases);
  /// Once for every case, after its trials if it has any.
  void add_result(const Result& result);
  /// After the last case. Without it, the evidence is that of a run that was cut short.
  void finish();

 private:
  Path begin_case(const std::string& id);

  Path folder_;
  EvidenceIndex index_;
  std::vector<Strings> trials_;  // of the running case: the names of their runs
};

}  // namespace pmucheck
