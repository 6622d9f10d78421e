#pragma once

#include <functional>
#include <optional>

#include "oracle/examine/check.h"

namespace pmucheck {

/// The limits of a check on an event; nothing if the check is not sound on it.
using LimitsOf = std::function<std::optional<Limits>(const CheckType& check, const Event& event)>;

/// Judges the runs of a trial by one check, under `limits`. With `others` it also asks every
/// invariant that needs no set-up, and gives each further event limits of its own.
Finding examine(const CheckType& type, const Limits& limits, std::span<const Capture> trial,
                const LimitsOf& others = {});

}  // namespace pmucheck
