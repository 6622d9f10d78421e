// JUnit XML, as GitLab and Jenkins read it.

#include <sstream>

#include "output/element.h"

namespace pmucheck {
namespace {

void add_testcase(pugi::xml_node suite, const std::string& classname, const Result& result) {
  pugi::xml_node testcase = add_element(suite, "testcase",
                                        {{"classname", classname},
                                         {"name", result.id},
                                         {"time", fmt::format("{:.3f}", result.seconds)}});
  // JUnit has no expected failure; like pytest, write it as a skip.
  constexpr std::array kElements = {"system-out", "failure", "skipped", "skipped", "error"};
  const pugi::xml_node outcome =
      testcase.append_child(kElements.at(static_cast<size_t>(result.status)));
  if (result.status != Status::kPass) {
    const std::string prefix = result.status == Status::kXfail ? "xfail: " : "";
    set_attributes(outcome,
                   {{"type", status_name(result.status)}, {"message", prefix + result.reason}});
  }
  outcome.text() = join(explanation_of(result), "\n").c_str();
}

}  // namespace

std::string junit_text(const Report& report) {
  const auto count = [&](Status status) { return count_of(report, status); };
  const Facts totals = {{"name", "pmucheck"},
                        {"tests", std::to_string(report.results.size())},
                        {"failures", std::to_string(count(Status::kFail))},
                        {"errors", std::to_string(count(Status::kError))},
                        {"time", fmt::format("{:.3f}", report.seconds)}};
  pugi::xml_document document;
  set_attributes(document.append_child(pugi::node_declaration),
                 {{"version", "1.0"}, {"encoding", "UTF-8"}});
  pugi::xml_node suite =
      add_element(add_element(document, "testsuites", totals), "testsuite", totals);
  suite.append_attribute("skipped") = count(Status::kSkip) + count(Status::kXfail);
  if (!report.started.empty()) set_attributes(suite, {{"timestamp", report.started}});

  Facts facts = setting_of(report);
  facts.emplace(facts.begin(), "kernel", report.machine.kernel);
  for (const std::string& warning : warnings_of(report)) facts.emplace_back("warning", warning);
  const pugi::xml_node properties = suite.append_child("properties");
  for (const auto& [name, value] : facts) {
    add_element(properties, "property", {{"name", name}, {"value", value}});
  }

  // GitLab keeps only the first of equal names, and one job may hold several architectures.
  const std::string& arch = report.machine.arch;
  const std::string classname = arch.empty() ? "pmucheck" : "pmucheck." + arch;
  for (const Result& result : report.results) add_testcase(suite, classname, result);
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace pmucheck
