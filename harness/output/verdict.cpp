#include <algorithm>
#include <set>

#include "base/json.h"
#include "output/formats.h"
#include "report/wording.h"

namespace pmucheck {
namespace {

constexpr size_t kMostVerdictLines = 15;

/// The results that show one fault: those that one known issue describes, or else those with one
/// shape of one check.
using FaultGroup = std::vector<const Result*>;

/// Failures come first, then errors, then what is known.
std::vector<FaultGroup> faults_of(const Report& report) {
  std::vector<FaultGroup> faults;
  for (const Status status : {Status::kFail, Status::kError, Status::kXfail}) {
    std::map<std::string, size_t> places;
    for (const Result& result : report.results) {
      if (result.status != status) continue;
      std::string key = result.shape.empty() ? result.reason : result.check + " " + result.shape;
      if (result.known_issue) key = result.known_issue->about + result.known_issue->source;
      const auto [place, is_new] = places.emplace(key, faults.size());
      if (is_new) faults.emplace_back();
      faults[place->second].push_back(&result);
    }
  }
  return faults;
}

bool is_new_failure(const Result& result) {
  return result.status == Status::kFail && !result.shape.empty() && !result.is_known() &&
         result.check != kGateCheck;
}

std::string cases_text(const FaultGroup& fault) {
  return fault[0]->id + (fault.size() > 1 ? " and " + counted(fault.size() - 1, "other case") : "");
}

/// What is wrong; and then whom it hurts, whether it is known, and what to do.
std::pair<std::string, std::string> fault_lines(const FaultGroup& fault) {
  const Result& first = *fault[0];
  const auto& issue = first.known_issue;
  const bool known = first.is_known();
  std::string novelty = first.shape.empty() || first.check == kGateCheck ? "" : "New.";
  if (known) {
    novelty = fmt::format("Known: {}{}.", issue->ticket.empty() ? "" : issue->ticket + "; ",
                          issue->source);
  } else if (issue) {
    novelty = fmt::format("Known, but {}: {}.", replace_all(issue->state, "-", " "), issue->source);
  } else if (first.status == Status::kXfail) {
    novelty = "As in the baseline.";
  }
  // A known fault gets the command that prints a reproducer, and a new one the command to rerun it.
  std::string next = known && !first.reproduce.empty() ? first.reproduce : first.rerun;
  if (first.unjudged || next.empty()) next = first.remedy;
  Strings parts = {first.hurts.empty() ? "" : "Hurts " + first.hurts + ".", novelty,
                   next.empty() ? "" : "Next: " + next};
  std::erase(parts, "");
  return {fmt::format("{:<7}{} ({})", status_name(first.status) + ":",
                      known ? issue->about : first.reason, cases_text(fault)),
          join(parts, " ")};
}

Strings faults_text(const std::vector<FaultGroup>& faults, size_t room) {
  Strings lines;
  for (size_t i = 0; i < faults.size(); ++i) {
    const size_t left = faults.size() - i;
    if (left > 1 && lines.size() + 1 == room) {
      lines.push_back(
          fmt::format("and {}; 'pmucheck report' lists all, given the run's --json file",
                      counted(left, "more fault")));
      break;
    }
    const auto [what, more] = fault_lines(faults[i]);
    lines.push_back(what);
    if (more.empty()) continue;
    if (lines.size() + left <= room) {
      lines.push_back("       " + more);
    } else {
      lines.back() += ". " + more;
    }
  }
  return lines;
}

/// The causes of skips, the commonest first.
Strings untested_text(const Report& report, size_t room) {
  std::map<std::string, FaultGroup> by_remedy;
  for (const Result& result : report.results) {
    if (result.status == Status::kSkip)
      by_remedy[result.remedy.empty() ? result.reason : result.remedy].push_back(&result);
  }
  std::vector<FaultGroup> causes;
  causes.reserve(by_remedy.size());
  for (const auto& [remedy, results] : by_remedy) causes.push_back(results);
  std::ranges::stable_sort(causes, std::greater(), &FaultGroup::size);
  Strings lines;
  size_t left = count_of(report, Status::kSkip);
  for (const FaultGroup& cause : causes) {
    if (lines.size() + 1 == room && left > cause.size()) {
      lines.push_back(
          lines.empty()
              ? fmt::format("Not tested: {}, each for the reason beside it", counted(left, "case"))
              : fmt::format("Not tested: {}, for other reasons", counted(left, "more case")));
      break;
    }
    lines.push_back(fmt::format(
        "Not tested: {}: {}{}", cause.size() == 1 ? cause[0]->id : counted(cause.size(), "case"),
        cause[0]->reason, cause[0]->remedy.empty() ? "" : "; " + cause[0]->remedy));
    left -= cause.size();
  }
  return lines;
}

/// The warnings about a recording, such as that samples are missing, are a part of its verdict.
Strings thin_text(const Report& report, size_t room) {
  Strings lines;
  for (const std::string& warning : is_of_recordings(report) ? report.warnings : Strings())
    lines.push_back("Warning: " + warning);
  if (lines.size() <= room) return lines;
  lines[room - 1] = "and " + counted(lines.size() - room + 1, "more warning");
  lines.resize(room);
  return lines;
}

std::string outcome_text(const Report& report, const std::vector<FaultGroup>& faults) {
  const auto of_status = [&](Status status) {
    return static_cast<uint64_t>(std::ranges::count(
        faults, status, [](const FaultGroup& fault) { return fault[0]->status; }));
  };
  const uint64_t known = of_status(Status::kXfail);
  const Exit exit = exit_of(report, ExitCodes::kDefault);
  std::string text = known > 0 ? "No new fault" : "No fault";
  text += hardware_text(report).empty() ? "" : " in software events";
  if (exit == Exit::kNothingJudged) text = "Nothing could be judged";
  if (exit == Exit::kError) text = report.complete ? "ERROR" : "CUT SHORT";
  if (const uint64_t failed = of_status(Status::kFail); failed > 0)
    text = (exit == Exit::kError ? text + ", and " : "") + "FAILED: " + counted(failed, "fault");
  if (known > 0) text += ", " + counted(known, "known fault");
  if (is_of_recordings(report) && !report.warnings.empty())
    text += ", with " + counted(report.warnings.size(), "warning");
  return trim(text + ". " + hardware_text(report));
}

std::string yaml_list(const std::set<std::string>& items) {
  return items.size() == 1 ? *items.begin() : "[" + join({items.begin(), items.end()}, ", ") + "]";
}

std::string yaml_text(const std::string& text) { return trim(json_text(clean_line(text))); }

/// A glob for the later builds of a release's stream: 5.14.0-*.el9* or 6.12.*.
std::string stream_of(const std::string& release) {
  const std::string upstream = release.substr(0, release.find_first_not_of("0123456789."));
  const Strings numbers = split(upstream, '.');
  if (numbers.size() < 3) return release;
  if (const size_t at = release.find(".el"); glob_matches("*-*.el[0-9]*", release)) {
    const size_t end = std::min(release.find_first_not_of("0123456789", at + 3), release.size());
    return upstream + "-*" + release.substr(at, end - at) + "*";
  }
  return numbers[0] + "." + numbers[1] + ".*";
}

}  // namespace

std::string verdict_text(const Report& report) {
  const std::vector<FaultGroup> faults = faults_of(report);
  Strings counts;
  for (const Status status : kStatuses)
    counts.push_back(fmt::format("{} {}", count_of(report, status), status_name(status)));
  Strings end = concatenated(thin_text(report, kMostCauses),
                             untested_text(report, is_of_recordings(report) ? 1 : kMostCauses));
  if (!report.alert.empty()) end.push_back("WARNING: " + report.alert);
  end.push_back(fmt::format("{} in {:.1f} s", join(counts, ", "), report.seconds));
  end.push_back(outcome_text(report, faults));
  const Strings lines = concatenated(faults_text(faults, kMostVerdictLines - end.size()), end);
  std::string text;
  for (const std::string& line : lines) text += printable(line) + "\n";
  return text;
}

std::string known_issue_entries(const Report& report) {
  std::string text;
  for (const FaultGroup& fault : faults_of(report)) {
    // No known issue excuses a kernel that warns, hangs or panics.
    if (!is_new_failure(*fault[0]) ||
        contains({"kernel-warning", "hang", "panic"}, fault[0]->shape))
      continue;
    std::set<std::string> cases;
    std::set<std::string> shapes;
    for (const Result* result : fault) {
      cases.insert(yaml_text(result->id));
      shapes.insert(yaml_text(result->shape));
      for (const std::string& shape : result->shapes) shapes.insert(yaml_text(shape));
    }
    Strings match;
    if (!report.machine.arch.empty()) match.push_back("arch: " + yaml_text(report.machine.arch));
    if (!report.machine.kernel.empty())
      match.push_back("kernel: " + yaml_text(stream_of(report.machine.kernel)));
    text += fmt::format(
        "- case: {}\n  shape: {}\n  match: {{{}}}\n  about: {}\n  source: {}\n  ticket: TICKET\n"
        "  # fixed_in: the first build that has the fix\n",
        yaml_list(cases), yaml_list(shapes), join(match, ", "), yaml_text(fault[0]->reason),
        yaml_text(trim("first seen " + report.started.substr(0, report.started.find('T')))));
  }
  return text;
}

}  // namespace pmucheck
