// Lines of "name result [measurement units]", the arguments of LAVA's lava-test-case.

#include "report/report.h"

namespace pmucheck {
namespace {

/// The first metric that the check finds worth comparing, with its name as the unit.
std::string lava_measurement(const Result& result) {
  for (const auto& [name, effect] : result.least_effects) {
    const auto metric = result.metrics.number(name);
    // A shell reads these lines, so only a plain word may stand in them.
    if (metric && shell_quote(name) == name) return fmt::format(" {:.6f} {}", *metric, name);
  }
  return "";
}

}  // namespace

std::string lava_text(const Report& report) {
  std::string text;
  for (const Result& result : report.results) {
    // LAVA's "unknown" does not count against a job, so an error is a failure.
    constexpr std::array kNames = {"pass", "fail", "skip", "skip", "fail"};
    text += fmt::format("{} {}{}\n", result.id, kNames.at(static_cast<size_t>(result.status)),
                        lava_measurement(result));
  }
  return text;
}

}  // namespace pmucheck
