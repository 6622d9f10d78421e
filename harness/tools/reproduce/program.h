#pragma once

#include "live/runner/runner.h"

namespace pmucheck {

/// A C program that does the case's scenario, or a sweep's last, and judges it by the profile's
/// limits. Throws NotReproducible, also if it would not see a violation of that `shape`.
std::string program_text(const Planned& planned, const Profile& profile,
                         const std::string& shape = "");
bool has_program(const Planned& planned, const Profile& profile, const std::string& shape = "");

}  // namespace pmucheck
