// pmucheck check: judges perf.data files, or an evidence folder again.

#include "base/clock.h"
#include "cases/case.h"
#include "cli/judging.h"
#include "cli/outputs.h"
#include "files/evidence/evidence.h"

namespace pmucheck {
namespace {

struct CheckOptions {
  Strings files;
  std::string count;
  Strings fail_on;
  Judging judging;
  Outputs outputs;
};

void check_recordings(const CheckOptions& options, Report& report) {
  if (std::ranges::count(options.files, "-") + (options.count == "-" ? 1 : 0) > 1) {
    throw InputError("standard input can be read only once; give the rest as files");
  }
  RecordingFacts facts{.counts = read_counts(options.count),
                       .blocking_tasks = blocking_task_names(),
                       .gates = parse_gates(options.fail_on)};
  UniqueNames file_parts;
  UniqueNames ids;
  bool one_machine = true;
  Profile profile;
  for (const std::string& file : options.files) {
    perfdata::Reader reader(file);
    const Judge judge = options.judging.judge_for(reader.description().machine, report);
    if (report.recordings->empty()) {
      report.machine = judge.machine;
      report.profile = judge.profile.note;
    }
    one_machine &= judge.machine.arch == report.machine.arch &&
                   judge.machine.kernel == report.machine.kernel &&
                   judge.profile.note.name == report.profile.name;
    facts.file = file;
    if (options.files.size() > 1) facts.id_part = file_parts.take(file_id_part(file));
    judge_file(reader, facts, judge, ids, report);
    profile = judge.profile;
  }
  Judging::note_idle_rules(profile, report);
  if (!one_machine) {
    report.warnings.emplace_back(
        "the files come from several machines or kernels: each is judged for its own, and the "
        "report names the first");
  }
}

/// The flags of the original run stand, unless they are given again.
void check_evidence(const CheckOptions& options, Report& report) {
  if (options.files.size() > 1 || !options.count.empty()) {
    throw InputError(
        "an evidence folder has its own counts and ids; check it alone, without --count");
  }
  if (!options.fail_on.empty())
    throw InputError("--fail-on is for a recording's account, and evidence has none");
  EvidenceIndex index = read_evidence_index(options.files[0]);
  Judge& judge = index.judge;
  const Judge given = options.judging.judge_for(judge.machine, report);
  if (!options.judging.profile.empty()) judge.profile = given.profile;
  if (!options.judging.known_issues.empty()) {
    judge.known_issues = given.known_issues;
    judge.today = given.today;
  } else {
    judge.known_issues = concatenated(options.judging.added_issues(), judge.known_issues);
  }
  judge.strict = judge.strict || given.strict;
  judge.required.insert(judge.required.end(), given.required.begin(), given.required.end());
  report.machine = judge.machine;
  report.profile = judge.profile.note;
  judge_evidence(options.files[0], index, report);
  if (!options.judging.profile.empty()) Judging::note_idle_rules(judge.profile, report);
}

int run_check(CheckOptions& options, const Strings& line) {
  const ExitCodes codes = options.judging.exit_codes();
  const uint64_t began = now();
  Report report = new_report(line);
  report.recordings.emplace();
  const bool evidence = std::ranges::any_of(options.files, holds_evidence);
  if (evidence) {
    check_evidence(options, report);
    // The command that the run saved would judge under the run's own profile.
    for (Result& result : report.results) {
      if (!options.judging.profile.empty()) result.rerun = shell_line(line);
    }
  } else {
    check_recordings(options, report);
  }
  options.judging.require_matches(report.results);
  report.seconds = real(now() - began) / 1e9;
  options.outputs.show(report);
  options.outputs.write(report);
  return exit_status(exit_of(report, codes), codes);
}

}  // namespace

Command check_command() {
  const auto options = std::make_shared<CheckOptions>();
  const std::vector<Option> own = {
      {"FILE", "FILE", "perf.data files (- is standard input), or an evidence folder",
       &options->files, true},
      {"--count", "N|FILE",
       "A reference count for sample-count: a number, or the output of 'perf stat'",
       &options->count},
      fail_on_option(options->fail_on)};
  return {"check", "Judge perf.data files, or the evidence of a run",
          concatenated(own, concatenated(options->judging.options(), options->outputs.options())),
          [options](const Strings& line) { return run_check(*options, line); }};
}

}  // namespace pmucheck
