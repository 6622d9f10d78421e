#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/compare/change.h"
#include "report/compare/differences.h"

namespace pmucheck {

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

}  // namespace pmucheck
