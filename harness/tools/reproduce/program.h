#pragma once

#include "tools/reproduce/cut.h"
#include "tools/reproduce/original.h"

namespace pmucheck {

/// A C program that makes the calls of a run, and holds them to the ledger and the profile's
/// limits. For a run through perf it is a shell script. Throws NotReproducible, also if it would
/// not show the violation.
std::string program_text(const Original& original, const Profile& profile);
bool has_program(const Original& original, const Profile& profile);

/// Builds such a program in a temporary folder, runs it, and gives its exit status.
int run_program(const std::string& text);

}  // namespace pmucheck
