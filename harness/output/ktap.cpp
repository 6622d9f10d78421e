// KTAP, as in the kernel's Documentation/dev-tools/ktap.rst.

#include "report/wording.h"

namespace pmucheck {

std::string ktap_text(const Report& report) {
  std::string text = fmt::format("KTAP version 1\n1..{}\n", report.results.size());
  text += fmt::format("# pmucheck on {}\n",
                      clean_line(report.machine.arch + " " + report.machine.kernel));
  for (const std::string& warning : warnings_of(report)) {
    text += fmt::format("# warning: {}\n", clean_line(warning));
  }
  size_t number = 0;
  for (const Result& result : report.results) {
    for (const std::string& line : explanation_of(result)) {
      text += fmt::format("# {}: {}\n", result.id, line);
    }
    const bool failed = result.status == Status::kFail || result.status == Status::kError;
    text += fmt::format("{} {} {}", failed ? "not ok" : "ok", ++number, result.id);
    constexpr std::array<std::string_view, 5> kDirectives = {"", "", "XFAIL", "SKIP", "ERROR"};
    const std::string_view directive = kDirectives.at(static_cast<size_t>(result.status));
    if (!directive.empty()) {
      // Some parsers take a directive from any # in the line.
      text +=
          fmt::format(" # {} {}", directive, replace_all(clean_line(result.reason), "#", "\\x23"));
    }
    text += "\n";
  }
  return text;
}

}  // namespace pmucheck
