#pragma once

#include "cases/case.h"
#include "report/report.h"

namespace pmucheck {

/// What `lab bisect` or `lab compare` has found. What is not known is empty.
struct Bisection {
  std::string text;
  std::string commit;  // the first bad one
  std::string subject;
  Strings to;  // its author, and the maintainers of its files
  Strings cc;
  Strings config;  // the options of the kernel that bear on perf
  Strings tried;   // what the program did on that commit and on its parent
  bool program_disagrees = false;
};

/// Reads a bisect.json; an empty path gives an empty bisection. Throws InputError.
Bisection read_bisection(const std::string& path);

/// A bug report that git send-email takes, for a result whose invariant was violated on `machine`.
/// Without a `program` it has the case in its place.
std::string mail_text(const Case& each, const Result& result, const Machine& machine,
                      const Bisection& bisection, const std::string& program);

}  // namespace pmucheck
