#include "verdict/profiles/matching.h"

#include "abi/records/fields.h"

namespace pmucheck {
namespace {

std::map<std::string, std::string> match_fields(const Machine& machine) {
  return {{"arch", machine.arch},
          {"vendor", machine.cpu_vendor},
          {"cpu", machine.cpu_model},
          {"cpus", std::to_string(machine.cpus)},
          {"microcode", machine.microcode},
          {"hypervisor", machine.hypervisor},
          {"modelled", machine.modelled},
          {"kernel", machine.kernel},
          {"perf", machine.perf}};
}

Strings truth(bool value) { return {value ? "true" : "false"}; }

/// Colons become dots, so that "cycles" selects "cycles:u" too.
std::string as_trait(const std::string& text) { return replace_all(lower(text), ":", "."); }

/// A recording need not name these two.
std::string pmu_of(const Event& event) {
  if (event.attr.type == abi::type::kTracepoint) return "tracepoint";
  return event.attr.type == abi::type::kBreakpoint ? "breakpoint" : lower(event.pmu);
}

Strings parse_globs(const Node& node) {
  if (contains({"user_only", "precise", "inherit", "throttling", "shares_ring", "cpu_wide",
                "self_monitoring", "use_clockid"},
               node.key()))
    return truth(node.flag());
  const std::map<std::string, Strings> words = {
      {"kind", {"hardware", "clock", "software"}},
      {"signal", {kSignalNames.begin() + 1, kSignalNames.end()}},
      {"step", step_names()}};
  Strings globs;
  for (const Node& item : node.list())
    globs.push_back(words.contains(node.key()) ? item.word(words.at(node.key()))
                                               : as_trait(item.text()));
  return globs;
}

}  // namespace

MachineMatch::MachineMatch(const Node& node) {
  Strings keys = {"features"};
  for (const auto& [key, field] : match_fields({})) keys.push_back(key);
  node.allow_keys(keys);
  for (const Node& entry : node.entries()) globs_[entry.key()] = entry.texts();
}

bool MachineMatch::fits(const Machine& machine) const {
  return std::ranges::all_of(globs_, [&](const auto& entry) {
    if (entry.first == "features") {
      return std::ranges::all_of(entry.second, [&](const std::string& word) {
        const bool is_absence = word.starts_with('-');
        return contains(machine.pmu_features, word.substr(is_absence ? 1 : 0)) != is_absence;
      });
    }
    const std::string value = lower(match_fields(machine).at(entry.first));
    bool is_named = std::ranges::all_of(
        entry.second, [](const std::string& glob) { return glob.starts_with('-'); });
    for (const std::string& glob : entry.second) {
      if (glob.starts_with('-') && glob_matches(lower(glob.substr(1)), value)) return false;
      is_named = is_named || glob_matches(lower(glob), value);
    }
    return is_named;
  });
}

bool selects(const std::string& glob, const std::string& id) {
  return glob_matches(lower(glob), id) || glob_matches(lower(glob) + ".*", id);
}

bool selects_any(const Strings& globs, const std::string& id) {
  return std::ranges::any_of(globs, [&](const std::string& glob) { return selects(glob, id); });
}

Traits traits_of(const Event& event, const std::string& case_id) {
  using namespace abi::branch;
  const bool user_branches = (event.attr.branch_sample_type & (kUser | kKernel)) == kUser;
  Traits traits;
  traits["case"] = {case_id};
  traits["event"] = {as_trait(event.name)};
  traits["filter"] = {branch_filter_of(event.attr)};
  traits["kind"] = {kind_name(kind_of(event.attr))};
  traits["pmu"] = {pmu_of(event)};
  traits["precise"] = truth(event.attr.has(abi::flag::kPreciseMask));
  traits["user_only"] = truth(event.attr.has(abi::flag::kExcludeKernel) || user_branches);
  return traits;
}

Traits traits_of(const Run& run, size_t event, const std::string& case_id) {
  Traits traits = traits_of(run.events.at(event), case_id);
  traits["inherit"] = truth(run.events[event].attr.has(abi::flag::kInherit));
  traits["signal"] = {kSignalNames.at(static_cast<size_t>(run.signal))};
  traits["throttling"] = truth(run.expects_throttling);
  traits["attr"] = names_in(kAttrBits, run.events[event].attr.flags);
  traits["sample"] = names_in(kSampleFields, run.events[event].attr.sample_type);
  traits["stack_dump"] = {std::to_string(run.events[event].attr.sample_stack_user)};
  traits["shares_ring"] = truth(run.events.size() > 1 && run.events[event].attr.sample_period > 0);
  traits["events"] = {std::to_string(run.events.size())};
  traits["self_monitoring"] = truth(run.self_monitoring);
  traits["use_clockid"] = truth(run.events[event].attr.has(abi::flag::kUseClockid));
  traits["perf"] = {};
  for (const std::string& word : run.perf ? run.perf->command : Strings())
    traits["perf"].push_back(as_trait(word));
  traits["cpu_wide"] = truth(run.system_wide);
  const uint64_t side_band =
      bits_with(kAttrBits, &AttrBit::adds_records) & ~abi::flag::kInheritStat;
  traits["records"] = {join(names_in(kAttrBits, run.events[event].attr.flags & side_band), "+")};
  Strings& steps = traits["step"];
  for (const Mark& mark : run.marks) steps.push_back(name_of(mark.operation));
  return traits;
}

std::map<size_t, Traits> traits_of(const Run& run, const std::string& case_id) {
  std::map<size_t, Traits> traits;
  for (size_t event = 0; event < run.events.size(); ++event)
    traits[event] = traits_of(run, event, case_id);
  return traits;
}

Conditions parse_conditions(const Node* when, const Traits& example) {
  Conditions conditions;
  if (when == nullptr) return conditions;
  Strings names;
  for (const auto& [name, values] : example) names.push_back(name);
  when->allow_keys(names);
  for (const Node& entry : when->entries()) conditions[entry.key()] = parse_globs(entry);
  return conditions;
}

bool meets(const Traits& traits, const Conditions& conditions) {
  return std::ranges::all_of(conditions, [&](const auto& condition) {
    const auto found = traits.find(condition.first);
    return found != traits.end() &&
           std::ranges::any_of(found->second, [&](const std::string& value) {
             return selects_any(condition.second, value);
           });
  });
}

}  // namespace pmucheck
