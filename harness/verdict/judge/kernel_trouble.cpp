
#include "verdict/judge/judge.h"

namespace pmucheck {
namespace {

bool mentions(const std::string& line, const Strings& words) {
  return std::ranges::any_of(
      words, [&](const std::string& word) { return line.find(word) != std::string::npos; });
}

/// Perf's code shows in the trouble's own line, or as a frame that the unwinder is sure of.
bool is_perf_code(const std::string& line, bool is_first) {
  const bool is_frame = mentions(line, {"+0x"}) && !mentions(line, {"? "});
  return (is_first || is_frame) && mentions(line, {"/events/", "/perf/", "perf_", "pmu_", "cpum_",
                                                   "cpumsf_", "hw_breakpoint"});
}

/// These come as plain errors, without a call trace.
const Strings kAlarmsOfDrivers = {"NMI received for unknown reason",
                                  "Sample data was lost",
                                  "Counter data was lost",
                                  "Loading sampling controls failed",
                                  "A sampling buffer entry is incorrect",
                                  "the performance measuring unit failed"};
const Strings kSplats = {"WARNING:",
                         "BUG:",
                         "kernel BUG",
                         "Oops",
                         "Unable to handle kernel",
                         "general protection fault",
                         "UBSAN:",
                         "unchecked MSR access error"};

}  // namespace

Strings words_of_trouble() { return concatenated(kSplats, kAlarmsOfDrivers); }

std::optional<std::string> trouble_in_perf(const Strings& log) {
  const std::string* trouble = nullptr;
  for (const std::string& line : log) {
    if (mentions(line, kAlarmsOfDrivers)) return line;
    if (mentions(line, {"---[ end "})) trouble = nullptr;
    if (mentions(line, kSplats)) trouble = &line;
    if (trouble != nullptr && is_perf_code(line, trouble == &line)) return *trouble;
  }
  return std::nullopt;
}

}  // namespace pmucheck
