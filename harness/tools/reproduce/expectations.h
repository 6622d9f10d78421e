#pragma once

#include <functional>

#include "oracle/examine/check.h"

namespace pmucheck {

/// What a program holds the kernel to, as C statements.
struct Expectations {
  std::string summary;
  bool reads_losses = false;
  /// There is a subject for each event. The last step is the end of the run.
  Strings (*after)(const std::vector<Subject>& events, size_t step) = nullptr;
};

/// Throws NotReproducible.
Expectations expectations_of(const CheckType& check, const Subject& first);

}  // namespace pmucheck
