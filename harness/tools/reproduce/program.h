#pragma once

#include "live/runner/plan.h"
#include "verdict/profiles/profile.h"

namespace pmucheck {

/// A C program that does the case's scenario, or a sweep's last, and judges it by the profile's
/// limits. Throws NotReproducible.
std::string program_text(const Planned& planned, const Profile& profile);
bool has_program(const Planned& planned, const Profile& profile);

}  // namespace pmucheck
