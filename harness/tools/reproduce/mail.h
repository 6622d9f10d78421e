#pragma once

#include "cases/case.h"
#include "report/report.h"

namespace pmucheck {

/// A bug report in plain text, for a result whose invariant was violated on `machine`.
/// `bisection` is what one found, if one was made.
std::string mail_text(const Case& each, const Result& result, const Machine& machine,
                      const std::string& bisection, const std::string& program);

}  // namespace pmucheck
