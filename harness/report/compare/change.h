#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/report.h"

// How one case differs between two runs.
namespace pmucheck {

/// In the order to show them.
enum class ChangeKind : uint8_t { kRegressed, kLost, kFixed, kNew, kRestated };

/// A metric whose trials lie apart in two runs.
struct Move {
  std::string id;
  std::string metric;
  double before = 0;  // medians
  double after = 0;
  double least_effect = 0;
};

using ResultsById = std::map<std::string, const Result*>;
ResultsById results_by_id(const Report& report);
/// Null if the run did not have the case.
const Result* find_result(const ResultsById& results, const std::string& id);

/// Whether the invariant was put to the test. A skip that a flag made a failure was not.
bool was_judged(const Result* result);
/// Between two violations. Where both have a shape, it tells the kernel's part from that of
/// --strict and the list of known issues, which only move the status.
bool is_worse_fault(const Result& before, const Result& after);
/// A result is null if its run did not have the case. Gives nothing if the verdict stayed.
std::optional<ChangeKind> change_between(const Result* before, const Result* after);
std::vector<Move> moves_between(const Result& before, const Result& after);

}  // namespace pmucheck
