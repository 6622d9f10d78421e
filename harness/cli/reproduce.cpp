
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
        {"--c", "FILE", "Write the program (standard output, without --mail and --run)", &c_path_},
        {"--run", "", "Build the program and run it here; the exit status is the program's",
         &runs_},
        {"--disposable", "", "With --run, also run a program that can hang the kernel",
         &disposable_},
        {"--mail", "FILE", "Write a bug report in plain text; nothing is sent", &mail_path_},
        {"--report", "REPORT", "Take the symptom and the machine from this report, and run nothing",
         &report_path_},
        {"--bisection", "FILE", "The bisect.json of 'lab bisect', for the first bad commit",
         &bisection_path_},
        {"--any-shape", "", "Give the program even if it may not show the violation", &any_shape_},
        {"--tune-system", "", "Let the run for --mail set sysctls, and a program take CPUs offline",
         &tune_system_}};
    for (const Option& option : judging_.options()) {
      if (option.name == "--profile" || option.name == "--known-issues") all.push_back(option);
    }
    return all;
  }

  int run(const Strings& line) {
    if (c_path_.empty() && mail_path_.empty() && !runs_) c_path_ = "-";
    if (!mail_path_.empty() && report_path_.empty()) require_started_directly();
    const Bisection bisection = read_bisection(bisection_path_);
    const Host host;
    Report report = report_path_.empty() ? new_report(line) : read_report(report_path_);
    if (report_path_.empty()) report.machine = host.machine();
    const Planned planned = the_case(host, report.machine);
    require_harmless(planned.of);
    if (report_path_.empty() && planned.of.recipe.draft.perf)
      report.machine.perf = PerfTool::on_path().version();
    const Judge judge = judging_.judge_for(report.machine, report);
    if (report_path_.empty() && !mail_path_.empty()) {
      Runner runner{.host = host, .judge = judge, .tune_system = tune_system_};
      report.results = {judge.decide(runner.run(planned))};
    }
    const auto result = std::ranges::find(report.results, planned.of.id, &Result::id);
    const Original original = result == report.results.end()
                                  ? original_on(planned, host)
                                  : original_of(planned, *result, report.machine);
    std::string program;
    try {
      if (bisection.program_disagrees)
        throw NotReproducible("this fault, since the one that was tried does not show it");
      program = program_of(original, judge.profile);
    } catch (const NotReproducible& what) {
      if (!c_path_.empty() || runs_)
        throw InputError(fmt::format(
            "{}: there is no program for {}; --mail alone hands over the case in its place",
            planned.of.id, what.what()));
    }
    if (!c_path_.empty()) write_whole_file(c_path_, program);
    if (!mail_path_.empty())
      write_whole_file(mail_path_, mail_text(planned.of, violation_in(report, planned.of.id),
                                             report.machine, bisection, program));
    return runs_ ? run_program(program) : 0;
  }

 private:
  [[nodiscard]] std::string program_of(Original original, const Profile& profile) const {
    if (any_shape_ && !has_program(original, profile)) original.shape.clear();
    return program_text(original, profile);
  }

  void require_harmless(const Case& each) const {
    if (runs_ && (each.recipe.draft.may_hang || each.needs.intrusive) && !disposable_)
      throw InputError(fmt::format(
          "{} can {}; on a machine that may be lost, add --disposable", each.id,
          each.recipe.draft.may_hang ? "hang the kernel" : "watch or disturb the whole machine"));
    if (runs_ && each.recipe.draft.changes_system() && !tune_system_)
      throw InputError(fmt::format(
          "{} changes the machine while it runs; to allow that, add --tune-system", each.id));
  }

  /// On a hybrid machine, which this one need not be, an id ends in the name of a core PMU.
  Planned the_case(const Host& host, const Machine& machine) {
    for (const Pmu& pmu : machine.core_pmus()) {
      const std::string ending = "." + lower(pmu.name);
      if (machine.core_pmus().size() < 2 || !name_.ends_with(ending) ||
          host.find_pmu(pmu.name) != nullptr)
        continue;
      Planned planned = case_named(name_.substr(0, name_.size() - ending.size()), host);
      planned.of.id = name_;
      return planned;
    }
    return case_named(name_, host);
  }

  Planned case_named(const std::string& name, const Host& host) {
    std::error_code missing;
    selection_.globs = {name};
    const std::vector<Planned> plan =
        std::filesystem::is_regular_file(name, missing)
            ? plan_cases(parse_cases(Node::read(name)), host, allowed_cpus())
            : selection_.plan(host, true);
    const auto same = std::ranges::find(plan, name, [](const Planned& each) { return each.of.id; });
    if (same != plan.end()) return *same;
    if (plan.size() == 1) return plan[0];
    throw InputError(fmt::format("'{}' stands for {} cases; name one{}", name, plan.size(),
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
  bool runs_ = false;
  bool disposable_ = false;
  bool any_shape_ = false;
  bool tune_system_ = false;
};

}  // namespace

Command reproduce_command() {
  const auto command = std::make_shared<ReproduceCommand>();
  return {"reproduce", "Print or run a case as a C program, or print a bug report",
          command->options(), [command](const Strings& line) { return command->run(line); }};
}

}  // namespace pmucheck
