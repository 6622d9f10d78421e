// Seeded properties: a run that is printed as a case, and loaded, is the same run.

#include <gtest/gtest.h>

#include <random>

#include "abi/records/fields.h"
#include "cases/case.h"
#include "oracle/checks/registry.h"

namespace pmucheck {
namespace {

class DraftMaker {
 public:
  explicit DraftMaker(uint64_t seed) : random_(seed) {}

  Draft draft() {
    Draft made{.events = parse_events(pick<const char*>(
                   {"cycles", "{page-faults,page-faults}:Su", "{cycles:p,r1a8}:u,dummy",
                    "mem:0x1000/8:w:u", "cpu/event=0x3c,edge/k", "sched:sched_switch"}))};
    (below(2) == 0 ? made.period : made.frequency) = sometimes(1'000'000);
    made.flags = random_() & bits_with(kAttrBits, &AttrBit::by_name);
    made.sample_fields = random_() & bits_with(kSampleFields, &SampleField::by_name);
    if (below(2) == 0)
      made.branch_filter =
          abi::branch::kCall | (random_() & bits_with(kBranchFilters, &BranchFilter::by_name));
    made.signal = static_cast<Signal>(sometimes(kSignalNames.size()));
    made.rivals = sometimes(64);
    made.pinned_rivals = below(2) == 0;
    made.scope = static_cast<Scope>(sometimes(kScopeNames.size()));
    if (below(3) == 0) made.ring_pages = 1 + below(1024);
    made.drains = below(2) == 0;
    made.overwrites = below(4) == 0;
    if (below(2) == 0) made.read_format = random_() & bits_with(kReadFormats, &ReadFormat::by_name);
    made.raw_attr = settings_of(attr_setting_names());
    (below(2) == 0 ? made.watermark : made.wakeup_events) =
        static_cast<uint32_t>(sometimes(UINT32_MAX));
    for (uint64_t left = 1 + below(6); left > 0; --left) made.operations.push_back(operation());
    if (made.operations.back() == Operation(op::AttachBpf{"all", "link"}))
      made.operations.emplace_back(op::DetachBpf{});
    made.on_each_cpu = below(4) == 0;
    made.expects_throttling = below(2) == 0;
    made.timeout = 1 + below(100);
    if (below(4) == 0) made.perf = perf_use();
    return made;
  }

 private:
  PerfUse perf_use() {
    return {.target = static_cast<PerfUse::Target>(below(PerfUse::kTargetNames.size())),
            .until = static_cast<PerfUse::Until>(below(PerfUse::kUntilNames.size())),
            .pipe = below(2) == 0,
            .defaults = below(2) == 0,
            .repeats = below(2) == 0,
            .by_term = below(2) == 0,
            .delay = sometimes(1000),
            .call_graph = pick<const char*>({"", "dwarf,1024"}),
            .options = pick<Strings>({{}, {"-z", "-x,"}}),
            .read = pick<Strings>({{}, {"script --time @time", "report -n"}})};
  }
  uint64_t below(uint64_t limit) { return random_() % limit; }
  uint64_t sometimes(uint64_t limit) { return below(2) == 0 ? 0 : below(limit); }
  template <typename T>
  T pick(const std::vector<T>& all) {
    return all[below(all.size())];
  }

  Settings settings_of(const Strings& names) {
    Settings settings;
    for (uint64_t left = below(3); left > 0; --left) settings[pick(names)] = random_();
    return settings;
  }

  void fill_in(Workload& workload) {
    for (const Parameter& parameter : find_workload(workload.name)->parameters) {
      if (below(2) == 0) workload.values[parameter.name] = below(parameter.most + 1);
    }
    if (workload.name == "command" && below(2) == 0) {
      workload.command = {
          "sh", pick<const char*>({"null", "~", "a: b", "#", "'\"\\", "[1, {2}]", "x\ny", "é"})};
    } else if (workload.name == "command" || find_workload(workload.name)->delegates) {
      fill_in(
          workload.inner.emplace_back(Workload{pick<const char*>({"spin", "writes", "sleep"})}));
    }
  }

  Operation operation() {
    Operation made = *operation_named(pick(step_names()));
    if (Workload* workload = workload_of(made)) fill_in(*workload);
    for (const Argument& argument : arguments_of(made)) {
      std::visit(Overloads{[&](uint64_t* number) {
                             *number = argument.least + below(argument.most - argument.least + 1);
                           },
                           [&](std::string* text) {
                             *text = pick(argument.words.empty()
                                              ? Strings{"EINVAL E2BIG", "none", "a == \"#\""}
                                              : argument.words);
                           },
                           [&](Settings* settings) { *settings = settings_of(argument.words); }},
                 argument.value);
    }
    return made;
  }

  std::mt19937_64 random_;
};

void expect_round_trip(const Case& each, const Draft& draft) {
  const std::string text = case_text("again", each, draft);
  const Case loaded = parse_cases(Node::parse(text, "printed.yaml")).at(0);
  EXPECT_TRUE(loaded.recipe.draft == draft) << text;
  EXPECT_EQ(loaded.check, each.check);
  EXPECT_EQ(loaded.needs.max_sample_rate, each.needs.max_sample_rate);
}

TEST(CaseText, ARandomRunComesBackTheSame) {
  Operations seen = operations<op::Start, op::End>();
  size_t consistent = 0;
  for (uint64_t seed = 0; consistent < 300 || (!seen.all() && seed < 100'000); ++seed) {
    Draft draft = DraftMaker(seed).draft();
    const Case each{.check = &all_checks()[seed % all_checks().size()]};
    draft.reference = each.check->needs_reference;
    try {
      require_consistent(draft);
    } catch (const Contradiction&) {
      continue;
    }
    ++consistent;
    for (const Operation& operation : draft.operations) seen.set(operation.index());
    expect_round_trip(each, draft);
  }
  EXPECT_TRUE(seen.all());
}

TEST(CaseText, SoDoesEveryBuiltInCase) {
  for (const Case& each : load_cases({})) expect_round_trip(each, each.recipe.draft);
}

}  // namespace
}  // namespace pmucheck
