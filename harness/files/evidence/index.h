#pragma once

#include <string>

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

}  // namespace pmucheck
