
#include "base/json.h"
#include "cli/judging.h"
#include "cli/selection.h"
#include "scenario/workloads/self.h"
#include "tools/audit/audit.h"

namespace pmucheck {
namespace {

/// JSON's strings are YAML's too.
std::string yaml_quoted(const std::string& text) { return trim(json_text(text, -1)); }

class CalibrateCommand {
 public:
  std::vector<Option> options() {
    return concatenated(
        selection_.options(),
        {{"--out", "FILE", "Write the profile here (default: standard output)", &out_},
         {"--trials", "N", "Trials of each case (default 5)", &trials_},
         {"--margin", "N", "Set each limit to N times the largest that a trial needed (default 3)",
          &margin_},
         {"--profile", "NAME|FILE",
          "The profile to extend, in place of the one that fits the machine", &judging_.profile},
         {"--tune-system", "", "Set the sysctls that a case needs, and restore them",
          &tune_system_}});
  }

  int run(const Strings& line) {
    const uint64_t trials = count_option("--trials", trials_, 3, 1000);
    const auto margin = parse_number(margin_);
    if (!margin || *margin < 1 || *margin > 10) {
      throw InputError(fmt::format("--margin is '{}'; give a number from 1 to 10", margin_));
    }
    require_started_directly();
    const Host host;
    const Judge judge = judging_.judge_for(host.machine(), new_report(line));
    Runner runner{.host = host, .judge = judge, .trials = trials, .tune_system = tune_system_};
    catch_interrupts();
    try {
      for (const Planned& planned : selection_.plan(host, false)) take(planned, runner, *margin);
    } catch (const Interrupted&) {
      throw HarnessError("stopped by a signal; no profile was written");
    }
    say(fmt::format("{} cases measured, {} refused, {} not judged", measured_, refused_, skipped_));
    if (measured_ > 0) write_whole_file(out_, profile_text(judge));
    if (measured_ == 0) say("No limit could be measured, so no profile was written.");
    if (errors_ > 0) return exit_status(Exit::kError);
    if (failed_ > 0 || (measured_ == 0 && refused_ > 0)) return exit_status(Exit::kFailed);
    return exit_status(measured_ > 0 ? Exit::kHeld : Exit::kNothingJudged);
  }

 private:
  static void say(const std::string& text) { fmt::print(stderr, "{}\n", printable(text)); }

  void take(const Planned& planned, Runner& runner, double margin) {
    const Case& each = planned.of;
    std::vector<std::vector<Trace>> runs;
    runner.on_trial = [&](const Case&, const Trial& trial) { runs.push_back(trial.traces); };
    const Result result = runner.judge.decide(runner.run(planned));
    if (!is_judged(result.status)) {
      ++(result.status == Status::kError ? errors_ : skipped_);
      if (result.status == Status::kError)
        say(fmt::format("error     {}: {}", each.id, result.reason));
      return;
    }
    std::vector<std::vector<Capture>> trials;
    trials.reserve(runs.size());
    for (const std::vector<Trace>& trial : runs) trials.push_back(captures_of(trial));
    const bool is_fault = is_violated(result.status) &&
                          (result.known_issue || !contains(each.check->shapes, result.shape));
    const Calibration calibration =
        is_fault
            ? Calibration{.refusal =
                              "this is a fault, which no tolerance should hide: " + result.reason}
            : calibrate(*each.check,
                        runner.judge.profile.limits_for(*each.check, subject_of(planned), each.id),
                        trials, margin);
    if (!calibration.refusal.empty()) {
      ++refused_;
      failed_ += result.status == Status::kFail ? 1 : 0;
      say(fmt::format("refused   {}: {}", each.id, calibration.refusal));
    }
    if (calibration.limits.empty()) return;
    ++measured_;
    Strings changes;
    for (const MeasuredLimit& limit : calibration.limits) {
      const auto text = [&](double number) {
        return limit.spec->unit == LimitSpec::Unit::kCount ? fmt::format("{:.6g}", number)
                                                           : limit_text(*limit.spec, {number});
      };
      changes.push_back(fmt::format("{} {} (was {})", limit.spec->name, text(limit.value),
                                    text(limit.inherited)));
      rules_ += fmt::format(
          "  - check: {}\n    when: {{case: {}}}\n    set: {{{}: {:.6g}}}\n    basis: measured\n"
          "    why: {} trials needed from {} to {}. The margin is {} times the most, "
          "within a tenth of the inherited {} and its widest.\n",
          each.check->name, each.id, limit.spec->name, limit.value, trials.size(),
          text(limit.least_needed), text(limit.most_needed), margin, text(limit.inherited));
    }
    say(fmt::format("measured  {}: {}", each.id, join(changes, ", ")));
  }

  [[nodiscard]] std::string profile_text(const Judge& judge) const {
    const Machine& machine = judge.machine;
    const std::string& parent = judge.profile.note.name;
    return fmt::format("about: {}\nextends: {}\nrules:\n{}",
                       yaml_quoted(fmt::format("Measured on {} {}, {}, on {}.", machine.arch,
                                               machine.kernel, machine.cpu_model, judge.today)),
                       yaml_quoted(contains(built_in_profiles(), parent)
                                       ? parent
                                       : std::filesystem::absolute(parent).string()),
                       rules_);
  }

  Selection selection_;
  Judging judging_;
  std::string out_ = "-";
  std::string trials_ = "5";
  std::string margin_ = "3";
  bool tune_system_ = false;
  std::string rules_;
  size_t measured_ = 0;
  size_t refused_ = 0;
  size_t failed_ = 0;
  size_t skipped_ = 0;
  size_t errors_ = 0;
};

}  // namespace

Command calibrate_command() {
  const auto command = std::make_shared<CalibrateCommand>();
  return {"calibrate", "Measure limits on a machine that you trust, and write them as a profile",
          command->options(), [command](const Strings& line) { return command->run(line); }};
}

}  // namespace pmucheck
