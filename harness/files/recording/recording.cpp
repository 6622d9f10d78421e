#include "files/recording/recording.h"

#include <deque>

#include "files/recording/summary.h"
#include "oracle/checks/registry.h"

namespace pmucheck {
namespace {

/// One check on one event, or on none if the recording cannot answer it.
struct Question {
  const CheckType& check;
  std::string id;
  std::optional<Finding> obstacle;
  size_t event = 0;
  Limits limits;
  size_t number = 0;  // with the examiner
};

Recorded provenance_of(const perfdata::Description& description, const Path& file) {
  Recorded recorded{.cpus_present = description.cpus_present};
  const Strings& words = description.command;
  // perf 6.18 to 7.0 writes its own path as CMDLINE, and none of its arguments.
  const bool lacks_arguments = words.size() == 1;
  const auto options =
      perfdata::record_options(lacks_arguments ? Strings{words[0], "record"} : words);
  if (description.by_simpleperf ||
      (!words.empty() && words[0].find("simpleperf") != std::string::npos)) {
    recorded.rewritten_by = "simpleperf";
  } else if ((!options && contains(words, "inject")) ||
             std::ranges::count(description.events, "perf inject", &Event::made_by) > 0) {
    recorded.rewritten_by = "perf inject";
  } else if (options) {
    recorded.by_perf_record = true;
    for (const char* name : {"cpu", "cgroup", "uid", "control", "switch-output",
                             "switch-output-event", "max-size", "delay"}) {
      if (options->contains(name)) recorded.narrowed_by = std::string("--") + name;
    }
    // Three of those options leave other signs. --switch-output ends a file's name with the time,
    // --delay starts only the dummy event at the exec, and --cpu opens an event on fewer CPUs.
    if (lacks_arguments && glob_matches(".20????????????[0-9][0-9]", file.extension()))
      recorded.narrowed_by = "--switch-output";
    const auto starts_at_exec = [](const Event& event) {
      return event.attr.has(abi::flag::kEnableOnExec);
    };
    if (lacks_arguments && !description.events.empty() && !starts_at_exec(description.events[0])) {
      if (description.events[0].ids.size() < description.machine.cpus)
        recorded.narrowed_by = "--cpu";
      if (std::ranges::any_of(description.events, starts_at_exec)) recorded.narrowed_by = "--delay";
    }
  }
  return recorded;
}

/// Why the `perf stat` of another run may not have counted what the recording sampled.
std::string misfit_of(const StatCount& count, const Run& run, const Strings& command) {
  const auto options = perfdata::record_options(command).value_or(perfdata::RecordOptions());
  const bool filters = options.contains("filter") || options.contains("exclude-perf");
  if (filters || !run.recorded.narrowed_by.empty()) {
    return fmt::format("the recording was made with {}, so it may cover less than the count",
                       filters ? "--filter" : run.recorded.narrowed_by);
  }
  if (run.system_wide || count.system_wide)
    return "what whole CPUs do in one run says nothing of another";
  return options.contains("pid") || options.contains("tid")
             ? "what a running task does at one time says nothing of another"
             : "";
}

constexpr const char* kSmallerDump = "dump less, as in --call-graph dwarf,32768, or leave out -I";

/// The checks that a recording can answer, each on the events that it can judge.
class RecordingChecks {
 public:
  RecordingChecks(const perfdata::Description& description, const RecordingFacts& facts,
                  const Request& request, Strings& warnings)
      : facts_(facts),
        run_{.events = description.events,
             .system_wide = description.system_wide.value_or(false),
             .ring_bytes = request.least_ring_bytes(),
             .tick = facts.tick,
             .stolen_at_most = facts.stolen_at_most,
             .blocking_tasks = facts.blocking_tasks,
             .recorded = provenance_of(description, facts.file)},
        examiner_(run_) {
    for (const auto& [event, count] :
         match_counts(facts.counts, run_.events, facts.file, warnings)) {
      Run& run = counted_runs_.emplace(event, run_).first->second;
      run.reference = count.reading;
      run.recorded.count_is_of_another_run = true;
      run.recorded.count_misfit = misfit_of(count, run_, description.command);
      if (count.cpu_time && kind_of(run_.events[event].attr) == Kind::kClock)
        run.stolen_at_most = above(count.reading.value, *count.cpu_time);
    }
    for (size_t event = 0; event < run_.events.size(); ++event) {
      const auto count = std::ranges::find_if(facts.side_counts, [&](const SideCount& each) {
        return sample_the_same(each.attr, run_.events[event].attr);
      });
      if (count == facts.side_counts.end()) continue;
      Run& run = counted_runs_.emplace(event, run_).first->second;
      run.reference = count->reading;
      run.recorded.count_slack = count->slack;
    }
  }

  [[nodiscard]] const Run& run_of(size_t event) const {
    return counted_runs_.contains(event) ? counted_runs_.at(event) : run_;
  }

  void ask(const CheckType& check, const Judge& judge, UniqueNames& ids) {
    const auto id_of = [&](const std::string& event_parts) {
      Strings parts = {check.recording_id, event_parts, facts_.id_part};
      std::erase(parts, "");
      return ids.take(join(parts, "."));
    };
    const size_t asked = questions_.size();
    const bool once = check.intake == Intake::kWholeFile;
    std::optional<Finding> obstacle;
    for (size_t event = 0; event < run_.events.size(); ++event) {
      const Event& each = run_.events[event];
      if (check.needs_samples && !takes_samples(each.attr)) continue;
      const std::optional<Finding> own = obstacle_to(check, event);
      if (own && (!obstacle || !each.made_by.empty())) obstacle = own;
      if (own) continue;
      const std::string id = id_of(once ? "" : event_id_parts(each, judge.machine));
      Question& question = questions_.emplace_back(
          Question{check, id, {}, event, judge.profile.limits_for(check, each, id)});
      question.number = examiner_.add(check, run_of(event), event, question.limits);
      if (once) break;
    }
    if (questions_.size() > asked) return;
    questions_.push_back(
        {check, id_of(""), obstacle.value_or(lacking(check, "an event that takes samples"))});
  }

  Examiner& examiner() { return examiner_; }

  void answer(const Judge& judge, const RecordingSummary& summary, std::vector<Result>& results) {
    for (const Question& question : questions_)
      results.push_back(judge.decide(grounds_of(question, judge.profile, summary)));
  }

 private:
  static Finding lacking(const CheckType& check, const std::string& what) {
    return undecided("the recording cannot answer " + check.name, "record " + what);
  }

  [[nodiscard]] std::optional<Finding> obstacle_to(const CheckType& check, size_t event) const {
    const Event& each = run_.events[event];
    if (each.attr.has(abi::flag::kWriteBackward) && !check.understands.overwritten_ring)
      return lacking(check, "rings that are not overwritten (leave out --overwrite)");
    if (const std::string what = check.lacks(Model(run_of(event), event)); !what.empty())
      return lacking(check, what);
    if (each.made_by.empty() || !check.needs_samples) return std::nullopt;
    return undecided(fmt::format("{} made the samples of {}, so they are not the kernel's",
                                 each.made_by, each.name),
                     "record an event that the kernel samples");
  }

  Finding finding_of(const Question& question, const RecordingSummary& summary) {
    Finding finding = examiner_.finish(question.number);
    if (question.check.needs_samples && !summary.size_wraps) {
      const size_t event = question.check.intake == Intake::kWholeFile
                               ? most_sampled(summary, question.event)
                               : question.event;
      explain_few_samples(run_of(event), event, summary.histories[event], finding);
    }
    finding = limited_by_partial(finding, summary.partial);
    if (!summary.size_wraps) return finding;
    if (question.check.name == "file-stream") {
      finding.add({{"malformed",
                    "the kernel wrote a malformed record: " + summary.partial,
                    {"size-wraps"},
                    question.check.name,
                    question.event}});
    }
    finding.remedy = kSmallerDump;
    return finding;
  }

  /// The event that stands for the whole file; `first` unless another has more samples.
  static size_t most_sampled(const RecordingSummary& summary, size_t first) {
    const auto most = std::ranges::max_element(summary.histories, {}, &EventHistory::overflows);
    return most->overflows == 0 ? first : static_cast<size_t>(most - summary.histories.begin());
  }

  ExaminedCase grounds_of(const Question& question, const Profile& profile,
                          const RecordingSummary& summary) {
    const CheckType& check = question.check;
    ExaminedCase examined{.facts = {question.id, check.name}};
    examined.obstacle = question.obstacle;
    if (examined.obstacle) return examined;
    const std::string unsound = profile.skip_for(check, run_.events[question.event], question.id);
    if (!unsound.empty()) {
      examined.obstacle = undecided(unsound, "judge this PMU by the other checks");
      return examined;
    }
    Finding finding = finding_of(question, summary);
    if (check.needs_reference && !facts_.counts.empty() && finding.outcome == Outcome::kViolated) {
      finding.remedy =
          "first check --count: it must be of the same work, start-up included, and in ns for a "
          "clock. 'pmucheck diagnose' counts in the same run";
    }
    examined.facts.events = events_json(group_of(question.event));
    examined.trials = {finding};
    examined.limits = question.limits;
    examined.traits[question.event] = traits_of(run_, question.event, question.id);
    return examined;
  }

  /// The event, and the members if it is a leader.
  [[nodiscard]] std::vector<Event> group_of(size_t event) const {
    std::vector<Event> group = {run_.events[event]};
    for (size_t i = event + 1; i < run_.events.size() && run_.events[i].leader == event; ++i) {
      group.push_back(run_.events[i]);
    }
    return group;
  }

  const RecordingFacts& facts_;
  Run run_;
  std::map<size_t, Run> counted_runs_;  // a Run has one reference, so each such event has its own
  std::deque<Question> questions_;      // checks refer to their limits, which must not move
  Examiner examiner_;
};

/// A gate is required, so that it fails where the recording cannot show its cause.
void add_gates(const RecordingFacts& facts, const RecordingSummary& summary, const Judge& judge,
               UniqueNames& ids, std::vector<Result>& results) {
  const Judge requiring{.machine = judge.machine, .required = {"*"}};
  for (const Gate& gate : facts.gates) {
    const std::string id =
        ids.take("shortfall." + gate.cause + (facts.id_part.empty() ? "" : "." + facts.id_part));
    results.push_back(requiring.decide(
        {.facts = {id, kGateCheck},
         .trials = {limited_by_partial(judge_gate(gate, summary.shortfalls), summary.partial)}}));
  }
}

void warn_of_shortfalls(const std::string& file, const RecordingSummary& summary,
                        Strings& warnings) {
  for (const auto& [event, causes] : summary.shortfalls) {
    for (const Shortfall& each : causes) {
      if (each.state == Shortfall::State::kNamed)
        warnings.push_back(fmt::format("{}: {}: {}; {}", file, event, each.text, each.remedy));
    }
  }
  if (summary.shortfalls.empty() || !summary.partial.empty() ||
      std::ranges::any_of(summary.histories, &EventHistory::overflows))
    return;
  Strings silent;
  for (const EventShortfalls& each : summary.shortfalls) silent.push_back(each.event);
  warnings.push_back(fmt::format("{}: {} never sampled", file, first_few(silent, 3)));
}

}  // namespace

void judge_recording(perfdata::Reader& reader, const RecordingFacts& facts, const Judge& judge,
                     UniqueNames& ids, Report& report) {
  const size_t events = reader.description().events.size();
  const Request request(facts.command.empty() ? reader.description().command : facts.command,
                        reader.description().events);
  RecordingChecks checks(reader.description(), facts, request, report.warnings);
  for (const CheckType& check : all_checks()) {
    if (!check.recording_id.empty()) checks.ask(check, judge, ids);
  }
  const RecordingSummary summary = summarise_recording(
      {facts.file, reader.description(), judge.machine, request,
       [&](size_t event) -> const Run& { return checks.run_of(event); }},
      [&](Sink& sink) { return reader.replay(sink); }, checks.examiner());
  checks.answer(judge, summary, report.results);
  add_gates(facts, summary, judge, ids, report.results);

  report.recordings->push_back(summary.figures.with({{"profile", judge.profile.note.name}}));
  for (const std::string& warning : summary.warnings) report.warnings.push_back(warning);
  warn_of_shortfalls(facts.file, summary, report.warnings);
  if (reader.description().events.size() > events) {
    report.warnings.push_back(
        facts.file + ": events that it describes after its first records are counted, not judged");
  }
  if (judge.machine.arch.empty() && judge.profile.note.chosen == "machine") {
    report.warnings.push_back(
        facts.file +
        " does not name its machine, so the generic limits apply; choose others with --profile");
  }
}

}  // namespace pmucheck
