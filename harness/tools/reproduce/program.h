#pragma once

#include "live/runner/runner.h"

namespace pmucheck {

/// A C program that does the case's scenario, or a sweep's last, and judges it by the profile's
/// limits. Throws NotReproducible.
std::string program_text(const Planned& planned, const Profile& profile);
bool has_program(const Planned& planned, const Profile& profile);

/// A bug report in plain text, for a result whose invariant was violated on `machine`.
/// `bisection` is what a bisection found, or empty.
std::string mail_text(const Case& each, const Result& result, const Machine& machine,
                      const std::string& bisection, const std::string& program);

}  // namespace pmucheck
