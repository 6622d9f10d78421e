#include "base/embedded.h"
#include "tools/reproduce/c_text.h"
#include "tools/reproduce/program.h"

namespace pmucheck {
namespace {

constexpr size_t kMailWidth = 72;

std::string paragraph(const std::string& text, const char* indent = "") {
  return wrapped(split(printable(text), ' '), indent, kMailWidth) + "\n";
}

/// Lines stay whole, since a wrapped line of a log or a commit's title cannot be searched for.
std::string quoted_lines(const Strings& lines) {
  std::string text;
  for (const std::string& line : lines) text += "  " + printable(trim(line)) + "\n";
  return text + "\n";
}

Strings machine_lines(const Machine& machine, const Result& result) {
  Strings lines = {"Kernel:  " + trim(machine.kernel + " " + machine.kernel_build),
                   fmt::format("Machine: {}, {} CPU{}{}", machine.arch, machine.cpus,
                               machine.cpus == 1 ? "" : "s",
                               machine.cpu_model.empty() ? "" : ", " + machine.cpu_model)};
  if (!machine.hypervisor.empty()) lines.push_back("Guest of: " + machine.hypervisor);
  if (!machine.modelled.empty())
    lines.push_back("The PMU is a software model: " + machine.modelled);
  if (result.taint.value_or(0) != 0) lines.push_back(fmt::format("Tainted: {}", *result.taint));
  return lines;
}

}  // namespace

std::string mail_text(const Case& each, const Result& result, const Machine& machine,
                      const std::string& bisection, const std::string& program) {
  std::string text = printable(fmt::format("Subject: [BUG] perf: {} with {} on {}",
                                           replace_all(result.shape, "-", " "),
                                           events_text(each.recipe.draft.events), machine.kernel)) +
                     "\n\n";
  text += paragraph(
      fmt::format("The case {} of pmucheck {} finds that {}.", each.id, version(), result.reason));
  text += quoted_lines(machine_lines(machine, result));
  text += "What should hold:\n\n" +
          paragraph(each.check->invariant + " See " + each.check->source, "  ");
  if (!result.kernel_log.empty())
    text += "The kernel logged:\n\n" + quoted_lines(result.kernel_log);
  if (result.known_issue)
    text += paragraph(fmt::format("It looks like a known issue: {} ({})", result.known_issue->about,
                                  result.known_issue->source));
  if (!bisection.empty()) text += "A bisection found:\n\n" + quoted_lines(split(bisection, '\n'));
  return text +
         paragraph(
             "The program below makes the same calls, and prints what it expected and what it "
             "saw.") +
         "---\n" + program;
}

}  // namespace pmucheck
