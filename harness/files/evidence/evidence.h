// Saving the traces of a run, and reading them again.

#pragma once

#include "base/json.h"
#include "files/recording/summary.h"
#include "verdict/judge/judge.h"

namespace pmucheck {

/// The file evidence.json: how a run was judged, and which cases it has finished.
struct EvidenceIndex {
  Judge judge;
  Strings cases;
  std::string running;    // the case that has trials and no result yet
  bool complete = false;  // the run came to its end
};

Path evidence_index_path(const Path& folder);
void write_evidence_index(const Path& folder, const EvidenceIndex& index);
/// Throws InputError.
EvidenceIndex read_evidence_index(const Path& folder);

/// A file or folder of the evidence. Throws InputError unless `name` has the form of an id, which
/// cannot lead out of `folder`.
Path evidence_path(const Path& folder, const std::string& name);

bool holds_evidence(const Path& folder);

/// Reaches the verdict of each case again from its perf.data files and facts, under
/// `index.judge`. Adds the results, figures and warnings to `report`. Throws InputError.
void judge_evidence(const Path& folder, const EvidenceIndex& index, Report& report);

/// Writes STEM.json with the facts of a trace, and STEM.data, a perf.data, with its rings.
void save_trace(const Path& stem, const Trace& trace, const Machine& machine,
                const Strings& command);

struct SavedTrace {
  Trace trace;
  std::optional<RecordingSummary> summary;  // of its perf.data; a run that was refused has none
};

/// Throws InputError for damage. What the kernel wrote is taken as it is, malformed or not.
SavedTrace load_trace(const Path& stem);

/// Every field of a run. Reading throws InputError for a run that contradicts itself.
Json run_json(const Run& run);
Run run_from_json(const Json& in);

/// Evidence that has it as its "revision" needs no migration. Without that key it is at 1.
constexpr int kEvidenceRevision = 2;

/// `saved` is what `run` was read from.
void migrate_run(const Json& saved, Run& run);
void migrate_known_issues(const Json& saved_index, Judge& judge);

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
