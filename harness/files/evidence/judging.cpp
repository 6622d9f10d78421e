
#include "files/evidence/evidence.h"
#include "oracle/checks/registry.h"

namespace pmucheck {

namespace {

/// Sets `partial` if the run's perf.data is not whole.
Trace load_saved_run(const Path& stem, const CheckType& check, std::string& partial,
                     Report& report) {
  SavedTrace saved = load_trace(stem);
  if (const auto& summary = saved.summary) {
    reading_json(stem.string() + ".json", "evidence", [&] { require_fit(check, saved.trace.run); });
    report.recordings->push_back(summary->figures);
    for (const std::string& warning : summary->warnings) report.warnings.push_back(warning);
    if (!summary->partial.empty()) partial = summary->partial;
  }
  return std::move(saved.trace);
}

struct SavedCase {
  Result result;
  std::vector<Strings> trials;
};

SavedCase load_saved_case(const Path& folder, const std::string& id) {
  const Path path = folder / "case.json";
  const Json in = read_json_file(path);
  return reading_json(path, "evidence", [&] {
    SavedCase saved{in.at("result").get<Result>(), in.at("trials").get<std::vector<Strings>>()};
    if (saved.result.id != id) throw InputError("it is of the case " + saved.result.id);
    if (std::ranges::any_of(saved.trials, &Strings::empty)) throw InputError("a trial has no run");
    if (saved.result.status == Status::kPass && saved.trials.empty()) {
      throw InputError("the case passed and has no trial");
    }
    return saved;
  });
}

Result facts_of(const Result& saved) {
  return {.id = saved.id,
          .check = saved.check,
          .layer = saved.layer,
          .layer_why = saved.layer_why,
          .through_perf = saved.through_perf,
          .events = saved.events,
          .rerun = saved.rerun,
          .perf_record = saved.perf_record,
          .reproduce = saved.reproduce,
          .fitted_case = saved.fitted_case,
          .least_period = saved.least_period,
          .kernel_log = saved.kernel_log,
          .taint = saved.taint,
          .seconds = saved.seconds};
}

Result judge_saved_case(const Path& folder, const SavedCase& saved, const Judge& judge,
                        Report& report) {
  const Result& before = saved.result;
  ExaminedCase examined{facts_of(before)};
  if (before.status == Status::kSkip && saved.trials.empty()) {
    examined.obstacle = undecided(before.reason, before.remedy);
    return judge.decide(examined);
  }
  // No flag or limit changes an error, or the failure of a case that had no trial.
  if (before.status == Status::kError || saved.trials.empty()) return before;
  const CheckType* check = find_check(before.check);
  if (check == nullptr) {
    examined.trouble = undecided(fmt::format("this pmucheck has no check '{}'", before.check),
                                 "use the pmucheck that wrote the evidence");
    return judge.decide(examined);
  }
  std::vector<Finding>& findings = examined.trials;
  std::string partial;
  for (const Strings& names : saved.trials) {
    std::string partial_trial;
    std::vector<Trace> runs;
    for (const std::string& name : names)
      runs.push_back(load_saved_run(evidence_path(folder, name), *check, partial_trial, report));
    if (findings.empty())
      examined.limits = judge.profile.limits_for(*check, runs[0].run.events[0], before.id);
    // A sweep's refused runs have no steps.
    const Trace& ran = *std::ranges::max_element(
        runs, {}, [](const Trace& each) { return each.run.marks.size(); });
    examined.traits = traits_of(ran.run, before.id);
    findings.push_back(judge.examine(*check, examined.limits, before.id, captures_of(runs)));
    if (partial_trial.empty()) continue;
    // Any check can take records that are missing for a fault of the kernel.
    findings.back() = undecided("the recording of a trial is partial: " + partial_trial,
                                "copy the evidence again");
    partial = partial_trial;
  }
  // A trial that could not be run has no evidence, and stays undecided.
  for (size_t i = findings.size(); i < before.trials.size(); ++i) {
    findings.push_back(undecided(before.trials[i].reason, ""));
  }
  // What is missing may have been the one violated trial, so the others cannot make a pass.
  for (Finding& finding : findings) {
    if (finding.outcome == Outcome::kHolds) finding = limited_by_partial(finding, partial);
  }
  return judge.decide(examined);
}

}  // namespace

bool holds_evidence(const Path& folder) {
  std::error_code ignored;
  return folder != "-" && std::filesystem::exists(evidence_index_path(folder), ignored);
}

void judge_evidence(const Path& folder, const EvidenceIndex& index, Report& report) {
  for (const std::string& id : index.cases) {
    const Path case_folder = evidence_path(folder, id);
    report.results.push_back(
        judge_saved_case(case_folder, load_saved_case(case_folder, id), index.judge, report));
  }
  report.complete = index.complete;
  report.running = index.running;
}

}  // namespace pmucheck
