#pragma once

#include <set>

#include "base/file.h"

namespace pmucheck {

/// What is particular to one program. The rest is cut from harness/portable.
struct ProgramParts {
  std::string head;
  std::string constants;  // They can have sections, as that C has.
  std::string main;
  std::set<std::string> traits;  // names that count as mentioned
};

/// Every name with this prefix in that C.
std::set<std::string> portable_names(const std::string& prefix);

/// The whole program, with the sections that it mentions. Throws HarnessError without unifdef(1).
std::string cut_program(const ProgramParts& parts);

/// Runs a tool on PATH and gives its wait status. `package` has the tool, should it be missing.
int run_tool(Strings words, const char* package, int input = 0, int output = 1);

}  // namespace pmucheck
