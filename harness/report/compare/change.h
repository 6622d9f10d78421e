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
/// Whether the later of two violations is worse. Shapes decide where both results have one, since
/// --strict and the known issues change a status without any change in the kernel.
bool is_worse_fault(const Result& before, const Result& after);
/// A result is null if its run did not have the case. Gives nothing if the verdict stayed.
std::optional<ChangeKind> change_between(const Result* before, const Result* after);
std::vector<Move> moves_between(const Result& before, const Result& after);

}  // namespace pmucheck
