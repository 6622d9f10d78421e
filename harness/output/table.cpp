#include <algorithm>

#include "output/formats.h"
#include "output/sections.h"
#include "report/wording.h"

namespace pmucheck {
namespace {

std::string detail(const char* label, const std::string& text) {
  return text.empty() ? "" : fmt::format("    {:<8}{}\n", label, printable(text));
}

std::string issue_text(const IssueNote& issue) {
  return fmt::format("{} ({}{})", issue.about, issue.source,
                     issue.ticket.empty() ? "" : "; " + issue.ticket);
}

std::string failures(const Report& report, bool with_known) {
  std::string text;
  for (const Result& result : report.results) {
    if (!is_violated(result.status) && result.status != Status::kError) continue;
    if (result.status == Status::kXfail && !with_known) continue;
    std::string lines = detail("layer:", layer_text(result)) + detail("remedy:", result.remedy);
    if (result.known_issue) lines += detail("known:", issue_text(*result.known_issue));
    for (const std::string& line : result.kernel_log) lines += detail("kernel:", line);
    lines += detail("rerun:", result.rerun) + detail("perf:", result.perf_record) +
             detail("as C:", result.reproduce);
    if (lines.empty()) continue;
    text += fmt::format("  {} ({})\n{}", printable(result.id), status_name(result.status), lines);
  }
  return text.empty() ? "" : "\nTo follow up:\n" + text;
}

std::string notes(const Report& report) {
  Strings lines = report.warnings;
  // The verdict on a recording prints these lines itself if they are few.
  if (is_of_recordings(report) && lines.size() <= kMostCauses) lines.clear();
  for (const Result& result : report.results) {
    if (result.known_issue && result.known_issue->state == "no-longer-shows") {
      lines.push_back(fmt::format("{} passes, so the known issue at {} no longer shows here",
                                  result.id, result.known_issue->from));
    }
  }
  if (!report.complete) lines.push_back(missing_end_of(report).reason);
  std::string text;
  for (const std::string& line : lines) text += fmt::format("Note: {}\n", printable(line));
  return text.empty() ? "" : "\n" + text;
}

/// The ids, as many as fit in a few lines.
std::string id_lines(const Strings& ids) {
  constexpr size_t kWidth = 96;
  constexpr size_t kMostLines = 3;
  Strings lines = {""};
  for (size_t i = 0; i < ids.size(); ++i) {
    if (!lines.back().empty() && lines.back().size() + ids[i].size() > kWidth) {
      if (lines.size() == kMostLines) {
        lines.back() += fmt::format(" and {} more", ids.size() - i);
        break;
      }
      lines.emplace_back();
    }
    lines.back() += " " + printable(ids[i]);
  }
  return "   " + join(lines, "\n   ") + "\n";
}

std::string not_judged(const Report& report) {
  std::map<std::pair<std::string, std::string>, Strings> ids_by_cause;
  for (const Result& result : report.results) {
    if (result.status == Status::kSkip)
      ids_by_cause[{result.reason, result.remedy}].push_back(result.id);
  }
  std::string text;
  for (const auto& [cause, ids] : ids_by_cause) {
    text += fmt::format("  {} {}: {}\n", ids.size(), ids.size() == 1 ? "case" : "cases",
                        printable(cause.first));
    text += id_lines(ids) + detail("remedy:", cause.second);
  }
  return text.empty() ? "" : "\nNot judged:\n" + text;
}

}  // namespace

std::string Table::head(const Report& report) {
  const Machine& machine = report.machine;
  Strings about = {report.label, machine.arch, machine.kernel, machine.cpu_model};
  std::erase(about, "");
  if (!machine.modelled.empty()) about.push_back("modelled: " + machine.modelled);
  about.push_back("profile " + report.profile.name);
  std::string text = printable(fmt::format("pmucheck {}: {}", report.version, join(about, ", ")));
  if (!report.alert.empty()) text += "\n\nWARNING: " + printable(report.alert);
  return text + "\n\n";
}

std::string Table::row(const Result& result) const {
  constexpr std::array kColours = {"32", "1;31", "33", "2", "1;35"};
  std::string status = fmt::format("{:<5}", status_name(result.status));
  if (colour_) {
    status =
        fmt::format("\x1b[{}m{}\x1b[0m", kColours.at(static_cast<size_t>(result.status)), status);
  }
  return fmt::format("{}  {:<{}}  {}{}\n", status, printable(result.id), id_width_,
                     printable(result.reason), result.provisional ? " [provisional limits]" : "");
}

std::string Table::details(const Report& report, bool in_full) {
  std::string text =
      failures(report, in_full) + (in_full ? not_judged(report) : "") + notes(report);
  if (const std::string entries = known_issue_entries(report); !entries.empty())
    text +=
        "\nTo accept a new fault, put its entry in a file for --add-known-issues:\n\n" + entries;
  return text + "\n";
}

std::string Table::body(const Report& report, bool colour) {
  size_t width = 0;
  for (const Result& result : report.results) width = std::max(width, result.id.size());
  const Table table(colour, width);
  std::string text = accounts_text(report) + head(report);
  for (const Result& result : report.results) {
    if (result.status != Status::kSkip) text += table.row(result);
  }
  return text;
}

}  // namespace pmucheck
