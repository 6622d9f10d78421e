#include "tools/explore/palette.h"

#include "oracle/checks/registry.h"
#include "tools/explore/premises.h"
#include "tools/explore/timing.h"

namespace pmucheck {
namespace {

std::vector<Ingredient> all_ingredients() {
  using enum Kind;
  const std::vector<uint64_t> exact = {0, 1, 1, 1, 1, 2, 3, 7, 20};
  const std::vector<uint64_t> few = {1, 2, 9, 30};
  const std::vector<uint64_t> many = {1, 7, 40, 200, 200, 400};
  // A clock's periods are not round, so that its timer is not phase-locked to the tick.
  const std::vector<uint64_t> timed = {0, 245'500, 245'500, 982'000};
  const std::vector<uint64_t> turns = {10'000, 400'000, 2'000'000};
  const std::string breakpoint = fmt::format("mem:{:#x}/8:w", kWatchedAddress);
  return {
      {"page-faults", "u", kSoftware, {"page-faults"}, "count", many, exact},
      {"minor-faults", "u", kSoftware, {"page-faults"}, "count", many, exact},
      {kCalledTracepoint, "u", kSoftware, {"syscalls"}, "count", many, exact},
      {breakpoint, "u", kSoftware, {"writes"}, "count", few, exact},
      {"kprobe", "", kSoftware, {"syscalls"}, "count", few, exact},
      {"kretprobe", "", kSoftware, {"syscalls"}, "count", few, exact},
      {"uprobe", "u", kSoftware, {"calls"}, "count", few, exact},
      {"uretprobe", "u", kSoftware, {"calls"}, "count", few, exact},
      {"context-switches", "", kSoftware, {"sleep", {{"us", 300}}}, "count", {1, 4, 12}, {0, 1}},
      {"dummy", "u", kSoftware, {"sleep", {{"us", 300}}}, "count", {1, 12, 30}, {1}},
      {"cpu-clock", "u", kClock, {"spin"}, "ms", {4, 12}, timed},
      {"task-clock", "u", kClock, {"spin"}, "ms", {4, 12}, timed},
      {"cycles", "u", kHardware, {"loop"}, "count", turns, {0, 0, 250'000}},
      {"instructions", "u", kHardware, {"loop"}, "count", turns, {0}}};
}

/// The kernel.perf_event_max_sample_rate of a scenario that is to be throttled.
constexpr uint64_t kThrottlingRate = 2000;

Needs needs_of(const Draft& draft) {
  return {.max_sample_rate = draft.expects_throttling ? kThrottlingRate : 0,
          .cpus = draft.has<op::Replug>() ? 2U : 0U};
}

}  // namespace

Probes live_probes() {
  return {[](const Planned& plan, const Host& host) {
            probe_events(plan.of.recipe, plan.events, plan.cpus, host);
          },
          [](const Planned& plan, const Host& host) {
            const Trial trial = run_trial(plan.of.recipe, plan.events, plan.cpus, host);
            const Reading count = trial.traces[0].run.final_reading(0).value_or(Reading{});
            return share(count.value, count.running);
          }};
}

std::string core_of(const Planned& plan) {
  for (const Event& event : plan.events) {
    if (kind_of(event.attr) == Kind::kHardware) return event.pmu;
  }
  return "";
}

Palette::Palette(const Host& host, const Profile& profile, std::vector<uint32_t> cpus,
                 bool tune_system, Probes probes)
    : host_(host),
      profile_(profile),
      cpus_(std::move(cpus)),
      tune_system_(tune_system),
      probes_(probes) {
  for (const Ingredient& each : all_ingredients()) {
    try {
      const std::string text = each.event + (each.modifiers.empty() ? "" : ":" + each.modifiers);
      probes_.open(alone_on(parse_events(text)[0], ""), host);
      ingredients_.push_back(each);
    } catch (const Unavailable& obstacle) {
      if (absent_.size() + 1 == all_ingredients().size())
        throw Unavailable(absent_[0], obstacle.remedy());
      absent_.push_back(fmt::format("{} ({})", each.event, obstacle.what()));
    }
  }
  find_sources();
}

void Palette::find_sources() {
  for (const Planned& plan : alone(parse_events("cycles:u")[0])) {
    if (!plan.obstacle) cores_.push_back(core_of(plan));
  }
  if (cores_.empty()) cores_.emplace_back();
  for (const std::string source : {"cycles", "instructions", "branches", "ref-cycles"}) {
    try {
      const Planned& plan = alone_on(parse_events(source + ":u")[0], "");
      probes_.open(plan, host_);
      paces_[source] = probes_.pace(plan, host_);
      if (paces_[source] > 0) sources_.push_back(source);
    } catch (const Unavailable&) {
      continue;  // Few PMUs have them all, and absent() tells of the first two.
    }
  }
}

const std::vector<Planned>& Palette::alone(EventText text) const {
  const std::string key = text.text + ":" + text.modifiers;
  if (const auto found = alone_.find(key); found != alone_.end()) return found->second;
  text.leader = 0;
  const Draft draft{.events = {text}, .operations = {op::Work{{"brstack", {{"ms", 2}}}}}};
  return alone_[key] =
             plan_cases({{.check = find_check("readings"), .recipe = {draft}}}, host_, cpus_);
}

/// Where the event is not of that PMU, the first on which it can run. Throws Unavailable.
const Planned& Palette::alone_on(const EventText& text, const std::string& core) const {
  const std::vector<Planned>& plans = alone(text);
  const Planned& best = *std::ranges::max_element(plans, {}, [&](const Planned& plan) {
    return std::pair(!plan.obstacle, core_of(plan) == core);
  });
  if (best.obstacle) throw Unavailable(best.obstacle->what(), best.obstacle->remedy());
  return best;
}

std::optional<Draft> Palette::fitted(Draft draft) const {
  try {
    Capacity capacity = published_capacity(alone_on(draft.events[0], "").events[0], host_);
    if (draft.expects_throttling) capacity.max_sample_rate = kThrottlingRate;
    const double pace = paces_.at(draft.events[0].text);
    return timed_for(std::move(draft), capacity, pace,
                     paces_.contains("instructions") ? paces_.at("instructions") : 0);
  } catch (const Unavailable&) {
    return std::nullopt;
  }
}

bool Palette::is_sound_here(const CheckType& check, const Run& outline) const {
  const auto is_ruled_out = [&](const CheckType& each, const std::string& id) {
    return !profile_.skip_for(each, outline.events[0], id).empty();
  };
  const auto by_kindred_case = [&](const std::string& id) { return is_ruled_out(check, id); };
  return !is_ruled_out(check, "") &&
         std::ranges::none_of(kindred_cases(check, outline), by_kindred_case) &&
         (outline.signal == Signal::kNone || !is_ruled_out(*find_check("signal-count"), ""));
}

bool Palette::causes_samples(const Draft& draft, const Run& outline) const {
  const Event& event = outline.events[0];
  const auto first = std::ranges::find(ingredients_, draft.events[0].text, &Ingredient::event);
  const Model model(outline, 0);
  return std::ranges::any_of(model.steps(), [&](const Step& step) {
    const Workload* workload = workload_of(outline.marks[step.index].operation);
    if (workload == nullptr || !step.in_force.enabled) return false;
    if (kind_of(event.attr) == Kind::kHardware) return true;
    return first->event != "dummy" &&
           (step.name == first->workload.name ||
            (step.name == "landmark" && source_of(event) == Source::kFault));
  });
}

std::optional<Planned> Palette::planned(Draft draft, const CheckType& check,
                                        const std::string& core) const {
  for (const Operation& operation : draft.operations) {
    if (!check.understands.at_most()[operation.index()]) return std::nullopt;
  }
  if (!tune_system_ && (draft.changes_system() || draft.expects_throttling)) return std::nullopt;
  draft.reference = check.needs_reference;
  Planned plan{.of = {.check = &check, .recipe = {draft}, .needs = needs_of(draft)}, .cpus = cpus_};
  try {
    for (const EventText& text : draft.events) {
      const Planned& one = alone_on(text, core);
      plan.events.emplace_back(one.events[0]).leader = text.leader;
      if (one.cpus.size() < plan.cpus.size()) plan.cpus = one.cpus;
    }
    const Run outline = outline_of(plan);
    require_fit(check, outline);
    if (plan.cpus.size() >= plan.of.needs.cpus && meets_premises(check, outline) &&
        (!check.needs_samples || causes_samples(draft, outline)) && is_sound_here(check, outline))
      return plan;
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const Unavailable&) {
    return std::nullopt;
  }
  return std::nullopt;
}

bool Palette::opens(const Planned& plan) const {
  try {
    probes_.open(plan, host_);
    for (const Operation& operation : plan.of.recipe.draft.operations) {
      const auto* neighbour = std::get_if<op::OpenNeighbour>(&operation);
      if (neighbour == nullptr) continue;
      Planned copy = plan;
      Draft& draft = copy.of.recipe.draft;
      copy.events.resize(1);
      draft.events.resize(1);
      draft.operations = {op::Work{draft.workloads()[0]}};
      for (const auto& [field, value] : neighbour->with) draft.raw_attr[field] = value;
      probes_.open(copy, host_);
    }
    return true;
  } catch (const Unavailable&) {
    return false;
  }
}

}  // namespace pmucheck
