#include "report/wording.h"

#include <algorithm>
#include <cmath>

#include "base/json.h"

namespace pmucheck {
namespace {

Facts without_blanks(Facts facts) {
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

}  // namespace

std::string clean_line(const std::string& text) {
  std::string line = printable(parse_json(json_text(text)).get<std::string>());
  // Some readers end a line at the first two, and XML forbids the others.
  for (const char* odd : {"\u2028", "\u2029", "\ufffe", "\uffff"}) {
    line = replace_all(line, odd, "\ufffd");
  }
  return line;
}

std::string value_text(const Json& value) {
  if (value.is_null()) return "none";
  if (value.is_string()) return value;
  if (value.is_number_unsigned()) return grouped(value);
  if (!value.is_number()) return trim(json_text(value, -1));
  const double number = value;
  const bool is_count = number >= 0 && number < 0x1p53 && number == std::floor(number);
  return is_count ? grouped(static_cast<uint64_t>(number)) : fmt::format("{:.6g}", number);
}

std::string counts_text(const Report& report) {
  Strings counts;
  for (const Status status : kStatuses) {
    const size_t count = count_of(report, status);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, status_name(status)));
  }
  return counts.empty() ? "no results" : join(counts, ", ");
}

bool is_of_recordings(const Report& report) {
  return report.recordings && std::ranges::any_of(*report.recordings, [](const JsonValue& each) {
           return each.json().contains("profile");
         });
}

std::string hardware_text(const Report& report) {
  if (is_of_recordings(report) || hardware_judged(report) > 0) return "";
  return "No hardware PMU was tested.";
}

std::string machine_name(const Report& report) {
  if (!report.label.empty()) return report.label;
  const Machine& machine = report.machine;
  Strings parts = {machine.arch, machine.cpu_model.empty() ? machine.cpu_vendor : machine.cpu_model,
                   machine.cpus == 0 ? "" : counted(machine.cpus, "CPU"), machine.hypervisor,
                   machine.modelled};
  std::erase(parts, "");
  return parts.empty() ? "an unnamed machine" : join(parts, ", ");
}

std::string layer_text(const Result& result) {
  return result.layer_why.empty() ? "" : result.layer + ": " + result.layer_why;
}

Facts setting_of(const Report& report) {
  const Machine& machine = report.machine;
  const auto known = [](uint64_t number) { return number == 0 ? "" : std::to_string(number); };
  Strings pmus;
  for (const Pmu& pmu : machine.core_pmus()) pmus.push_back(pmu.name);
  Facts facts = {
      {"label", report.label},
      {"architecture", machine.arch},
      {"kernel build", machine.kernel_build},
      {"perf", machine.perf},
      {"CPU", trim(machine.cpu_vendor + " " + machine.cpu_model)},
      {"microcode", machine.microcode},
      {"hypervisor", machine.hypervisor},
      {"modelled", machine.modelled},
      {"CPUs", known(machine.cpus)},
      {"page size", known(machine.page_size)},
      {"tick", machine.tick == 0 ? "" : duration_text(static_cast<double>(machine.tick))},
      {"core PMUs", join(pmus, ", ")},
      {"profile", report.profile.name},
      {"harness version", report.version}};
  for (const auto& [name, value] : machine.sysctls) facts.emplace_back("sysctl " + name, value);
  return without_blanks(facts);
}

Strings warnings_of(const Report& report) {
  return report.alert.empty() ? report.warnings : concatenated({report.alert}, report.warnings);
}

Facts follow_up_of(const Result& result) {
  Facts facts = {{"shape", result.shapes.empty() ? result.shape : join(result.shapes, ", ")},
                 {"layer", layer_text(result)},
                 {"hurts", result.hurts},
                 {"remedy", result.remedy}};
  if (const auto& issue = result.known_issue) {
    facts.emplace_back("known issue", fmt::format("{} ({}{}; {})", issue->about, issue->source,
                                                  issue->ticket.empty() ? "" : "; " + issue->ticket,
                                                  replace_all(issue->state, "-", " ")));
  }
  if (result.provisional) {
    facts.emplace_back("provisional", "a limit was never measured on such hardware");
  }
  for (const std::string& line : result.kernel_log) facts.emplace_back("kernel", line);
  facts.insert(facts.end(),
               {{"rerun", result.rerun}, {"perf", result.perf_record}, {"as C", result.reproduce}});
  return without_blanks(facts);
}

Strings explanation_of(const Result& result) {
  Strings lines = {result.reason};
  for (const auto& [label, text] : follow_up_of(result)) {
    lines.push_back(fmt::format("{}: {}", label, text));
  }
  for (const auto& [name, limit] : result.limits) {
    lines.push_back(
        fmt::format("limit {}: {} ({})", name, value_text(limit.value.json()), limit.basis));
  }
  for (std::string& line : lines) line = clean_line(line);
  return lines;
}

Result missing_end_of(const Report& report) {
  return {
      .id = "harness.incomplete",
      .check = "harness",
      .status = Status::kError,
      .reason = "the run was cut short" + (report.running.empty() ? "" : " in " + report.running),
      .remedy = "run it again; if it stops at the same case, read the kernel's log"};
}

Report with_missing_end(Report report) {
  if (!report.complete) report.results.push_back(missing_end_of(report));
  return report;
}

}  // namespace pmucheck
