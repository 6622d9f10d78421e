
#include "live/runner/runner.h"
#include "oracle/checks/registry.h"

namespace pmucheck {
namespace {

constexpr std::string_view kDefaultCore = "default_core";

bool is_on_default_core(const EventText& text) {
  return text.form == EventText::Form::kPmu && text.name == kDefaultCore;
}

/// As in perf, default_core stands for each core PMU in turn. That PMU may lack the event.
Event encode_on_core(EventText text, const Pmu* core, const Host& host) {
  if (!is_on_default_core(text)) return encode_event(text, host);
  if (core == nullptr) throw Unavailable(kNoPmu, kFindAPmu);
  text.name = core->name;
  text.text.replace(0, kDefaultCore.size(), core->name);
  try {
    return encode_event(text, host);
  } catch (const InputError& lacking) {
    throw Unavailable(lacking.what(), "run on a machine whose PMU has it");
  }
}

Planned plan_one(const Case& each, const Pmu* core, const Host& host,
                 const std::vector<uint32_t>& cpus) {
  Planned planned{.of = each, .cpus = cpus, .plain_id = each.id};
  try {
    for (const EventText& text : each.recipe.draft.events) {
      try {
        planned.events.push_back(encode_on_core(text, core, host));
      } catch (const Unavailable& obstacle) {
        // A stand-in, so that the rest of the case is checked wherever it is loaded.
        const bool is_probe =
            lower(text.name).ends_with("probe") && text.form == EventText::Form::kName;
        const bool is_pmu = text.form == EventText::Form::kPmu;
        const Attr attr{
            .type = is_pmu ? abi::type::kRaw : abi::type::kTracepoint,
            .config = std::hash<std::string>()(text.text),
            .sample_type = text.has('S') ? abi::sample::kRead : 0,
            .flags = text.has('u') && !text.has('k') ? abi::flag::kExcludeKernel : 0,
            .probe = is_probe ? (lower(text.name).starts_with('u') ? "/" : "") + text.name : ""};
        planned.events.push_back({.name = text.text,
                                  .pmu = is_pmu ? text.name : "",
                                  .attr = attr,
                                  .leader = text.leader});
        planned.obstacle = obstacle;
      }
    }
    require_fit(*each.check, outline_of(planned));
    if (each.recipe.draft.signal == Signal::kSigtrap &&
        sampling_facility_of(planned.events[0], host)) {
      planned.obstacle.emplace(
          "the sampling facility delivers batches, and a second SIGTRAP before the task returns "
          "to user mode makes the kernel warn",
          "judge sigtrap by the other events");
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", each.events_place, error.what()));
  }
  return planned;
}

void pin_to_pmu(Planned& planned, const Pmu& pmu) {
  if (pmu.cpus.empty()) return;
  std::erase_if(planned.cpus,
                [&](uint32_t cpu) { return !std::ranges::binary_search(pmu.cpus, cpu); });
  if (planned.cpus.empty()) {
    planned.obstacle.emplace(fmt::format("this process may use no CPU of {}", pmu.name),
                             "widen its CPU set");
  }
}

/// Any slow interrupt of a PMU makes the kernel lower its limit on the sample rate for good. So
/// hardware cases come after the others, then those with the most interrupts, and last those with
/// the slowest. A case that can hang the kernel comes after them all. Cases through perf follow
/// those of their rank that use none, whose verdicts help to tell the layer of a fault.
int strain_on_the_pmu(const Planned& planned) {
  const Recipe& recipe = planned.of.recipe;
  if (recipe.draft.may_hang) return 4;
  if (kind_of(planned.events[0].attr) != Kind::kHardware) return 0;
  if (recipe.draft.branch_filter != 0) return 3;
  return recipe.sweeps() ? 2 : 1;
}

}  // namespace

std::vector<Planned> plan_cases(const std::vector<Case>& cases, const Host& host,
                                const std::vector<uint32_t>& cpus) {
  const std::vector<Pmu> cores = host.machine().core_pmus();
  std::vector<Planned> plan;
  for (const Case& each : cases) {
    Planned planned = plan_one(each, cores.empty() ? nullptr : cores.data(), host, cpus);
    if (cores.size() < 2 || (std::ranges::none_of(planned.events, is_generic_hardware) &&
                             std::ranges::none_of(each.recipe.draft.events, is_on_default_core))) {
      if (const Pmu* pmu = host.find_pmu(planned.events[0].pmu)) pin_to_pmu(planned, *pmu);
      plan.push_back(planned);
      continue;
    }
    for (const Pmu& pmu : cores) {
      Planned& copy = plan.emplace_back(plan_one(each, &pmu, host, cpus));
      copy.of.id += "." + lower(pmu.name);
      for (Event& event : copy.events) bind_to_pmu(event, pmu, host);
      pin_to_pmu(copy, pmu);
    }
  }
  std::ranges::stable_sort(plan, {}, [](const Planned& each) {
    return std::pair(strain_on_the_pmu(each), each.of.recipe.draft.perf.has_value());
  });
  return plan;
}

void require_matches(const std::vector<Planned>& plan, const Strings& globs,
                     const std::string& what) {
  Strings ids;
  for (const Planned& planned : plan) ids.push_back(planned.of.id);
  for (const std::string& glob : globs) {
    if (std::ranges::none_of(ids, [&](const std::string& id) { return selects(glob, id); })) {
      const bool is_near = edit_distance(glob, nearest(glob, ids)) <= glob.size() / 3;
      throw InputError(
          fmt::format("no {} matches '{}'{}", what, glob,
                      is_near ? did_you_mean(glob, ids)
                              : "; 'pmucheck list' shows the ids, and --cases DIR adds your own"));
    }
  }
}

std::vector<Planned> select_cases(std::vector<Planned> plan, const Strings& globs, bool with_long) {
  require_matches(plan, globs, "case");
  std::erase_if(plan, [&](const Planned& planned) {
    return globs.empty() ? planned.of.is_long && !with_long : !selects_any(globs, planned.of.id);
  });
  return plan;
}

Run outline_of(const Planned& planned) {
  return Scenario(planned.of.recipe.draft, planned.events, planned.cpus).outline();
}

Event subject_of(const Planned& planned) { return outline_of(planned).events[0]; }

}  // namespace pmucheck
