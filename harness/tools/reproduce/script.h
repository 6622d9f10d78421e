#pragma once

#include "tools/reproduce/cut.h"
#include "tools/reproduce/prediction.h"

namespace pmucheck {

/// A shell script that takes a case's steps under perf. It carries its workload as C.
class Script {
 public:
  /// `prediction` is of the same steps without perf. Throws NotReproducible.
  Script(const Original& original, const Prediction& prediction);

  [[nodiscard]] std::string text() const;

 private:
  std::string head_;
  ProgramParts workload_;
  std::string commands_;
};

}  // namespace pmucheck
