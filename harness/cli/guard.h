#pragma once

#include "cli/command.h"

namespace pmucheck {

/// Runs between the parsing of a command line and its command. Throws InputError if an output
/// cannot be written, would replace an input, or is the same file as another output.
/// harness/interface.json says which options name inputs and which name outputs.
void guard_files(const Command& command, const Strings& line);

}  // namespace pmucheck
