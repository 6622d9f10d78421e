// For every shape of the checks on perf and on BPF programs, synthetic evidence that has it alone.

#include <gtest/gtest.h>

#include "oracle/checks/testing.h"

namespace pmucheck {
namespace {

/// 100 samples in one function, of which a perf command printed `text`.
Example read_back(const char* shape, const std::string& command, const std::string& text) {
  Synthetic made(synthetic_event(Kind::kSoftware), 1000);
  const AddressRange function{"hot", 0x1000, 0x2000};
  made.steady(100, 1000, [&](uint64_t /*i*/, uint64_t time) {
    Synthetic::Made& sample = made.sample(time);
    sample.sample.ip = function.begin;
    sample.callchain = {abi::kContextUser, function.begin};
  });
  made.run().events[0].name = "faults";
  made.run().events[0].attr.sample_type |= abi::sample::kCallchain;
  made.run().perf = {
      .outputs = {{words_of(command), text}}, .symbols = {function}, .header = {{"arch", "s390x"}}};
  return of("perf-readback", shape, made);
}

/// What perf script prints of them, with `from` replaced by `to`.
Example scripted(const char* shape, const std::string& from, const std::string& to,
                 const std::string& options = "") {
  struct : Sink {
    void on_sample(const Sample& sample) override {
      text += fmt::format("100 0.{:09}: 1000\n\t1000 hot\n", sample.time);
    }
    std::string text;
  } listing;
  read_back("", "script", "").trial[0].replay(listing);
  if (!from.empty()) listing.text.replace(listing.text.find(from), from.size(), to);
  return read_back(shape, "script --ns -F tid,time,period,ip,sym " + options, listing.text);
}

Example reported(const char* shape, const std::string& rows, uint64_t events = 100'000,
                 const std::string& columns = "Overhead|Samples|Symbol") {
  return read_back(shape, "report",
                   fmt::format("# Samples: 100 of event 'faults'\n# Event count: {}\n# {}\n{}",
                               events, columns, rows));
}

Example script_backwards() {
  Example example = scripted("script-out-of-order", "", "");
  std::string& text = example.trial[0].run.perf->outputs[0].text;
  const size_t first = text.find("hot\n") + 4;
  text = text.substr(first) + text.substr(0, first);
  return example;
}

/// perf stat counts one run of so many calls for each of `counts`.
Example counted_by_perf(const char* shape, const std::string& text,
                        const std::vector<uint64_t>& counts = {1000}) {
  Event event{.name = kCalledTracepoint, .attr = {.type = abi::type::kTracepoint}};
  Synthetic made(event, 0);
  for (const uint64_t count : counts)
    made.work(0, 1000, 0).work->known = {Source::kSyscall, count, 0, true};
  made.act(op::End{});
  for (Mark& mark : made.run().marks) mark.readings.clear();
  made.run().reference.reset();
  made.run().perf = {.asked = made.run().events,
                     .repeats = counts.size(),
                     .lifetime = 1'000'000,
                     .outputs = {{{"stat"}, replace_all(text, "EVENT", event.name)}}};
  return of("known-work", shape, made);
}

std::vector<Example> examples_of_perf() {
  return {
      altered("continuity", "perf-failed", [](Run& run) { run.perf = {.failure = "it crashed"}; }),
      planted("perf-events", "wrong-attr", 0),
      altered("perf-events", "wrong-cpu", [](Run& run) { run.perf->cpu = 3; }),
      planted("perf-readback", "script-misses-sample", 0),
      scripted("script-wrong-field", ": 1000\n", ": 999\n"),
      scripted("script-wrong-stack", "hot", "cold"),
      scripted("script-adds-sample", "100 ", "100 0.000000000: 1000\n100 "),
      scripted("script-wrong-records", "100 ", "PERF_RECORD_COMM\n100 ", "--show-task-events"),
      script_backwards(),
      reported("report-wrong-row", "99.00%|100|[.] hot\n"),
      reported("report-wrong-total", "100.00%|100|[.] hot\n", 99'000),
      reported("report-wrong-stack", "50.00%|100|[.] hot\n", 100'000, "Children|Samples|Symbol"),
      reported("report-wrong-mode", "100.00%|100|[k] hot\n"),
      reported("report-out-of-order", "0.00%|0|[.] cold\n100.00%|100|[.] hot\n"),
      read_back("report-wrong-header", "report --header-only", "# arch : x86_64\n"),
      counted_by_perf("count-missing", "7 cycles\n"),
      counted_by_perf("wrong-table", "1000,,EVENT,cgroup,5,100.00\n7,,cycles,5,100.00\n")};
}

Example without_any_sample() {
  Synthetic made(synthetic_event(Kind::kClock), 1000);
  made.run().perf = {.asked = made.run().events};
  made.steady(100, 1000, [](uint64_t, uint64_t) {}).readings.clear();
  made.run().reference.reset();
  return of("perf-events", "no-samples", made);
}

std::vector<Example> examples_of_bpf() {
  return {
      planted("bpf-program", "dropped-sample-written", 0),
      planted("bpf-program", "kept-sample-missing", 1),
      altered("bpf-program", "sample-without-run", [](Run& run) { run.marks[1].bpf = {400, 400}; }),
      altered("bpf-program", "runs-while-detached",
              [](Run& run) {
                Mark before = run.marks[0];
                before.operation = op::Read{};
                before.bpf = {5, 5};
                run.marks[0].bpf = {5, 5};
                run.marks[1].bpf = {1005, 505};
                run.marks.insert(run.marks.begin(), before);
              }),
      altered("bpf-program", "wrong-runs", [](Run& run) {
        Mark off = run.marks[0];
        off.operation = op::Disable{};
        run.marks.insert(run.marks.begin(), off);
      })};
}

Outcome outcome_of(const Example& example) { return found(example.check, example.trial).outcome; }

TEST(PerfReadback, HoldsOnWhatTheFileHas) {
  EXPECT_EQ(outcome_of(scripted("", "", "")), Outcome::kHolds);
  EXPECT_EQ(outcome_of(reported("", "100.00%|100|[.] hot\n")), Outcome::kHolds);
}

TEST(PerfStat, GivesTheMeanOfItsRunsAndItsStandardError) {
  const auto shape = [](const std::string& text) {
    return found("known-work", counted_by_perf("", text, {300, 600, 1500}).trial).shape;
  };
  EXPECT_EQ(shape("800 EVENT ( +- 45.07% )\n"), "");
  EXPECT_EQ(shape("800 EVENT ( +- 78.06% )\n"), "wrong-table");
  EXPECT_EQ(shape("1500 EVENT ( +- 45.07% )\n"), "count-excess");
}

TEST(PerfStat, ASoftwareEventThatClaimsToBeScaledIsNotExcused) {
  EXPECT_EQ(outcome_of(counted_by_perf("", "1000 EVENT\n")), Outcome::kHolds);
  EXPECT_EQ(outcome_of(counted_by_perf("", "500 EVENT (50.00%)\n")), Outcome::kViolated);
}

TEST(BpfProgram, OneBatchOfAWholeCpuMayRunItInAnotherTask) {
  const auto shape = [](uint64_t runs, bool is_cpu_wide) {
    const Example of_500_samples = altered("bpf-program", "", [&](pmucheck::Run& run) {
      run.least_period = 1;
      run.system_wide = is_cpu_wide;
      run.marks[1].bpf = {runs, runs};
    });
    return found("bpf-program", of_500_samples.trial).shape;
  };
  EXPECT_EQ(shape(374, true), "");
  EXPECT_EQ(shape(626, true), "");
  EXPECT_EQ(shape(373, true), "sample-without-run");
  EXPECT_EQ(shape(627, true), "kept-sample-missing");
  EXPECT_EQ(shape(499, false), "sample-without-run");
}

}  // namespace

std::vector<Example> perf_and_bpf_examples() {
  return concatenated(concatenated(examples_of_perf(), {without_any_sample()}), examples_of_bpf());
}

}  // namespace pmucheck
