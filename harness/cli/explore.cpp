#include "base/clock.h"
#include "cli/judging.h"
#include "cli/outputs.h"
#include "cli/progress.h"
#include "live/host/tuning.h"
#include "output/formats.h"
#include "scenario/workloads/self.h"
#include "tools/explore/explorer.h"
#include "tools/reproduce/program.h"

namespace pmucheck {
namespace {

class ExploreCommand {
 public:
  std::vector<Option> options() {
    const std::vector<Option> own = {
        {"--disposable", "", "Say that this machine may hang or crash", &disposable_},
        {"--tune-system", "", "Also make cgroups, take a CPU offline and provoke throttling",
         &tune_system_},
        {"--seed", "N", "Draw the scenarios of this seed (1)", &seed_},
        {"--seconds", "N", "Start new scenarios for this many seconds (60)", &seconds_},
        {"--out", "DIR", "Write each finding's case file here (findings)", &out_},
        outputs_.journal_option()};
    return concatenated(own, concatenated(judging_.options(), outputs_.options()));
  }

  int run(const Strings& line) {
    const ExitCodes codes = judging_.exit_codes();
    const uint64_t seed = count_option("--seed", seed_, 0, UINT32_MAX);
    const uint64_t seconds = count_option("--seconds", seconds_, 1, 10'000'000);
    if (!disposable_) {
      throw InputError(
          "random scenarios can hang or crash a kernel; explore in a guest, as with "
          "'scripts/lab run --arch aarch64 --kernel 6.12 --out out -- explore', or add "
          "--disposable");
    }
    judging_.require_matches({{.id = "explore.scenarios"}});
    require_started_directly();
    require_fresh_folder();
    const std::string recovered = Tuning::recover(Host());
    const Host host;
    program_ = line[0];
    report_ = new_report(line);
    const Judge judge = judging_.begin_report(host.machine(), report_);
    if (!recovered.empty()) report_.warnings.push_back(recovered);
    Explorer explorer(host, judge, seed, tune_system_);
    if (!explorer.absent_events().empty())
      report_.warnings.push_back("not explored: " + join(explorer.absent_events(), "; "));
    journal_.emplace(outputs_.journal_path());
    catch_interrupts();
    explore(explorer, judge, seconds);
    return outputs_.end_run(report_, codes);
  }

 private:
  [[nodiscard]] Path file_of(const std::string& id) const { return Path(out_) / (id + ".yaml"); }

  void require_fresh_folder() const {
    std::error_code error;
    std::filesystem::create_directories(out_, error);
    require_writable(file_of(kRunningId));
    for (const std::string& name : list_folder(out_)) {
      if (name.starts_with("explore."))
        throw InputError(fmt::format(
            "{} holds the findings of another run; give --out a folder of its own", out_));
    }
  }

  void explore(Explorer& explorer, const Judge& judge, uint64_t seconds) {
    const uint64_t began = now();
    explorer.on_scenario = [this](const std::string& text, const std::string& check) {
      write_whole_file(file_of(kRunningId), text);
      journal_->write({{"event", "case"},
                       {"id", kRunningId},
                       {"check", check},
                       {"file", file_of(kRunningId).string()},
                       {"text", text}});
    };
    explorer.on_discovery = [&](const Discovery& discovery) { keep(discovery, judge); };
    outputs_.print(Table::head(report_));
    report_.complete = false;
    journal_->write({{"event", "start"}, {"report", report_json(report_)}, {"planned", Strings()}});
    try {
      for (uint64_t told = 0, elapsed = 0; elapsed < seconds; elapsed = (now() - began) / kSecond) {
        if (elapsed >= told + (outputs_.is_terminal() ? 1 : std::max<uint64_t>(seconds / 10, 10))) {
          told = elapsed;
          show_progress(fmt::format("{} of {} s, {} scenarios", elapsed, seconds,
                                    grouped(explorer.scenarios())));
        }
        explorer.step();
      }
      report_.complete = true;
    } catch (const Interrupted&) {
      report_.warnings.emplace_back("the run was stopped by a signal");
    }
    std::filesystem::remove(file_of(kRunningId));
    report_.seconds = real((now() - began) / 1'000'000) / 1000;
    add(explorer.summary(), Json::object());
    journal_->write({{"event", "end"}});
  }

  void show_progress(const std::string& text) const {
    journal_->write({{"event", "progress"}, {"text", text}});
    outputs_.print(outputs_.is_terminal() ? "\r\x1b[K" + text : text + "\n");
  }

  void keep(const Discovery& discovery, const Judge& judge) {
    Result result = discovery.result;
    const Path file = file_of(result.id);
    Strings words = concatenated({program_, "run"}, judging_.repeated());
    words.insert(words.end(), {"--cases", file.string(), result.id, "--tune-system"});
    result.rerun = shell_line(for_the_reader(words));
    // What was opened before the scenario was shrunk is not what its case file opens.
    result.fitted_case.clear();
    if (has_program(original_of(discovery.plan, {.shape = result.shape}, report_.machine),
                    judge.profile))
      result.reproduce = judging_.reproduce_line(program_, {file.string()});
    write_whole_file(file, discovery.case_file);
    add(result, {{"file", file.string()}, {"text", discovery.case_file}});
    Checkpoint(outputs_.checkpoint_file()).save(report_);
  }

  void add(const Result& result, Json event) {
    constexpr size_t kIdWidth = 40;
    std::erase_if(report_.results, [&](const Result& each) { return each.id == result.id; });
    report_.results.push_back(result);
    event.update({{"event", "result"}, {"result", result}});
    journal_->write(event);
    outputs_.print((outputs_.is_terminal() ? "\r\x1b[K" : "") +
                   Table(outputs_.colour(), kIdWidth).row(result));
  }

  Judging judging_;
  Outputs outputs_;
  bool disposable_ = false;
  bool tune_system_ = false;
  std::string seed_ = "1";
  std::string seconds_ = "60";
  std::string out_ = "findings";
  std::string program_;
  std::optional<Journal> journal_;
  Report report_;
};

}  // namespace

Command explore_command() {
  const auto command = std::make_shared<ExploreCommand>();
  return {"explore", "Run random scenarios against the model, on a machine that may crash",
          command->options(), [command](const Strings& line) { return command->run(line); }};
}

}  // namespace pmucheck
