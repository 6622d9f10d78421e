
#include "cli/judging.h"
#include "cli/selection.h"
#include "tools/reproduce/program.h"

namespace pmucheck {
namespace {

std::string field_line(const char* label, const std::string& text) {
  return text.empty() ? "" : fmt::format("  {:<11}{}\n", label, printable(text));
}

std::string rate_text(const Recipe& recipe) {
  const Draft& draft = recipe.draft;
  if (draft.period == 0)
    return draft.frequency > 0 ? fmt::format("{} Hz", draft.frequency) : "counting only";
  Strings periods;
  for (const uint64_t period : recipe.sweeps() ? recipe.sweep : std::vector{draft.period})
    periods.push_back(std::to_string(period));
  return "period " + join(periods, ", ") + (recipe.fits_machine ? ", fitted to the machine" : "");
}

std::string limits_text(const Planned& planned, const Profile& profile) {
  const CheckType& check = *planned.of.check;
  const Limits limits = profile.limits_for(check, subject_of(planned), planned.of.id);
  std::string text = fmt::format("\n  Limits, under the profile {}:\n",
                                 printable(join(profile.note.chain, " > ")));
  for (const LimitSpec& spec : check.limits) {
    const auto found = limits.all().find(spec.name);
    if (found == limits.all().end()) continue;
    const Limit& limit = found->second;
    text += fmt::format("    {} = {}: {}\n      {}, {}: {}\n", spec.name, limit_text(spec, limit),
                        spec.about, limit.basis, printable(limit.from), printable(limit.why));
  }
  return limits.all().empty() ? "\n  It has no limits: the invariant is exact.\n" : text;
}

std::string issues_text(const Planned& planned, const Judge& judge) {
  const Case& each = planned.of;
  std::string text;
  for (const KnownIssue* issue :
       judge.issues_for({.facts = {each.id, each.check->name},
                         .traits = traits_of(outline_of(planned), each.id)})) {
    text += fmt::format(
        "    {}: {}\n      {}, {}{}\n", issue->shape, printable(issue->about),
        printable(issue->from), printable(issue->source),
        issue->is_ruled_out_on(judge.machine) ? "; this release should not have it" : "");
  }
  return text.empty() ? "" : "\n  Known issues:\n" + text;
}

std::string sysctls_text(const Needs& needs) {
  Strings parts;
  if (needs.max_sample_rate > 0)
    parts.push_back(
        fmt::format("kernel.perf_event_max_sample_rate at {} or less", needs.max_sample_rate));
  if (needs.cpu_time_max_percent > 0)
    parts.push_back(
        fmt::format("kernel.perf_cpu_time_max_percent at {}", needs.cpu_time_max_percent));
  return parts.empty() ? "" : join(parts, ", ") + " (--tune-system)";
}

std::string explanation(const Planned& planned, const Judge& judge) {
  const Case& each = planned.of;
  const Draft& draft = each.recipe.draft;
  return fmt::format("{} ({})\n", each.id, printable(each.place)) +
         field_line("About:", each.about) +
         field_line("Check:", each.check->name + ": " + each.check->invariant) +
         field_line("Source:", each.check->source) +
         field_line("Events:", events_text(draft.events) + ", " + rate_text(each.recipe)) +
         field_line("Steps:",
                    (draft.on_each_cpu ? "on each CPU: " : "") + steps_text(draft.operations)) +
         field_line("Needs:", sysctls_text(each.needs)) +
         field_line("Shapes:", join(each.check->shapes, ", ")) +
         field_line("With perf:", perf_line(draft)) +
         field_line(draft.perf ? "As a script:" : "As C:",
                    has_program(original_on(planned, Host()), judge.profile)
                        ? "pmucheck reproduce " + each.id
                        : "") +
         limits_text(planned, judge.profile) + issues_text(planned, judge);
}

}  // namespace

Command explain_command() {
  const auto selection = std::make_shared<Selection>();
  const auto judging = std::make_shared<Judging>();
  std::vector<Option> options = selection->options();
  options[0].required = true;
  for (const Option& option : judging->options()) {
    if (option.name == "--profile" || option.name == "--known-issues") options.push_back(option);
  }
  return {"explain", "Show a case, its limits and where each comes from", options,
          [=](const Strings& line) {
            const Host host;
            const Judge judge = judging->judge_for(host.machine(), new_report(line));
            Strings texts;
            for (const Planned& planned : selection->plan(host, true))
              texts.push_back(explanation(planned, judge));
            print_text(join(texts, "\n"));
            return 0;
          }};
}

}  // namespace pmucheck
