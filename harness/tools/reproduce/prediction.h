#pragma once

#include <functional>

#include "oracle/ledger/ledger.h"
#include "tools/reproduce/original.h"

namespace pmucheck {

/// The least and the most that a program may see, as C expressions.
struct CBounds {
  std::string least;
  std::string most;
  bool has_periods = false;  // They are in terms of the variable `periods`.
};

/// What the ledger says of an undisturbed run of a scenario, without that run.
class Prediction {
 public:
  /// Picks a row. The step is null for the whole run.
  using RowOf = std::function<Row(const Subject& subject, const Step* step)>;

  Prediction(const Original& original, std::vector<Limits> limits);
  Prediction(const Prediction&) = delete;
  Prediction& operator=(const Prediction&) = delete;
  ~Prediction() = default;

  [[nodiscard]] const Run& run() const { return run_; }
  [[nodiscard]] Subject subject(size_t event = 0) const {
    return {models_.at(event), limits_.at(event), no_records_};
  }
  /// The bounds of a row, with those of its guesses. They follow linearly from what only a run can
  /// measure, so the ledger is asked once more for each such quantity, which gives its factor.
  [[nodiscard]] CBounds bounds(size_t event, std::optional<size_t> step, const RowOf& row_of) const;
  /// Whether the ledger takes the samples that are due from the reference, or from the own count.
  [[nodiscard]] bool goes_by_reference(size_t event, std::optional<size_t> step) const;

 private:
  struct Measures;
  [[nodiscard]] Row row_at(const Measures& measures, size_t event, std::optional<size_t> step,
                           const RowOf& row_of) const;
  [[nodiscard]] uint64_t period_in(size_t event, std::optional<size_t> step) const;

  Run run_;
  std::vector<Limits> limits_;  // by event
  std::vector<Model> models_;
  Tally no_records_;
};

}  // namespace pmucheck
