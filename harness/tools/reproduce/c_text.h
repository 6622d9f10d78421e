#pragma once

#include <string>

#include "base/error.h"
#include "base/text.h"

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

}  // namespace pmucheck
