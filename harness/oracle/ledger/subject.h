#pragma once

#include <span>

#include "oracle/ledger/tally.h"
#include "oracle/limit.h"
#include "oracle/numbers.h"

namespace pmucheck {

/// What a check is asked about: one event of one run.
struct Subject {
  const Model& model;
  const Limits& limits;
  const Tally& tally;                // It is complete when the check is told to finish.
  std::span<const Capture> trial{};  // every run of the trial, this one among them

  [[nodiscard]] const Run& run() const { return model.run(); }
  [[nodiscard]] const Event& event() const { return run().events[model.event()]; }
  [[nodiscard]] const Attr& attr() const { return model.attr(); }
  [[nodiscard]] Kind kind() const { return kind_of(attr()); }
  [[nodiscard]] const Tally::OfEvent& records() const { return tally.of(model.event()); }
  /// The event's, when the run had ended. A recording has none.
  [[nodiscard]] std::optional<Reading> final_reading() const {
    return run().final_reading(model.event());
  }
};

}  // namespace pmucheck
