#include "tools/reproduce/c_text.h"

namespace pmucheck {

std::string c_string(const std::string& text) {
  std::string literal;
  for (const char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return '"' + literal + '"';
}

std::string c_comment(const std::string& text) {
  return replace_all(replace_all(replace_all(printable(text), "*/", "* /"), "/*", "/ *"), "??",
                     "? ?");
}

std::string wrapped(const Strings& pieces, const std::string& indent, size_t width) {
  Strings lines;
  for (const std::string& piece : pieces) {
    if (lines.empty() || lines.back().size() + 1 + piece.size() > width) {
      lines.push_back(indent + piece);
    } else {
      lines.back() += " " + piece;
    }
  }
  return join(lines, "\n") + "\n";
}

}  // namespace pmucheck
