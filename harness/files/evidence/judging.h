#pragma once

#include "files/evidence/index.h"

namespace pmucheck {

bool holds_evidence(const Path& folder);

/// Reaches the verdict of each case again from its perf.data files and facts, under
/// `index.judge`. Adds the results, figures and warnings to `report`. Throws InputError.
void judge_evidence(const Path& folder, const EvidenceIndex& index, Report& report);

}  // namespace pmucheck
