#pragma once

#include "report/report.h"

namespace pmucheck {

// How one case differs between two runs.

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

// What differs between two runs beside the kernel's release and the verdicts.

struct Difference {
  std::string what;
  std::string before;  // empty if it had none, or it is not known
  std::string after;
  auto operator<=>(const Difference&) const = default;
};

std::vector<Difference> differences_between(const Report& before, const Report& after);
/// Why a change between the two runs may not be the kernel's doing; empty if they are comparable.
Strings doubts_between(const Report& before, const Report& after);

/// One of the reports that are compared.
struct Side {
  std::string file;
  Report report;
  std::string label{};  // the shortest name that tells it from the others
};

struct Change {
  ChangeKind kind;
  std::string id;
  size_t since;  // the side of `before`
  std::optional<Result> before;
  std::optional<Result> after;
};

/// What changed from one report to the next.
struct Transition {
  std::vector<Change> changes;
  std::vector<Move> moves;
  std::vector<Difference> differences;
  Strings doubts;
};

/// A case with its status in each side, if that has it.
struct MatrixRow {
  std::string id;
  std::vector<std::optional<Status>> statuses;
};

struct Comparison {
  std::vector<Side> sides;
  std::vector<Transition> steps;  // steps[i] leads from sides[i] to sides[i + 1]
  std::vector<MatrixRow> matrix;

  [[nodiscard]] size_t count(ChangeKind kind) const;
  [[nodiscard]] size_t count_moves() const;
  /// Whether any step has a regression or lost coverage.
  [[nodiscard]] bool got_worse() const;
  /// Whether the last report judged no case, so that it shows nothing of its kernel.
  [[nodiscard]] bool ends_unjudged() const;
};

/// `sides` are two or more, from the oldest on.
Comparison compare(std::vector<Side> sides);

/// An earlier report, against which a run fails only for what got worse.
class Baseline {
 public:
  explicit Baseline(Report old) : old_(std::move(old)) {}

  /// The old result of the same case; null unless it was judged.
  [[nodiscard]] const Result* counterpart_of(const Result& result) const;
  /// For the finished run: why it may not be comparable, and what of the baseline it left out.
  [[nodiscard]] Strings warnings(const Report& now) const;

 private:
  Report old_;
};

}  // namespace pmucheck
