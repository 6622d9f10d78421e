#include "oracle/examine/examiner.h"
#include "oracle/examine/views.h"
#include "scenario/running.h"

namespace pmucheck {
namespace {

/// Whether the event counted nothing, though a step gave it something to count.
bool is_dead(const Subject& subject) {
  const Ledger ledger(subject, Against::kOwnCount);
  const auto must_count = [&](const Step& step) {
    if (!step.is_sampled() || step.in_force.drops_records() ||
        caused_in(subject.model, step).silent)
      return false;
    return subject.kind() != Kind::kSoftware || ledger.counted(step).due.least > 0;
  };
  return std::ranges::none_of(subject.model.steps(), &Step::counted) &&
         std::ranges::any_of(subject.model.steps(), must_count);
}

/// Takes away what follows from there being no samples, and gives whether nothing else is wrong.
bool is_only_absence(Finding& finding) {
  Violations others = finding.violations;
  if (std::erase_if(others, is_of_absence) > 0) {
    finding.withdraw(finding.reason, "");
    finding.add(others);
  }
  return others.empty();
}

void put_first(const Violation& violation, Finding& finding) {
  const Violations others = finding.violations;
  finding.withdraw("", "");
  finding.add({violation});
  finding.add(others);
}

void judge_silence(const Subject& subject, const Reading& reading, Finding& finding) {
  const std::string reason =
      fmt::format("the event opened, counted {} and never sampled", grouped(reading.value));
  const Settlement settled = settle(Ledger(subject, Against::kOwnCount).written());
  if (settled.is_violated() || is_dead(subject)) {
    is_only_absence(finding);
    const bool has_new_period = subject.model.in_force_at(UINT64_MAX).period_changes > 0;
    put_first({"silent", reason, sign_if(has_new_period, "after-new-period")}, finding);
    if (reading.value == 0)
      finding.remedy = "if the case is yours, check that its workload causes the event";
  } else if (settled.outcome == Outcome::kUndecided && is_only_absence(finding)) {
    finding.withdraw(settled.doubtful.doubt + ": " + reason, settled.doubtful.remedy);
    finding.lacks_samples = settled.doubtful.lacks_samples;
  }
}

/// A count or a sample shows that the event did have a counter, whatever its time_running says.
bool never_had_a_counter(const Subject& subject, const Reading& reading) {
  return reading.enabled > 0 && reading.running == 0 && reading.value == 0 &&
         subject.records().samples == 0 && waits_for_a_counter(subject);
}

/// Whether another event of the run, or a neighbour while this one samples, asks for other
/// branches.
bool has_other_filter_beside(const Subject& subject) {
  const auto differs = [&](const Attr& other) {
    return other.samples(abi::sample::kBranchStack) &&
           (other.branch_sample_type != subject.attr().branch_sample_type ||
            ((other.branch_sample_type & (abi::branch::kUser | abi::branch::kKernel)) == 0 &&
             other.has(abi::flag::kExcludeKernel) !=
                 subject.attr().has(abi::flag::kExcludeKernel)));
  };
  bool is_open = false;
  for (const Step& step : subject.model.steps()) {
    const Operation& operation = subject.run().marks[step.index].operation;
    if (const auto* neighbour = std::get_if<op::OpenNeighbour>(&operation))
      is_open = is_open || differs(attr_of(*neighbour, subject.run()));
    is_open = is_open && !std::holds_alternative<op::CloseNeighbours>(operation);
    if (is_open && step.is_sampled()) return true;
  }
  return std::ranges::any_of(subject.run().events, differs, &Event::attr);
}

/// These signs are of the whole run, and not of one violation.
void add_signs_of_run(const Subject& subject, Finding& finding) {
  const Run& run = subject.run();
  const auto is_zero = [](const Reading& reading) { return reading.value == 0; };
  const bool has_zero = std::ranges::any_of(run.marks.back().readings, is_zero) ||
                        (run.reference && is_zero(*run.reference));
  constexpr uint64_t kMostOfARun = 1ULL << 40;
  const uint64_t count = subject.final_reading().value_or(Reading{}).value;
  // The task also sleeps between the steps, and around each.
  const uint64_t sleeps = subject.model.total(&Work::blocks) + subject.model.sampled_steps();
  const bool was_asleep = subject.attr().type == abi::type::kTracepoint &&
                          count > subject.records().samples &&
                          count - subject.records().samples <= 2 * sleeps;
  const auto samples_in_group = [&](const Event& event) {
    return event.leader == subject.event().leader && event.attr.sample_period > 0;
  };
  const bool stopped_together =
      std::ranges::count_if(run.events, samples_in_group) > 1 && throttles_in(subject).count > 0;
  const Attr& attr = subject.attr();
  const bool is_on_fixed_counter =
      instructions_per_event(attr) == 1 &&
      (attr.flags & abi::flag::kPreciseMask) == abi::flag::kPreciseMask;
  const bool may_have_moved = throttles_in(subject).count > 0 && !neighbours_in(run).empty();
  const bool shares_lbr = has_other_filter_beside(subject);
  for (Violation& violation : finding.violations) {
    if (is_on_fixed_counter) violation.signs.emplace_back("most-precise-instructions");
    if (shares_lbr) violation.signs.emplace_back("other-filter-beside");
    if (stopped_together) violation.signs.emplace_back("throttled-with-sibling");
    if (may_have_moved) violation.signs.emplace_back("throttled-beside-neighbour");
    violation.signs = concatenated(violation.signs, signs_of_false_wraps(count, kMostOfARun));
    if (was_asleep) violation.signs.emplace_back("counted-asleep");
    if (has_zero) violation.signs.emplace_back("nothing-counted");
    if (run.signal == Signal::kRearm && subject.model.signals() == 1)
      violation.signs.emplace_back("stopped-at-limit");
  }
}

}  // namespace

const Strings& common_shapes() {
  static const Strings shapes = {"silent", "malformed", "operation-refused", "perf-failed"};
  return shapes;
}

bool is_of_absence(const Violation& violation) {
  static const Strings shapes = {
      "silent",           "unexplained-shortfall", "step-silent",        "step-short",
      "losses-uncounted", "overflows-missing",     "wrong-data-address", "sample-missing",
      "newest-missing",   "oldest-missing",        "rate-too-low",       "block-missing",
      "no-blocks",        "unknown-task",          "task-not-alive",     "unmapped-address"};
  return contains(shapes, violation.shape);
}

void judge_any_event(const CheckType& type, const Subject& subject, Finding& finding) {
  const Run& run = subject.run();
  const Reading reading = subject.final_reading().value_or(Reading{});
  const auto withdraw_unless_violated = [&](const std::string& why, const char* remedy) {
    if (finding.outcome != Outcome::kViolated) finding.withdraw(why, remedy);
  };
  if (never_had_a_counter(subject, reading)) {
    const bool rivals_ran = std::ranges::any_of(run.rival_readings, &Reading::running);
    is_only_absence(finding);
    if (!rivals_ran) {
      withdraw_unless_violated("the PMU is busy: the event opened but was never given a counter",
                               kFreeThePmu);
    } else if (type.needs_samples) {
      withdraw_unless_violated(
          "the event never had a turn on the PMU, though its rivals ran",
          "use a longer workload; the multiplex cases judge whether events take turns");
    }
  } else if (subject.model.sampled_steps() == 0) {
    withdraw_unless_violated("the event was disabled in every workload", "enable it for one");
  } else if (type.needs_samples && subject.records().samples + losses_in(subject).credited == 0) {
    judge_silence(subject, reading, finding);
  }
  if (const auto& refusal = subject.model.refusal(); refusal && refusal->permitted) {
    withdraw_unless_violated(refusal->text, "use a longer period, or a lower frequency");
  } else if (refusal) {
    put_first({"operation-refused", refusal->text}, finding);
  }
  if (run.expects_throttling && throttles_in(subject).count == 0 &&
      finding.outcome == Outcome::kHolds) {
    finding.withdraw("the event was never throttled, so the case proves nothing",
                     "use a shorter period, or a lower max_sample_rate");
  }
  add_signs_of_run(subject, finding);
}

}  // namespace pmucheck
