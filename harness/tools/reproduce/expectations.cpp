#include "oracle/ledger/causes.h"
#include "tools/reproduce/c_text.h"

namespace pmucheck {
namespace {

using Subjects = std::vector<Subject>;

std::string expect(const std::string& what, const std::string& seen, const std::string& least,
                   const std::string& most) {
  return fmt::format("expect(\"{}\", {}, {}, {});", what, seen, least, most);
}

bool is_last(const Subjects& events, size_t step) {
  return step + 1 == events[0].model.steps().size();
}

/// Least and most, as expressions.
std::pair<std::string, std::string> count_bounds(const Subject& subject, const Step& step) {
  const Caused caused = caused_in(subject.model, step);
  const Range due = Ledger(subject).counted(step).bounds();
  const std::string least = std::to_string(due.least);
  if (caused.silent) return {"0", "0"};
  if (due.most == Range::kAny || subject.run().system_wide) return {least, "ANY"};
  if (due.most == due.least || step.execs) return {least, std::to_string(due.most)};
  // Only page faults are left, of which a task takes some of its own. wait4(2) tells of those.
  if (step.work->tasks_stay) return {least, "ANY"};
  return {least,
          fmt::format("faults{} + {}", caused.unseen > 0 ? fmt::format(" - {}", caused.unseen) : "",
                      subject.limits["stray_faults"])};
}

Strings count_statements(const Subjects& events, size_t step) {
  Strings statements;
  std::set<std::pair<std::string, std::string>> kinds;
  for (size_t e = 0; e < events.size(); ++e) {
    const auto& [least, most] =
        *kinds.insert(count_bounds(events[e], events[e].model.steps()[step])).first;
    statements.push_back(expect(events.size() > 1 ? fmt::format("count of event {}", e) : "count",
                                fmt::format("counted[{}]", e), least, most));
  }
  if (events.size() == 1 || kinds.size() > 1) return statements;
  return {"for (int e = 0; e < EVENTS; e++) " +
          expect("count", "counted[e]", kinds.begin()->first, kinds.begin()->second)};
}

/// Samples are held against the counts, which are held against the work.
std::string samples_statement(const Subjects& events, size_t index) {
  const Model& first = events[0].model;
  const InForce& in_force = first.steps()[index].in_force;
  const uint64_t period = Ledger(events[0]).period(&first.steps()[index]);
  Strings counts;
  uint64_t least = 0;
  for (const Subject& event : events) {
    const Step& step = event.model.steps()[index];
    const Caused caused = caused_in(event.model, step);
    if (event.attr().sample_period == 0 || in_force.paused || step.in_force.detached ||
        caused.silent)
      continue;
    counts.push_back(fmt::format("counted[{}]", event.model.event()));
    least += caused.total();
  }
  const std::string sum = join(counts, " + ");
  // Other tasks go on between the read and the look at the ring.
  if (first.run().system_wide)
    return expect("samples", "samples", std::to_string(period == 1 ? least : 0), "ANY");
  if (counts.empty()) return expect("samples", "samples", "0", "0");
  if (period == 1 && in_force.period_changes == 0) return expect("samples", "samples", sum, sum);
  // Each instance carries a part of a period into a job and out of it, and IOC_PERIOD forces an
  // overflow.
  const uint64_t tasks = counts.size() * tasks_with_instances(events[0], &first.steps()[index]);
  const std::string due =
      fmt::format(fmt::runtime(counts.size() > 1 ? "({}) / {}" : "{} / {}"), sum, period);
  const std::string instances = first.follows_children()
                                    ? fmt::format("{} * targets", tasks)
                                    : std::to_string(tasks + (in_force.period_changes > 0 ? 1 : 0));
  return expect("samples", "samples", instances == "1" ? due : due + " - " + instances,
                due + " + " + instances);
}

Strings exact_statements(const Subjects& events, size_t index) {
  const Model& first = events[0].model;
  const Step& step = first.steps()[index];
  const bool samples = first.attr().sample_period > 0;
  Strings statements = step.work != nullptr ? count_statements(events, index) : Strings();
  if (step.work != nullptr && samples) statements.push_back(samples_statement(events, index));
  // IOC_RESET leaves what exited children have handed back.
  const bool has_reaped = first.follows_children() &&
                          std::ranges::any_of(first.steps().first(index), [](const Step& earlier) {
                            return earlier.delegates && !earlier.work->tasks_stay;
                          });
  for (const Subject& event : events) {
    if (event.model.steps()[index].resets && !has_reaped && !first.run().system_wide)
      statements.push_back(expect("count after the reset",
                                  fmt::format("COUNT_OF({})", event.model.event()), "0", "0"));
  }
  if (step.exit && samples && !first.run().system_wide &&
      (step.exit->leaves_a_child || first.tasks_started() == 0)) {
    const std::string due = step.exit->leaves_a_child ? "0" : "1";
    statements.push_back(expect("POLLHUP", "hung_up()", due, due));
  }
  if (is_last(events, index) && first.run().signal != Signal::kNone) {
    const bool pauses =
        std::ranges::any_of(first.steps(), [](const Step& each) { return each.in_force.paused; });
    // A lost sample sends its signal, and so does any record that passes the watermark.
    const bool has_more = pauses || first.writes_side_band();
    statements.push_back(
        expect("signals", "job->signals", "all_samples", has_more ? "ANY" : "all_samples"));
  }
  return statements;
}

void require_exact(const Subject& first) {
  for (const Event& event : first.run().events) {
    const Source source = source_of(event);
    if (source == Source::kNothing || source == Source::kInstruction)
      throw NotReproducible(fmt::format(
          "{} under this check, since no work causes an exact number of it", event.name));
  }
  if (first.attr().has(abi::flag::kInheritStat))
    throw NotReproducible("the READ records of inherit_stat");
}

Expectations of_exact_events(const Subject& first) {
  require_exact(first);
  return {"each job's counts and samples against its known work",
          false,
          exact_statements,
          {"count-short", "count-excess", "counts-while-off", "not-reset", "samples-short",
           "samples-excess", "unexplained-shortfall", "excess", "silent", "step-silent",
           "step-short", "step-excess", "samples-while-disabled", "wrong-hangup", "wrong-signals",
           "signals-missing", "signals-extra", "not-rearmed", "overflows-missing"}};
}

Expectations of_losses_added_up(const Subject& first) {
  require_exact(first);
  return {"samples and losses against the count",
          true,
          [](const Subjects& events, size_t step) {
            if (!is_last(events, step)) return Strings{};
            const std::string due = fmt::format("COUNT_OF(0) / {}", events[0].attr().sample_period);
            return Strings{"if (!read_word(0, LOST_WORD) && all_samples == " + due +
                               ") errx(125, \"nothing was lost\");",
                           expect("samples and losses", "all_samples + read_word(0, LOST_WORD)",
                                  due, events[0].model.writes_side_band() ? "ANY" : due)};
          },
          {"losses-uncounted", "losses-overcounted"}};
}

Expectations of_rising_losses(const Subject& /*first*/) {
  return {"each read of the lost count against the one before",
          true,
          [](const Subjects& events, size_t step) {
            return Strings{is_last(events, step)
                               ? "if (!most_lost) errx(125, \"nothing was lost\");"
                               : "expect_no_drop();"};
          },
          {"lost-count-drops"}};
}

Expectations of_a_clock(const Subject& /*first*/) {
  return {"each job's count against the child's CPU time, and against the time that passed",
          false,
          [](const Subjects& events, size_t step) {
            const Subject& clock = events[0];
            if (!clock.model.steps()[step].is_sampled()) return Strings{};
            const double tolerance = clock.limits["tolerance"];
            const std::string least =
                fmt::format("cpu_ns * {:g} - {:.0f}", 1 - tolerance, clock.limits["slack"]);
            return Strings{expect(
                "nanoseconds", "counted[0]",
                (clock.attr().sample_period > 0 ? "throttles ? 0 : " : "") + least,
                fmt::format("wall_ns * {:g} + {:.0f}", 1 + tolerance, clock.limits["slack"]))};
          },
          {"clock-behind", "clock-ahead"}};
}

Expectations of_a_group(const Subject& first) {
  if (first.limits.word("compare") == "batches")
    throw NotReproducible("a group whose samples come in batches");
  return {"the total of each member against its leader's",
          false,
          [](const Subjects& events, size_t step) {
            if (!is_last(events, step)) return Strings{};
            const Subject& leader = events[0];
            const bool is_clock = leader.kind() == Kind::kClock;
            const double share =
                leader.limits["total_tolerance"] + (is_clock ? leader.limits["most_excused"] : 0);
            Strings statements = {
                "control(0, PERF_EVENT_IOC_DISABLE, 0);",
                fmt::format("long leader = COUNT_OF(0), apart = leader * {:g} + {:.0f}{};", share,
                            leader.limits["sample_slack"], is_clock ? " * (1 + throttles)" : ""),
                expect("count of the leader", "leader", "1", "ANY")};
            for (size_t e = 1; e < events.size(); ++e) {
              if (leader.run().events[e].leader != 0 ||
                  !count_the_same(events[e].attr(), leader.attr()))
                continue;
              statements.push_back(expect(fmt::format("count of member {}", e),
                                          fmt::format("COUNT_OF({})", e), "leader - apart",
                                          "leader + apart"));
            }
            return statements;
          },
          {"member-runs-while-throttled", "member-stuck", "counts-stuck", "totals-differ"}};
}

}  // namespace

Expectations expectations_of(const CheckType& check, const Subject& first) {
  const std::map<std::string, Expectations (*)(const Subject&)> makers = {
      {"known-work", of_exact_events},
      {"sample-count", of_exact_events},
      {"continuity", of_exact_events},
      {"signal-count", of_exact_events},
      {"loss-accounting", of_losses_added_up},
      {"loss-monotonic", of_rising_losses},
      {"clock-time", of_a_clock},
      {"group-agreement", of_a_group}};
  if (makers.contains(check.name)) return makers.at(check.name)(first);
  Strings names;
  for (const auto& [name, maker] : makers) names.push_back(name);
  throw NotReproducible(fmt::format("the check {}, only for {}", check.name, join(names, ", ")));
}

}  // namespace pmucheck
