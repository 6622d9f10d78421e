
#include "base/clock.h"
#include "cli/judging.h"
#include "cli/outputs.h"
#include "cli/progress.h"
#include "cli/selection.h"
#include "files/evidence/evidence.h"
#include "live/host/tuning.h"
#include "output/formats.h"
#include "scenario/workloads/self.h"
#include "tools/reproduce/program.h"

namespace pmucheck {
namespace {

class RunCommand {
 public:
  std::vector<Option> options() {
    std::vector<Option> all = selection_.options();
    all.insert(
        all.end(),
        {{"--long", "", "Run the long cases too", &with_long_},
         {"--label", "TEXT", "Name this machine in the report, for 'pmucheck history'", &label_},
         {"--trials", "N", "Run each case this often; one violated trial violates it", &trials_},
         {"--tune-system", "", "Set the sysctls that a case needs, and restore them",
          &tune_system_},
         {"--disposable", "", "Also run the cases that hang some kernels, and all of perf's forms",
          &disposable_},
         {"--perf", "FILE", "The perf that the cases perf.* run, in place of the one on PATH",
          &perf_path_},
         {"--evidence", "DIR",
          "Save each trial as a perf.data with its facts, for 'pmucheck check'", &evidence_path_},
         {"--baseline", "REPORT", "Fail only for what got worse since this report",
          &baseline_path_},
         outputs_.journal_option()});
    for (const auto& more : {judging_.options(), outputs_.options()})
      all.insert(all.end(), more.begin(), more.end());
    return all;
  }

  int run(const Strings& line) {
    const ExitCodes codes = judging_.exit_codes();
    const uint64_t trials = count_option("--trials", trials_, 1, 10'000);
    require_started_directly();
    const std::string recovered = Tuning::recover(Host());
    const Host host;
    KernelLog log;
    const std::vector<Planned> plan = selection_.plan(host, with_long_);
    require_matches(plan, judging_.required, "case of this run");
    report_ = new_report(line);
    const PerfTool perf(perf_path_);
    Machine machine = host.machine();
    machine.perf = perf.version();
    const Judge judge = judging_.begin_report(machine, report_);
    report_.label = label_;
    report_.warnings = idle_entries(judge, selection_, host);
    checkpoint_.emplace(outputs_.checkpoint_file());
    if (!recovered.empty()) report_.warnings.push_back(recovered);
    Runner runner{.host = host,
                  .judge = judge,
                  .perf = perf,
                  .trials = trials,
                  .tune_system = tune_system_,
                  .disposable = disposable_,
                  .rerun = rerun(line[0]),
                  .log = std::move(log)};

    if (!baseline_path_.empty()) baseline_.emplace(read_report(baseline_path_));
    const Journal journal(outputs_.journal_path());
    if (!evidence_path_.empty()) {
      evidence_.emplace(evidence_path_, judge);
      runner.on_trial = [this](const Case& each, const Trial& trial) {
        Strings replays;
        for (const Draft& run : trial.drafts) replays.push_back(case_text("replay", each, run));
        evidence_->add_trial(each.id, trial.traces, replays);
      };
    }
    catch_interrupts();
    report_.alert = runner.foreseen_coverage(plan).alert(host.machine());
    run_all(plan, runner, journal);
    if (report_.complete) report_.alert = runner.coverage.alert(host.machine());
    note_sysctls(host.sysctls(), report_);
    Judging::note_idle_rules(judge.profile, report_);
    for (const std::string& warning : baseline_ ? baseline_->warnings(report_) : Strings())
      report_.warnings.push_back(warning);
    return outputs_.end_run(report_, codes);
  }

 private:
  [[nodiscard]] Strings rerun(const std::string& program) const {
    Strings words = judging_.repeated();
    words.insert(words.begin(), {program, "run"});
    for (const std::string& path : selection_.paths) words.insert(words.end(), {"--cases", path});
    if (!perf_path_.empty()) words.insert(words.end(), {"--perf", perf_path_});
    if (trials_ != "1") words.insert(words.end(), {"--trials", trials_});
    return for_the_reader(words);
  }

  [[nodiscard]] std::string reproduce_line(const Planned& planned, const Result& result,
                                           const Judge& judge) const {
    if (result.shape.empty() ||
        !has_program(original_of(planned, result, report_.machine), judge.profile))
      return "";
    Strings naming = {planned.of.id};
    for (const std::string& path : selection_.paths) naming.insert(naming.end(), {"--cases", path});
    return judging_.reproduce_line(report_.command[0], naming);
  }

  void run_all(const std::vector<Planned>& plan, Runner& runner, const Journal& journal) {
    const uint64_t began = now();
    Strings ids;
    for (const Planned& planned : plan) ids.push_back(planned.of.id);
    const Table table(outputs_.colour(), std::ranges::max(ids, {}, &std::string::size).size());
    outputs_.print(Table::head(report_));
    report_.complete = false;
    try {
      journal.write({{"event", "start"}, {"report", report_json(report_)}, {"planned", ids}});
      for (const Planned& planned : plan) {
        begin_case(planned, plan.size(), runner.judge, journal);
        ExaminedCase examined = runner.run(planned);
        Result result = runner.judge.decide(examined, baseline_ ? &*baseline_ : nullptr);
        result.reproduce = examined.facts.reproduce = reproduce_line(planned, result, runner.judge);
        note_if_relied_on(runner, result);
        report_.results.back() = result;
        report_.running.clear();
        report_.seconds = real((now() - began) / 1'000'000) / 1000;
        clear_progress();
        // A terminal shows a progress line, and rows only for failures and errors.
        const bool needs_action = result.status == Status::kFail || result.status == Status::kError;
        if (outputs_.is_terminal() ? needs_action : result.status != Status::kSkip)
          outputs_.print(table.row(result));
        journal.write({{"event", "result"}, {"result", result}});
        if (evidence_) evidence_->add_result(runner.judge.decide(examined));
      }
      if (evidence_) evidence_->finish();
      journal.write({{"event", "end"}});
      report_.complete = true;
    } catch (const Interrupted&) {
      report_.results.back().reason =
          fmt::format("the run was stopped by a signal ({})", strsignal(pending_interrupt()));
      report_.results.back().remedy = "run it again";
    } catch (const HarnessError& error) {
      report_.warnings.emplace_back(error.what());
    }
    clear_progress();
  }

  /// Saves a report that stays true if the machine or this process dies in the case.
  void begin_case(const Planned& planned, size_t of, const Judge& judge, const Journal& journal) {
    const Case& each = planned.of;
    report_.running = each.id;
    report_.results.push_back(judge.decide(
        {.facts = {each.id, each.check->name},
         .trouble = undecided("the run ended while this case was running",
                              "if the machine hung or rebooted, its console log says why")}));
    if (!planned.obstacle) checkpoint();
    journal.write({{"event", "case"}, {"id", each.id}, {"check", each.check->name}});
    if (outputs_.is_terminal())
      outputs_.print(fmt::format("[{}/{}] {}", report_.results.size(), of, each.id));
  }

  void checkpoint() {
    try {
      checkpoint_->save(report_);
    } catch (const HarnessError& error) {
      const std::string warning = fmt::format("progress is not being saved: {}", error.what());
      if (!contains(report_.warnings, warning)) report_.warnings.push_back(warning);
    }
  }

  void clear_progress() const {
    if (outputs_.is_terminal()) outputs_.print("\r\x1b[K");
  }

  Selection selection_;
  Judging judging_;
  Outputs outputs_;
  bool with_long_ = false;
  bool tune_system_ = false;
  bool disposable_ = false;
  std::string trials_ = "1";
  std::string label_;
  std::string perf_path_;
  std::string evidence_path_;
  std::string baseline_path_;
  std::optional<EvidenceWriter> evidence_;
  std::optional<Baseline> baseline_;
  std::optional<Checkpoint> checkpoint_;
  Report report_;
};

}  // namespace

Command run_command() {
  const auto command = std::make_shared<RunCommand>();
  return {"run", "Run cases on this machine", command->options(),
          [command](const Strings& line) { return command->run(line); }};
}

}  // namespace pmucheck
