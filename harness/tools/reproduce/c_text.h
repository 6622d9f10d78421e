#pragma once

#include "abi/events/event_syntax.h"
#include "abi/records/event.h"
#include "base/error.h"

// How values are spelt in C.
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

/// The path of a file in a PMU's folder in sysfs, as a literal.
std::string c_pmu_file(const std::string& pmu, const std::string& file);
/// Statements that make `variable` the event's attr. The program looks up what differs between
/// machines, such as the type of a PMU and the id of a tracepoint.
Strings attr_definition(const std::string& variable, const Event& event, const EventText& text);
/// Statements that change the attr `variable` from the one value to the other.
Strings attr_changes(const std::string& variable, const Attr& from, const Attr& to);

}  // namespace pmucheck
