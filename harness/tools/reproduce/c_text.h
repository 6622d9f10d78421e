#pragma once

#include "cases/case.h"

// The pieces from which program.cpp puts a C program together.
namespace pmucheck {

/// What a program cannot be printed for, as in "the step poll".
class NotReproducible : public InputError {
 public:
  using InputError::InputError;
};

/// A string literal with no quotation mark, trigraph or line break inside.
std::string c_string(const std::string& text);
/// Text that is safe in a comment.
std::string c_comment(const std::string& text);
/// The pieces, joined by spaces and broken into lines of at most `width` that begin with `indent`.
std::string wrapped(const Strings& pieces, const std::string& indent, size_t width);

/// What a program holds the kernel to, as C statements.
struct Expectations {
  std::string summary;
  bool reads_losses = false;
  /// There is a subject for each event. The last step is the end of the run.
  Strings (*after)(const std::vector<Subject>& events, size_t step) = nullptr;
  Strings shapes;  // of the violations that those statements show
};

/// Throws NotReproducible.
Expectations expectations_of(const CheckType& check, const Subject& first);

/// The statements that do an operation. `migrations` counts those so far. Throws NotReproducible.
Strings statements_of(const Operation& operation, const Run& run, size_t& migrations);
/// The call that does a workload of one task, as in "take_faults(200)".
std::string call_of(const Workload& workload);

/// The macros that find an event's count, and the first one's losses, in what read(2) gives.
std::string read_macros(const Run& run, bool reads_losses);
/// C that starts the child, and opens and maps the events.
std::string setup_text(const Case& each, const Run& run);

/// Puts the includes, variables and functions that `main_text` uses in front of it. `traits` are
/// names that count as used: "drains" if each job ends with its rings empty, and "each_fault" if
/// each page fault raises a signal.
std::string with_its_parts(const std::string& constants, const std::string& main_text,
                           const Strings& traits);

}  // namespace pmucheck
