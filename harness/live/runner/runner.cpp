#include "live/runner/runner.h"

#include "base/clock.h"
#include "live/bpf/program.h"
#include "live/host/tuning.h"

namespace pmucheck {
namespace {

constexpr const char* kAddTuneSystem =
    "as root on a machine that is yours to change, add --tune-system";

bool is_hardware(const Planned& planned) {
  return kind_of(planned.events[0].attr) == Kind::kHardware;
}

void note_obstacle(const Planned& planned, const Unavailable& obstacle, PmuCoverage& coverage) {
  if (is_hardware(planned) && dynamic_cast<const Unsupported*>(&obstacle) == nullptr)
    coverage.add(obstacle.what(), obstacle.remedy());
}

/// The rate limit that the case needs, if the kernel's is lower; else 0.
uint64_t higher_rate_limit(const Runner& runner, const Planned& planned) {
  const Capacity capacity = published_capacity(planned.events[0], runner.host);
  if (planned.of.needs.sysctls() || !capacity.facility) return 0;
  if (!planned.of.needs.whole_blocks)
    return throttles_every_batch(capacity) ? kDefaultSampleRate : 0;
  const uint64_t needed = rate_for_whole_blocks(capacity.tick);
  return capacity.max_sample_rate < needed ? needed : 0;
}

bool raises_rate_limit(const Runner& runner, const Planned& planned) {
  return runner.tune_system && higher_rate_limit(runner, planned) > 0;
}

bool lacks_user_access(const Runner& runner, const Planned& planned) {
  return planned.of.needs.user_access &&
         kernel_number(runner.host.sysctl_file(kUserAccessSysctl)) == 0U;
}

/// KVM offers every counter of the host, and backs each with an event that may find none.
bool host_may_hold_a_counter(const Machine& machine) {
  return machine.modelled.empty() ? !machine.hypervisor.empty()
                                  : machine.modelled.find("(KVM)") != std::string::npos;
}

/// A crash would end the run and show nothing new.
void refuse_known_crash(const Judge& judge, const Planned& planned) {
  const Case& each = planned.of;
  for (const KnownIssue* issue :
       judge.issues_for({.facts = {each.id, each.check->name},
                         .traits = traits_of(outline_of(planned), each.id)})) {
    if (issue->shape == kCrashShape && !issue->is_ruled_out_on(judge.machine))
      throw Unsupported(
          fmt::format("a known issue can crash this kernel ({}): {}", issue->from, issue->about),
          "add --strict to run the case all the same");
  }
}

/// Throws Unavailable for what is known to stand in the way before the case runs.
void look_for_obstacles(const Runner& runner, const Planned& planned) {
  if (planned.obstacle) throw Unsupported(planned.obstacle->what(), planned.obstacle->remedy());
  const Needs& needs = planned.of.needs;
  if (planned.cpus.size() < needs.cpus) {
    throw Unsupported(
        fmt::format("the case needs {} CPUs and may use {}", needs.cpus, planned.cpus.size()),
        "give it more CPUs");
  }
  const Draft& draft = planned.of.recipe.draft;
  if (draft.may_hang && !runner.disposable)
    throw Unsupported("the case hangs or crashes some released kernels",
                      "on a machine that may be lost, add --disposable");
  if (needs.intrusive && !runner.disposable)
    throw Unsupported("the case may watch or disturb the whole machine",
                      "in a guest or on a lab machine, add --disposable");
  if (!runner.judge.strict) refuse_known_crash(runner.judge, planned);
  if (draft.changes_system() && !runner.tune_system) {
    throw Unsupported(
        "the case makes a cgroup, takes a CPU offline or changes a setting of the PMU",
        kAddTuneSystem);
  }
  // It has the words for a machine without cgroups.
  if (draft.makes_cgroup()) const Cgroup possible;
  const std::string unsound =
      runner.judge.profile.skip_for(*planned.of.check, subject_of(planned), planned.of.id);
  // An event that cannot be opened is the better reason, and no cause to change the system.
  if (is_hardware(planned) || needs.sysctls() || !unsound.empty() || draft.perf || draft.uses_bpf())
    probe_events(planned.of.recipe, planned.events, planned.cpus, runner.host);
  if (!unsound.empty()) throw Unsupported(unsound, "judge this PMU by the other cases");
  if (draft.perf) runner.perf.require_fit_for({draft, planned.events, planned.cpus}, runner.host);
  if (draft.uses_bpf()) require_bpf_for(draft, planned.events[0].attr);
  if (const uint64_t rate = higher_rate_limit(runner, planned);
      rate > 0 && needs.whole_blocks && !runner.tune_system)
    throw Unsupported(
        fmt::format("whole blocks of samples need kernel.perf_event_max_sample_rate at {} or more",
                    rate),
        kAddTuneSystem);
  if (lacks_user_access(runner, planned) && !runner.tune_system)
    throw Unsupported("kernel.perf_user_access is 0", kAddTuneSystem);
  if (draft.rivals > 0 && is_hardware(planned) && host_may_hold_a_counter(runner.host.machine()) &&
      has_one_dead_counter(planned.events[0], planned.cpus, runner.host)) {
    throw Unavailable("with all counters in use, one counts nothing: the host has taken it",
                      "turn off the host's watchdog, with 'sysctl kernel.nmi_watchdog=0' there");
  }
  if (!raises_rate_limit(runner, planned))
    runs_of(planned.of.recipe, published_capacity(planned.events[0], runner.host));
  if (needs.cpu_time_max_percent > 0 && !runner.tune_system) {
    throw Unsupported("the case changes kernel.perf_cpu_time_max_percent", kAddTuneSystem);
  }
  if (needs.max_sample_rate == 0) return;
  if (runner.host.max_sample_rate() == 0) {
    throw Unavailable("kernel.perf_event_max_sample_rate cannot be read",
                      "use a kernel with sysctls, and mount /proc");
  }
  if (!runner.tune_system && runner.host.max_sample_rate() > needs.max_sample_rate) {
    throw Unsupported(
        fmt::format("provoking throttling needs kernel.perf_event_max_sample_rate at {} or less",
                    needs.max_sample_rate),
        kAddTuneSystem);
  }
}

/// Under --tune-system, sets the sysctls that the case needs for as long as `tuning` lives.
void tune(const Runner& runner, const Planned& planned, std::optional<Tuning>& tuning) {
  if (!runner.tune_system) return;
  if (const Needs& needs = planned.of.needs; needs.sysctls()) {
    const bool lowers = needs.max_sample_rate > 0;
    tuning.emplace(runner.host, lowers ? needs.max_sample_rate : UINT64_MAX,
                   lowers ? 0 : kDefaultSampleRate, needs.cpu_time_max_percent);
  } else if (const uint64_t rate = higher_rate_limit(runner, planned); rate > 0) {
    tuning.emplace(runner.host, UINT64_MAX, rate);
  } else if (lacks_user_access(runner, planned)) {
    tuning.emplace(runner.host, UINT64_MAX, 0, 0, true);
  } else if (is_hardware(planned) && Tuning::is_possible(runner.host)) {
    // The kernel may lower the rate during the case, and would never raise it again.
    tuning.emplace(runner.host, UINT64_MAX);
  }
}

/// Notes the run that a program is printed from: one with a violation, or else the one that is
/// least likely to be throttled.
void note_run(const Planned& planned, const Trial& trial, const std::vector<Finding>& findings,
              Result& result) {
  const bool is_violated = findings.back().outcome == Outcome::kViolated;
  if (!is_violated && findings.size() > 1) return;
  const Draft& draft =
      trial.drafts[is_violated ? findings.back().run.value_or(trial.drafts.size() - 1) : 0];
  const Case& each = planned.of;
  const bool is_as_written = draft == each.recipe.draft && !each.recipe.sweeps();
  result.fitted_case = is_as_written ? "" : case_text(each.id, each, draft);
  result.least_period = trial.traces[0].run.least_period;
}

/// Sets `ran` to the draft of the run that was violated, or else of the last.
void run_trials(Runner& runner, const Planned& planned, ExaminedCase& examined, Draft& ran) {
  const Case& each = planned.of;
  std::vector<Finding>& findings = examined.trials;
  try {
    look_for_obstacles(runner, planned);
    std::optional<Tuning> tuning;
    tune(runner, planned, tuning);
    while (findings.size() < runner.trials) {
      Trial trial = run_trial(
          each.recipe, planned.events, planned.cpus, runner.host,
          [&](const Scenario& scenario, const Host& host, uint64_t deadline) {
            return scenario.draft().perf ? execute_with_perf(runner.perf, scenario, host, deadline)
                                         : execute(scenario, host, deadline);
          });
      // A program does not name the tasks that must block, so they are told as in a recording.
      for (Trace& trace : trial.traces) {
        if (each.recipe.draft.has<op::Exec>()) trace.run.blocking_tasks = blocking_task_names();
      }
      examined.facts.events = events_json(trial.traces[0].run.events);
      findings.push_back(
          runner.judge.examine(*each.check, examined.limits, each.id, captures_of(trial.traces)));
      ran = trial.drafts[findings.back().run.value_or(trial.drafts.size() - 1)];
      note_run(planned, trial, findings, examined.facts);
      if (runner.on_trial) runner.on_trial(each, trial);
    }
  } catch (const Unavailable& obstacle) {
    if (findings.empty()) {
      note_obstacle(planned, obstacle, runner.coverage);
      examined.obstacle = undecided(obstacle.what(), obstacle.remedy());
      return;
    }
    findings.push_back(undecided(obstacle.what(), obstacle.remedy()));
  } catch (const std::bad_alloc&) {
    examined.trouble = findings.emplace_back(
        undecided("the case ran out of memory",
                  "raise 'ulimit -v', or use a longer period or a shorter workload"));
  } catch (const std::runtime_error& error) {
    examined.trouble = findings.emplace_back(undecided(error.what(), ""));
  }
  if (is_hardware(planned)) {
    const bool judged = std::ranges::any_of(
        findings, [](const Finding& trial) { return trial.outcome != Outcome::kUndecided; });
    runner.coverage.add(judged ? "" : findings[0].reason, findings[0].remedy);
  }
}

}  // namespace

PmuCoverage Runner::foreseen_coverage(const std::vector<Planned>& plan) const {
  PmuCoverage foreseen;
  for (const Planned& planned : plan) {
    if (!is_hardware(planned) || host.machine().core_pmus().empty()) continue;
    try {
      look_for_obstacles(*this, planned);
      foreseen.add("", "");
    } catch (const Unavailable& obstacle) {
      note_obstacle(planned, obstacle, foreseen);
    } catch (const HarnessError& error) {
      foreseen.add(error.what(), "see the case's error");
    }
  }
  return foreseen;
}

ExaminedCase Runner::run(const Planned& planned) {
  throw_if_interrupted();
  const uint64_t began = now();
  // Most warnings come only once, and the opens that plan a run can have been the first.
  Strings earlier = log.take();
  if (!trouble_in_perf(earlier)) earlier.clear();
  Draft ran = planned.of.recipe.draft;
  const Case& each = planned.of;
  ExaminedCase examined{
      .facts = {each.id, each.check->name},
      .limits = judge.profile.limits_for(*each.check, subject_of(planned), each.id),
      .traits = traits_of(outline_of(planned), each.id)};
  run_trials(*this, planned, examined, ran);
  Result& result = examined.facts;
  result.layer = "kernel";
  result.through_perf = ran.perf.has_value();
  if (ran.perf && std::ranges::count(examined.trials, Outcome::kViolated, &Finding::outcome) > 0)
    tell_layer(*this, planned, ran, examined);
  result.kernel_log = concatenated(earlier, log.take());
  result.taint = kernel_taint();
  Strings words = rerun;
  words.push_back(planned.of.id);
  if ((tune_system && (each.needs.sysctls() || each.needs.user_access || ran.changes_system())) ||
      raises_rate_limit(*this, planned))
    words.emplace_back("--tune-system");
  if (ran.may_hang || each.needs.intrusive) words.emplace_back("--disposable");
  result.rerun = shell_line(words);
  result.perf_record = perf_line(ran);
  result.seconds = real((now() - began) / 1'000'000) / 1000;
  return examined;
}

void PmuCoverage::add(const std::string& reason, const std::string& remedy) {
  ++cases_;
  if (!reason.empty()) skips_.emplace_back(reason, remedy);
}

std::string PmuCoverage::alert(const Machine& machine) const {
  Strings names;
  for (const Pmu& pmu : machine.core_pmus()) names.push_back(pmu.name);
  if (names.empty() || 2 * skips_.size() <= cases_) return "";
  std::map<std::string, size_t> by_remedy;
  for (const auto& [reason, remedy] : skips_) ++by_remedy[remedy];
  const auto& [reason, remedy] = *std::ranges::max_element(
      skips_, {}, [&](const auto& skip) { return by_remedy[skip.second]; });
  return fmt::format(
      "the PMU ({}) is hardly tested: {} of the {} cases that it could serve are not judged. For "
      "{} of them, {}. Remedy: {}",
      join(names, ", "), skips_.size(), cases_, by_remedy[remedy], reason, remedy);
}

}  // namespace pmucheck
