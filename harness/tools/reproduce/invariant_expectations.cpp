// The programs of the checks that look at single samples, reads and calls. portable/program has
// their C, and the limits are the profile's.

#include "oracle/ledger/claims.h"
#include "tools/reproduce/printing.h"

namespace pmucheck {
namespace {

/// For a check that looks at each sample, and decides at the end.
Expectations by_sample(const char* check, const char* shapes, void (*prepare)(Printing&),
                       void (*at_end)(Printing&)) {
  return {check, shapes, prepare, nullptr, at_end};
}

void require_brstack(Printing& out) {
  for (const Workload& each : out.original.draft().workloads()) {
    if (find_workload(each.innermost().name)->names_functions && each.innermost().name != "brstack")
      throw NotReproducible("the functions of the workload " + each.innermost().name);
  }
}

/// A sample's counts are found by their place in the usual read format.
void require_counts_in_samples(const Printing& out) {
  if (out.run().has_own_read_format || !out.first().attr().samples(abi::sample::kRead))
    throw NotReproducible("samples without the usual counts");
}

void expect_modes(Printing& out, const Step& step, const std::map<uint64_t, size_t>& first) {
  using namespace abi::flag;
  const size_t both = first.at(0);
  if (first.size() == 3 && !first.contains(kExcludeUser | kExcludeKernel)) {
    out.add("count = RISE({}, value) + RISE({}, value);", first.at(kExcludeUser),
            first.at(kExcludeKernel));
    out.add("expect_like({}, {}, count, LIMIT_slack + LIMIT_tolerance * count);", both,
            first.at(kExcludeUser));
  }
  const Mode mode = find_workload(step.name)->mode;
  for (const auto& [excluded, event] : first) {
    if (excluded == 0) continue;
    const bool is_left =
        mode != Mode::kEither && excluded == (mode == Mode::kUser ? kExcludeUser : kExcludeKernel);
    out.add(
        "if (!share_off_pmu({0}))\n\t\texpect(event_names[{1}], RISE({1}, value), 0, {2} * "
        "RISE({0}, "
        "value) + LIMIT_slack);",
        both, event, is_left ? "LIMIT_other_mode" : "(1 + LIMIT_tolerance)");
  }
}

void expect_same_counts(Printing& out, size_t index) {
  using namespace abi::flag;
  if (out.step(index).work == nullptr) return;
  std::map<uint64_t, size_t> first;  // by the modes that it excludes
  for (size_t event = 0; event < out.run().events.size(); ++event) {
    const Attr& attr = out.run().events[event].attr;
    const uint64_t excluded = attr.flags & (kExcludeUser | kExcludeKernel);
    // s390's sampling facility also counts the entries of the mode that it does not sample.
    if (!out.step(index, event).in_force.enabled ||
        (out.run().least_period > 0 && attr.sample_period > 0 && excluded != 0))
      continue;
    if (attr.has(kExcludeHost)) {
      out.add("expect(event_names[{0}], RISE({0}, value), 0, LIMIT_slack);", event);
    } else if (const auto [like, is_first] = first.emplace(excluded, event); !is_first) {
      out.add(
          "expect_like({0}, {1}, RISE({1}, value), LIMIT_slack + LIMIT_tolerance * RISE({1}, "
          "value));",
          event, like->second);
    }
  }
  if (first.contains(0)) expect_modes(out, out.step(index), first);
}

bool reads_a_like_member(const Printing& out) {
  const std::vector<Event>& events = out.run().events;
  return events.size() > 1 && events[1].leader == 0 &&
         count_the_same(events[0].attr, events[1].attr) &&
         events[0].attr.samples(abi::sample::kRead) && !out.run().has_own_read_format;
}

void end_group(Printing& out) {
  const Subject leader = out.first();
  if (leader.limits.word("compare") == "batches")
    throw NotReproducible("a group whose samples come in batches");
  const bool is_clock = leader.kind() == Kind::kClock;
  out.add("count = after[0].value * {} + LIMIT_sample_slack{};",
          is_clock ? "(LIMIT_total_tolerance + LIMIT_most_excused)" : "LIMIT_total_tolerance",
          is_clock ? " * (1 + tally.throttles)" : "");
  out.add("expect(\"the leader's count\", after[0].value, !share_off_pmu(0), ANY);");
  for (size_t event = 1; event < out.run().events.size(); ++event) {
    const Event& member = out.run().events[event];
    if (member.leader == 0 && count_the_same(member.attr, leader.attr()))
      out.add(
          "expect(\"member {0}\", after[{0}].value, after[0].value - count, after[0].value + "
          "count);",
          event);
  }
  if (leader.model.follows_children()) return;
  if (is_clock)
    return out.add(
        "expect(\"samples in which the member stood still\", pairs_stuck, 0, tally.throttles);");
  out.add("expect(\"samples in which the two rose apart\", pairs_apart, 0, tally.throttles);");
}

void prepare_group(Printing& out) {
  if (!reads_a_like_member(out))
    throw NotReproducible("a group whose first member is unlike its leader");
  if (out.first().model.follows_children()) {
    if (out.original.shape == "samples-differ" || out.original.shape == "member-stuck")
      throw NotReproducible("single samples of children");
    return;
  }
  if (out.first().kind() == Kind::kClock && out.original.shape == "samples-differ")
    throw NotReproducible("the small differences between two clocks");
  out.add("each_sample = note_member;");
}

void expect_rate(Printing& out, size_t index) {
  const Step& step = out.step(index);
  const Subject first = out.first();
  if (!step.is_sampled() || step.name == "sleep" ||
      (first.kind() == Kind::kClock && step.in_force.period_changes > 0))
    return;
  if (first.limits.word("rate_from") != "intervals") out.traits.insert("in_batches");
  out.add("expect_rate({});", step.in_force.period);
}

void expect_bpf_runs(Printing& out, size_t index) {
  const Subject first = out.first();
  const Step& step = out.step(index);
  if (step.work == nullptr) return;
  const bool is_on_a_probe = is_traced(first.attr());
  if (!step.in_force.has_program || (!step.in_force.enabled && !is_on_a_probe))
    return out.add("expect(\"runs of the BPF program\", BPF_RISE(runs), 0, 0);");
  if (is_on_a_probe && counts(first.event(), step.work->known))
    out.add(
        "expect(\"runs of the BPF program\", BPF_RISE(runs), job->done.caused, job->done.caused);");
  if (!step.in_force.enabled) return;
  if (first.model.counts_strangers()) out.traits.insert("own_samples_only");
  const uint64_t period = is_on_a_probe ? step.in_force.period : 1;
  out.add("count = BPF_RISE(kept) / {};", period);
  out.add("expect(\"samples that it kept\", tally.samples[0], count - tally.lost, count + {:d});",
          period > 1);
}

std::vector<Expectations> of_reads() {
  return {
      {"errno", "accepted refused wrong-errno wrong-outcome",
       [](Printing& out) { out.traits.insert("judges_tries"); }},
      {"readings", "wrong-time count-jumps", nullptr,
       [](Printing& out, size_t step) {
         if (out.wants("wrong-time")) expect_times(out, step);
         for (size_t event = 0; event < out.run().events.size(); ++event) {
           if (out.wants("count-jumps") && out.prediction.subject(event).kind() == Kind::kHardware)
             out.add("expect_no_jump({});", event);
         }
       }},
      {"loss-monotonic", "lost-count-drops",
       [](Printing& out) { out.add("each_read = note_lost_count;"); }},
      {"same-count",
       "counts-differ modes-differ counts-excluded not-frozen member-runs-while-throttled",
       [](Printing& out) {
         if (reads_a_like_member(out)) out.add("each_sample = note_member;");
       },
       expect_same_counts,
       [](Printing& out) {
         if (reads_a_like_member(out))
           out.add(
               "expect(\"the least that a member is from its leader\", least_skew, -1, "
               "LIMIT_read_skew);");
       }},
      {"mapped-page",
       "wrong-header wrong-count wrong-time stale-while-waiting wrong-index wrong-timer", nullptr,
       [](Printing& out, size_t step) {
         if (std::holds_alternative<op::ReadPage>(out.run().marks[step].operation))
           out.add("expect_page({:d}, {:d}, {:d});", out.step(step).in_force.enabled,
                   out.first().limits.word("index") == "required",
                   out.first().attr().has(abi::flag::kUseClockid) &&
                       out.first().limits.word("time_zero") == "of-the-records");
       }},
      {"multiplexing", "never-rotated pinned-multiplexed exclusive-shared group-split wrong-time",
       nullptr, nullptr,
       [](Printing& out) {
         out.add("count = 1000000 * number_in({});",
                 c_pmu_file(out.first().event().pmu, "perf_event_mux_interval_ms"));
         out.add("expect_turns(RIVALS, count > tick_ns() ? count : tick_ns());");
       }},
      {"bpf-program",
       "runs-while-detached wrong-runs kept-sample-missing dropped-sample-written "
       "sample-without-run",
       nullptr, expect_bpf_runs}};
}

std::vector<Expectations> of_samples() {
  return {
      by_sample(
          "sample-address", "outside-code excluded-mode claims-exact",
          [](Printing& out) { out.add("each_sample = note_address;"); },
          [](Printing& out) {
            out.add("expect_few_flagged(\"samples at a wrong place\", LIMIT_wrong_share);");
          }),
      by_sample(
          "sample-origin", "wrong-task wrong-cpu time-goes-back time-outside-run",
          [](Printing& out) { out.add("each_sample = note_origin;"); },
          [](Printing& out) {
            out.add("expect_few_flagged(\"samples of a wrong task, CPU or time\", 0);");
            // Inside a PID namespace every foreign task has the pid 0, so the run has to show it.
            if (out.original.shape == "wrong-task" && out.run().system_wide)
              out.add(
                  "expect(\"samples of the idle task in user mode\", idle_in_user_mode, 0,\n"
                  "\t       LIMIT_stray_share * judged + 1);");
          }),
      by_sample(
          "precision", "not-exact", [](Printing& out) { out.add("each_sample = note_exactness;"); },
          [](Printing& out) {
            out.add("expect_few_flagged(\"samples without EXACT_IP\", LIMIT_inexact_share);");
          }),
      by_sample(
          "kernel-address", "kernel-ip kernel-branch",
          [](Printing& out) { out.add("each_sample = note_kernel_addresses;"); },
          [](Printing& out) { out.add("expect_few_flagged(\"addresses of the kernel's\", 0);"); }),
      by_sample(
          "group-agreement",
          "member-runs-while-throttled member-stuck counts-stuck samples-differ totals-differ",
          prepare_group, end_group),
      by_sample(
          "throttling",
          "unpaired samples-while-throttled over-limit throttled-early slow-to-resume",
          [](Printing& out) {
            out.add("each_sample = note_throttled_sample, each_throttle = note_throttle;");
          },
          [](Printing& out) {
            out.add("expect_throttling({});", out.first().model.sampled_steps());
          }),
      {"frequency-rate", "rate-too-low rate-too-high",
       [](Printing& out) { out.add("each_sample = note_time;"); }, expect_rate},
      by_sample(
          "period-outlier", "one-period-dominates no-periods",
          [](Printing& out) { out.add("each_sample = note_period;"); },
          [](Printing& out) { out.add("expect_no_outlier();"); }),
      {"period-weight", "period-is-next periods-differ",
       [](Printing& out) {
         require_counts_in_samples(out);
         out.add("each_sample = note_weight;");
       },
       nullptr, [](Printing& out) { out.add("expect_weights();"); },
       [](Printing& out, size_t step) {
         if (std::holds_alternative<op::SetPeriod>(out.run().marks[step].operation))
           out.add("period_changes++;");
       }}};
}

std::vector<Expectations> of_branches_and_precise_samples() {
  return {by_sample(
              "branch-empty", "some-empty mostly-empty",
              [](Printing& out) { out.add("each_sample = note_stack;"); },
              [](Printing& out) { out.add("expect_full_stacks();"); }),
          by_sample(
              "branch-edges", "edge-never-taken filter-leaks kind-missing",
              [](Printing& out) {
                require_brstack(out);
                out.add("each_sample = note_edges;");
              },
              [](Printing& out) { out.add("expect_edges();"); }),
          by_sample(
              "branch-entries",
              "wrong-type no-prediction empty-entry wild-target never-full index-stuck "
              "crossing-missing "
              "filter-leaks wrong-flags no-cycles",
              [](Printing& out) {
                require_brstack(out);
                out.add("each_sample = note_entries;");
              },
              [](Printing& out) {
                out.add("expect_entries(number_in({}), {:d}, {:d});",
                        c_pmu_file(out.first().event().pmu, "caps/branches"),
                        out.first().limits.word("hw_index") == "moves",
                        std::ranges::count(out.first().model.steps(), "syscalls", &Step::name) > 0);
              }),
          by_sample(
              "call-chain", "wrong-first-frame first-frame-twice wrong-caller callers-missing",
              [](Printing& out) {
                require_brstack(out);
                out.traits.insert("keeps_frames");
                out.add("each_sample = note_chain;");
              },
              [](Printing& out) {
                out.add("expect_chains({:d});",
                        out.first().limits.word("user_frames") != "optional");
              }),
          by_sample(
              "precise-content",
              "wrong-address wrong-registers wrong-flags wrong-segment mixed-registers repeated",
              [](Printing& out) {
                out.macros["REGISTERS_OF_RECORD"] =
                    out.first().limits.word("registers_from") == "record" ? "1" : "0";
                out.add("each_sample = note_markers;");
              },
              [](Printing& out) {
                out.add("expect_few_flagged(\"samples with wrong registers\", LIMIT_wrong_share);");
              }),
          by_sample(
              "precise-data", "wrong-data-address wrong-physical-address wrong-source wrong-weight",
              [](Printing& out) {
                const std::string& detail = out.first().limits.word("data_source");
                out.macros["SOURCE_DETAIL"] = detail == "kind"    ? "0"
                                              : detail == "cache" ? "1 /* the cache */"
                                                                  : "2 /* and the TLB */";
                out.add("each_sample = note_accesses;");
              },
              [](Printing& out) {
                out.add("expect_few_flagged(\"samples with wrong data\", LIMIT_wrong_share);");
                out.add(
                    "if (judged)\n\t\texpect(\"samples unlike a hit in the first cache\", "
                    "unlike_hits, 0, judged / 2);");
              })};
}

}  // namespace

std::vector<Expectations> invariant_expectations() {
  return concatenated(concatenated(of_reads(), of_samples()), of_branches_and_precise_samples());
}

}  // namespace pmucheck
