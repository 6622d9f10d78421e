
#include "cli/judging.h"
#include "cli/selection.h"
#include "scenario/workloads/self.h"
#include "tools/reproduce/c_text.h"
#include "tools/reproduce/mail.h"
#include "tools/reproduce/program.h"

namespace pmucheck {
namespace {

class ReproduceCommand {
 public:
  std::vector<Option> options() {
    std::vector<Option> all = {
        {"case", "CASE", "The id of a case, or a file with one case, such as a finding", &name_,
         true},
        selection_.options()[1],
        {"--c", "FILE", "Write the program (standard output, if there is no --mail)", &c_path_},
        {"--mail", "FILE", "Write a bug report in plain text; nothing is sent", &mail_path_},
        {"--report", "REPORT", "Take the symptom and the machine from this report, and run nothing",
         &report_path_},
        {"--bisection", "FILE", "The bisect.json of 'lab bisect', for the first bad commit",
         &bisection_path_},
        {"--any-shape", "", "Give the program even if its bounds may not show the violation",
         &any_shape_},
        {"--tune-system", "", "Let the run for --mail set the sysctls that it needs",
         &tune_system_}};
    for (const Option& option : judging_.options()) {
      if (option.name == "--profile" || option.name == "--known-issues") all.push_back(option);
    }
    return all;
  }

  int run(const Strings& line) {
    if (c_path_.empty() && mail_path_.empty()) c_path_ = "-";
    if (!mail_path_.empty() && report_path_.empty()) require_started_directly();
    const Bisection bisection = read_bisection(bisection_path_);
    const Host host;
    const Planned planned = the_case(host);
    Report report = report_path_.empty() ? new_report(line) : read_report(report_path_);
    if (report_path_.empty()) report.machine = host.machine();
    const Judge judge = judging_.judge_for(report.machine, report);
    if (report_path_.empty() && !mail_path_.empty()) {
      Runner runner{.host = host, .judge = judge, .tune_system = tune_system_};
      report.results = {judge.decide(runner.run(planned))};
    }
    const auto result = std::ranges::find(report.results, planned.of.id, &Result::id);
    std::string program;
    try {
      if (bisection.program_disagrees)
        throw NotReproducible("this fault, since the one that was tried does not show it");
      program = program_text(planned, judge.profile,
                             any_shape_ || result == report.results.end() ? "" : result->shape);
    } catch (const NotReproducible& what) {
      if (!c_path_.empty())
        throw InputError(fmt::format(
            "{}: there is no program for {}; --mail alone hands over the case in its place",
            planned.of.id, what.what()));
    }
    if (!c_path_.empty()) write_whole_file(c_path_, program);
    if (mail_path_.empty()) return 0;
    write_whole_file(mail_path_, mail_text(planned.of, violation_in(report, planned.of.id),
                                           report.machine, bisection, program));
    return 0;
  }

 private:
  Planned the_case(const Host& host) {
    std::error_code missing;
    selection_.globs = {name_};
    const std::vector<Planned> plan =
        std::filesystem::is_regular_file(name_, missing)
            ? plan_cases(parse_cases(Node::read(name_)), host, allowed_cpus())
            : selection_.plan(host, true);
    const auto same =
        std::ranges::find(plan, name_, [](const Planned& each) { return each.of.id; });
    if (same != plan.end()) return *same;
    if (plan.size() == 1) return plan[0];
    throw InputError(fmt::format("'{}' stands for {} cases; name one{}", name_, plan.size(),
                                 plan.empty() ? "" : ", such as " + plan[0].of.id));
  }

  [[nodiscard]] const Result& violation_in(const Report& report, const std::string& id) const {
    const auto result = std::ranges::find(report.results, id, &Result::id);
    if (result == report.results.end())
      throw InputError(fmt::format("{} has no result for {}; give the report that it failed in",
                                   report_path_, id));
    if (!is_violated(result->status) || result->unjudged) {
      throw InputError(
          fmt::format("there is no fault to mail: {} is a {} {} ({}); give --report the report "
                      "that it failed in",
                      id, status_name(result->status),
                      report_path_.empty() ? "here" : "in " + report_path_, result->reason));
    }
    return *result;
  }

  Selection selection_;
  Judging judging_;
  std::string name_;
  std::string c_path_;
  std::string mail_path_;
  std::string report_path_;
  std::string bisection_path_;
  bool any_shape_ = false;
  bool tune_system_ = false;
};

}  // namespace

Command reproduce_command() {
  const auto command = std::make_shared<ReproduceCommand>();
  return {"reproduce", "Print a case as a C program, or as a bug report", command->options(),
          [command](const Strings& line) { return command->run(line); }};
}

}  // namespace pmucheck
