#include "tools/reproduce/mail.h"

#include "base/embedded.h"
#include "base/json.h"
#include "report/wording.h"
#include "tools/reproduce/c_text.h"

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
  if (result.through_perf) lines.push_back("perf:    " + machine.perf);
  if (!machine.hypervisor.empty())
    lines.push_back("It is a guest" +
                    (machine.hypervisor == "unknown" ? "" : " of " + machine.hypervisor) + ".");
  if (!machine.modelled.empty())
    lines.push_back("The PMU is a software model: " + machine.modelled);
  if (result.taint.value_or(0) != 0) lines.push_back(fmt::format("Tainted: {}", *result.taint));
  return lines;
}

/// Text of a commit or a report must not begin a header of its own.
std::string header(const char* name, const Strings& values) {
  Strings lines;
  for (const std::string& value : values) lines.push_back(clean_line(value));
  return fmt::format("{}: {}\n", name, join(lines, ",\n "));
}

std::string headers_of(const Case& each, const Result& result, const Machine& machine,
                       const Bisection& bisection) {
  const bool is_regression = !bisection.commit.empty();
  Strings cc = bisection.cc;
  for (const std::string list : {"linux-perf-users@vger.kernel.org", "linux-kernel@vger.kernel.org",
                                 "regressions@lists.linux.dev"}) {
    if (!contains(cc, list) && (is_regression || !list.starts_with("regressions")))
      cc.push_back(list);
  }
  Strings to = bisection.to;
  if (to.empty()) {
    to = {cc.front()};
    cc.erase(cc.begin());
  }
  const std::string subject =
      fmt::format("[{}] {}: {} with {} on {}", is_regression ? "REGRESSION" : "BUG",
                  result.layer == "perf" ? "perf tools" : "perf",
                  replace_all(result.shape, "-", " "), events_text(each.recipe.draft.events),
                  result.layer == "perf" ? "perf " + machine.perf : machine.kernel);
  return header("Subject", {subject}) + header("To", to) + header("Cc", cc) +
         "MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\n"
         "Content-Transfer-Encoding: 8bit\n\n";
}

std::string culprit_text(const Bisection& bisection) {
  constexpr size_t kDigitsOfFixes = 12;
  if (bisection.text.empty()) return "";
  std::string text = "A bisection found:\n\n" + quoted_lines(split(bisection.text, '\n'));
  if (bisection.commit.empty()) return text;
  const std::string commit = clean_line(bisection.commit);
  return text + fmt::format("Fixes: {} (\"{}\")\n\n#regzbot introduced: {}\n\n",
                            commit.substr(0, kDigitsOfFixes), clean_line(bisection.subject),
                            commit);
}

std::string ending_of(const Case& each, const Result& result, const Bisection& bisection,
                      const std::string& program) {
  if (!program.empty()) {
    return paragraph(
               std::string(each.recipe.draft.perf
                               ? "The script below takes the case's steps under perf."
                               : "The program below makes the calls of the run that failed.") +
               " It prints what it expected and what it saw, and exits with 1 where the fault "
               "shows.") +
           (bisection.tried.empty() ? "" : quoted_lines(bisection.tried)) + "---\n" + program;
  }
  const std::string line =
      result.perf_record.empty() ? "" : "With perf:\n\n" + quoted_lines({result.perf_record});
  return line +
         paragraph(
             "No program shows this fault. To see it, save the case below as bug.yaml, and "
             "run \"pmucheck run --cases bug.yaml --tune-system " +
             std::string(each.recipe.draft.may_hang || each.needs.intrusive ? "--disposable "
                                                                            : "") +
             each.id + "\".") +
         "---\n" + case_text(each.id, each, each.recipe.draft);
}

}  // namespace

Bisection read_bisection(const std::string& path) {
  constexpr size_t kMostBytes = 64 << 20;
  if (path.empty()) return {};
  try {
    const Json found = parse_json(read_text_file(path, kMostBytes)).at("finding");
    return {.text = found.at("text"),
            .commit = found.value("commit", ""),
            .subject = found.value("subject", ""),
            .to = found.value("to", Strings()),
            .cc = found.value("cc", Strings()),
            .config = found.value("config", Strings()),
            .tried = found.value("tried", Strings()),
            .program_disagrees = found.value("program_disagrees", false)};
  } catch (const Json::exception&) {
    throw InputError(fmt::format(
        "{} holds no finished bisection; give the bisect.json of 'lab bisect', when it has ended",
        path));
  }
}

std::string mail_text(const Case& each, const Result& result, const Machine& machine,
                      const Bisection& bisection, const std::string& program) {
  std::string text = headers_of(each, result, machine, bisection);
  text += paragraph(fmt::format("The case {} of pmucheck {} fails.", each.id, version()));
  // One check judges every try, so only the case can say what its calls are about.
  const std::string promise = each.check->invariant + " See " + each.check->source;
  const bool is_said = each.recipe.draft.has<op::Try>() && !each.about.empty();
  text +=
      "Expected:\n\n" + paragraph(is_said ? each.about : trim(each.about + " " + promise), "  ");
  text += "Got:\n\n" + paragraph(result.reason + ".", "  ");
  text += "On:\n\n" + quoted_lines(machine_lines(machine, result));
  if (!result.layer_why.empty()) text += paragraph("The layer is " + layer_text(result) + ".");
  if (!result.kernel_log.empty())
    text += "The kernel logged:\n\n" + quoted_lines(result.kernel_log);
  if (result.known_issue)
    text += paragraph(fmt::format("It looks like a known issue: {} ({})", result.known_issue->about,
                                  result.known_issue->source));
  text += culprit_text(bisection);
  if (!bisection.config.empty())
    text += "The configuration has:\n\n" + paragraph(join(bisection.config, " "), "  ");
  return text + ending_of(each, result, bisection, program);
}

}  // namespace pmucheck
