#pragma once

#include "live/runner/runner.h"

namespace pmucheck {

/// The run that a program is printed from, and what is known of the machine that it ran on.
struct Original {
  Planned planned;      // Its draft is fitted to that machine, and its events are encoded for it.
  std::string shape{};  // of the violation that the program is to show; empty for any
  uint64_t least_period = 0;
  uint64_t tick = 0;
  bool is_guest = false;
  bool is_hybrid = false;
  bool reads_losses = true;

  [[nodiscard]] const Draft& draft() const { return planned.of.recipe.draft; }
};

/// A case as `result` says that it ran on `machine`. Throws InputError.
Original original_of(const Planned& planned, const Result& result, const Machine& machine);
/// A case as it would run here, as far as that is known without a run.
Original original_on(const Planned& planned, const Host& host);

}  // namespace pmucheck
