// pmucheck diagnose: runs a user's perf record beside reference counters, and judges the recording.

#include "base/clock.h"
#include "cases/case.h"
#include "cli/judging.h"
#include "cli/outputs.h"
#include "files/diagnose/perf_run.h"

namespace pmucheck {
namespace {

class DiagnoseCommand {
 public:
  std::vector<Option> options() {
    return concatenated({fail_on_option(fail_on_)},
                        concatenated(judging_.options(), outputs_.options()));
  }

  int run(const Strings& line) {
    const ExitCodes codes = judging_.exit_codes();
    const std::vector<Gate> gates = parse_gates(fail_on_);
    PerfRun perf(words_after_dashes(line), outputs_.takes_stdout());
    outputs_.print_to_stderr();
    const Host host;
    Report report = new_report(line);
    const Judge judge = judging_.begin_report(host.machine(), report);
    report.recordings.emplace();

    const StealMeter steal(host, parse_cpu_list(kernel_text("/sys/devices/system/cpu/online")));
    const uint64_t began = now();
    perf.run(host);
    const uint64_t elapsed = now() - began;
    const uint64_t stolen = steal.so_far();
    RecordingFacts facts{.blocking_tasks = blocking_task_names(),
                         .gates = gates,
                         .command = words_after_dashes(line),
                         .side_counts = perf.counts(),
                         .tick = host.machine().tick,
                         .stolen_at_most = steal.at_most(elapsed)};
    report.seconds = real(elapsed) / 1e9;
    report.warnings = perf.warnings();
    note_sysctls(host.sysctls(), report);
    judge_files(perf, facts, judge, report);
    for (JsonValue& recording : *report.recordings)
      recording = recording.with({{"stolen_ns", stolen}});
    outputs_.show(report);
    outputs_.write(report);
    // This comes last, so that a misspelt --require does not cost the user the report of the run.
    judging_.require_matches(report.results);
    return exit_status(exit_of(report, codes), codes);
  }

 private:
  /// perf exits with its workload's status, so that status alone does not show that perf failed.
  static void judge_files(const PerfRun& perf, RecordingFacts facts, const Judge& judge,
                          Report& report) {
    const auto failed = [&] {
      return HarnessError(
          fmt::format("perf failed: it {}; see its messages above", perf.trouble()));
    };
    UniqueNames file_parts;
    UniqueNames ids;
    for (const Path& file : perf.files()) {
      facts.file = perf.output() == "-" ? "-" : file.string();
      if (perf.files().size() > 1) facts.id_part = file_parts.take(file_id_part(file));
      keep_outputs_as_private_as(file);
      try {
        perfdata::Reader reader(file);
        judge_file(reader, facts, judge, ids, report);
        const bool is_unended = reader.layout().pipe
                                    ? report.recordings->back().number("samples") == 0
                                    : !reader.layout().partial.empty();
        if (is_unended && !perf.trouble().empty()) throw failed();
      } catch (const InputError&) {
        if (!perf.trouble().empty()) throw failed();
        throw;
      }
    }
    if (!perf.trouble().empty())
      report.warnings.push_back("perf, or its workload, " + perf.trouble());
  }

  Strings fail_on_;
  Judging judging_;
  Outputs outputs_;
};

}  // namespace

Command diagnose_command() {
  const auto command = std::make_shared<DiagnoseCommand>();
  return {
      .name = "diagnose",
      .about =
          "Run the 'perf record' command that follows --, and say if its profile can be trusted",
      .options = command->options(),
      .run = [command](const Strings& line) { return command->run(line); },
      .takes_a_command = true};
}

}  // namespace pmucheck
