#include <unistd.h>

#include <algorithm>

#include "abi/records/fields.h"
#include "live/host/open_event.h"
#include "portable/workloads/cpu.h"
#include "scenario/workloads/self.h"
#include "scenario/workloads/workload.h"

namespace pmucheck {
namespace {

uint64_t* config_word(Attr& attr, const std::string& name) {
  for (const AttrField& field : kAttrFields) {
    if (field.name == name && name.starts_with("config")) return &(attr.*field.wide);
  }
  return nullptr;
}

/// Spreads `value` over the bits that a sysfs format such as "config:0-7,32-35" names.
bool deposit(Attr& attr, const std::string& format, uint64_t value) {
  const Strings sides = split(format, ':');
  uint64_t* word = config_word(attr, sides.front());
  if (word == nullptr) return false;
  for (const uint32_t bit : parse_cpu_list(sides.back())) {
    if (bit >= 64) return false;
    *word = (*word & ~(uint64_t{1} << bit)) | ((value & 1) << bit);
    value >>= 1;
  }
  return value == 0;
}

std::optional<std::string> find_in_folder(const Path& folder, const std::string& name) {
  for (const std::string& file : list_folder(folder)) {
    if (lower(file) == lower(name)) return read_pmu_file(folder / file);
  }
  return std::nullopt;
}

[[noreturn]] void refuse_term(const std::string& name) {
  throw InputError(
      fmt::format("the term '{}' belongs to the case: remove it, and use a key such as 'period', "
                  "'frequency', 'sample' or 'attr'",
                  name));
}

void apply_term(Attr& attr, const Path& pmu, const std::string& name, const std::string& text) {
  if (name == "period" || name == "freq") refuse_term(name);
  const auto format =
      config_word(attr, name) != nullptr ? name + ":0-63" : find_in_folder(pmu / "format", name);
  if (!format) {
    Strings valid = list_folder(pmu / (text.empty() ? "events" : "format"));
    valid.emplace_back("config");
    throw InputError(fmt::format("the PMU {} has no term or event '{}'{}", pmu.filename().string(),
                                 name, did_you_mean(name, valid)));
  }
  const auto value = text.empty() ? 1 : parse_integer(text);
  if (!value || !deposit(attr, *format, *value)) {
    throw InputError(fmt::format("the term '{}' cannot be '{}'; give a number that fits {}", name,
                                 text, *format));
  }
}

/// Terms that perf takes on any event. They set the attr, which here is the case's to do.
void refuse_perfs_terms(const EventText& text) {
  const Strings terms = {
      "aux-action", "aux-output", "aux-sample-size", "branch_type", "call-graph", "freq",
      "inherit",    "max-stack",  "metric-id",       "name",        "no-inherit", "no-overwrite",
      "overwrite",  "percore",    "period",          "stack-size",  "time"};
  for (const auto& [name, value] : text.terms) {
    if (contains(terms, lower(name))) refuse_term(name);
  }
}

/// PMUs are known from sysfs alone, so without it none can be said to be missing.
void require_sysfs(const Host& host) {
  if (!list_folder(host.root() / "sys").empty()) return;
  throw Unavailable("/sys is not mounted, so the kernel's PMUs are unknown",
                    "as root: mount -t sysfs sysfs /sys");
}

Attr encode_by_sysfs(const EventText& text, const Host& host) {
  const Pmu* pmu = host.find_pmu(text.name);
  if (pmu == nullptr) {
    refuse_perfs_terms(text);
    require_sysfs(host);
    Strings names;
    for (const Pmu& each : host.machine().pmus) names.push_back(each.name);
    throw Unavailable(fmt::format("this machine has no PMU '{}'", text.name),
                      "run on one that has it, or use one of " + join(names, ", "));
  }
  const Path folder = host.pmu_folder(pmu->name);
  Attr attr{.type = pmu->type};
  for (const auto& [name, value] : text.terms) {
    const auto alias = value.empty() ? find_in_folder(folder / "events", name) : std::nullopt;
    if (!alias) {
      apply_term(attr, folder, name, value);
      continue;
    }
    for (const std::string& term : split(*alias, ',')) {
      const Strings sides = split(term, '=');
      // "?" leaves the value to the user, and a period is the case's to set.
      if (sides.back() == "?" || sides[0] == "period") continue;
      apply_term(attr, folder, trim(sides[0]), sides.size() > 1 ? trim(sides[1]) : "");
    }
  }
  return attr;
}

Attr encode_tracepoint(const std::string& system, const std::string& name, const Host& host) {
  const auto folder = host.tracepoints();
  const Path id_file = folder.value_or("") / system / name / "id";
  if (!folder || (access(id_file.c_str(), R_OK) != 0 && errno == EACCES)) {
    throw Unavailable("tracepoints need tracefs, which is not mounted or not readable",
                      "as root: mount -t tracefs nodev /sys/kernel/tracing, and run as root");
  }
  const auto id = kernel_number(id_file);
  if (!id) {
    throw Unavailable(
        fmt::format("this kernel has no tracepoint {}:{}", system, name),
        "use a kernel that is built with it" + did_you_mean(name, list_folder(*folder / system)));
  }
  return {.type = abi::type::kTracepoint, .config = *id};
}

std::map<std::string, uint64_t> events_unknown_to_pfm() {
  return {{"alignment-faults", 7}, {"emulation-faults", 8}, {"dummy", abi::software::kDummy}};
}

/// The probes watch what the workloads `syscalls` and `calls` do.
std::optional<Attr> encode_probe(const std::string& name, const Host& host) {
  if (!contains({"kprobe", "kretprobe", "uprobe", "uretprobe"}, name)) return std::nullopt;
  const bool in_kernel = name.starts_with('k');
  const Pmu* pmu = host.find_pmu(in_kernel ? "kprobe" : "uprobe");
  if (pmu == nullptr) {
    require_sysfs(host);
    throw Unavailable(
        fmt::format("this kernel has no {}probe events", name[0]),
        fmt::format("use a kernel with CONFIG_{}PROBE_EVENTS", in_kernel ? 'K' : 'U'));
  }
  Attr attr{.type = pmu->type, .probe = in_kernel ? GETPPID_SYMBOL : "/proc/self/exe"};
  if (!in_kernel) attr.config2 = offset_in_program(reinterpret_cast<const void*>(&probed_function));
  if (name.ends_with("retprobe")) apply_term(attr, host.pmu_folder(pmu->name), "retprobe", "1");
  return attr;
}

Attr encode_by_name(const std::string& name, const Host& host) {
  if (const auto probe = encode_probe(lower(name), host)) return *probe;
  const std::map<std::string, uint64_t> unknown_to_pfm = events_unknown_to_pfm();
  if (const auto found = unknown_to_pfm.find(lower(name)); found != unknown_to_pfm.end()) {
    return {.type = abi::type::kSoftware, .config = found->second};
  }
  const Strings parts = split(name, ':');
  const auto plain = pfm_encode(parts[0]);
  if (parts.size() > 1 &&
      (unknown_to_pfm.contains(parts[0]) || (plain && plain->type <= abi::type::kSoftware))) {
    throw InputError(
        fmt::format("'{}' is not a modifier of {}; use letters of 'ukhpPGHISDe', as in '{}:u'",
                    parts[1], parts[0], parts[0]));
  }
  if (const auto attr = pfm_encode(name)) return *attr;
  Strings valid = pfm_event_names();
  if (parts.size() > 2 && parts[1].empty()) {
    throw Unavailable(fmt::format("libpfm4 has no event {} on this machine", name),
                      "run on a machine with the PMU " + parts[0] + did_you_mean(parts[2], valid));
  }
  if (parts.size() == 2 && !contains(valid, lower(parts[0])))
    return encode_tracepoint(parts[0], parts[1], host);
  for (const Pmu& pmu : host.machine().pmus) {
    for (const std::string& alias : list_folder(host.pmu_folder(pmu.name) / "events")) {
      if (lower(alias) == lower(name))
        return encode_by_sysfs({.name = pmu.name, .terms = {{alias, ""}}}, host);
      valid.push_back(alias);
    }
  }
  for (const auto& [known, config] : unknown_to_pfm) valid.push_back(known);
  throw InputError(fmt::format("'{}' is not an event here{}", name, did_you_mean(name, valid)));
}

bool names_an_event(const std::string& name) {
  return name.find(':') != std::string::npos || events_unknown_to_pfm().contains(lower(name)) ||
         pfm_encode(name);
}

Attr encode_source(const EventText& text, const Host& host) {
  const auto number = [&](size_t term) {
    return parse_integer(text.terms.at(term).second).value_or(0);
  };
  switch (text.form) {
    case EventText::Form::kPmu:
      // perf also takes terms after the name of an event.
      if (host.find_pmu(text.name) != nullptr || !names_an_event(text.name))
        return encode_by_sysfs(text, host);
      if (!text.terms.empty()) refuse_term(text.terms[0].first);
      return encode_by_name(text.name, host);
    case EventText::Form::kRaw:
      return {.type = abi::type::kRaw, .config = number(0)};
    case EventText::Form::kBreakpoint: {
      Attr attr{.type = abi::type::kBreakpoint, .config1 = number(0), .config2 = number(1)};
      for (const char access : text.terms.at(2).second)
        attr.bp_type |= 1U << std::string_view("rwx").find(access);
      return attr;
    }
    default:
      return encode_by_name(text.name, host);
  }
}

/// A generic event as an Arm PMU names it in sysfs.
std::optional<Attr> own_event(const Attr& generic, const Pmu& pmu, const Host& host) {
  if (generic.type != abi::type::kHardware || generic.config > abi::hardware::kInstructions)
    return std::nullopt;
  const std::string name = generic.config == abi::hardware::kCycles ? "cpu_cycles" : "inst_retired";
  if (!find_in_folder(host.pmu_folder(pmu.name) / "events", name)) return std::nullopt;
  return encode_by_sysfs({.name = pmu.name, .terms = {{name, ""}}}, host);
}

uint64_t flags_of_modifiers(const EventText& text) {
  using namespace abi::flag;
  uint64_t flags = kPreciseUnit * static_cast<uint64_t>(std::ranges::count(text.modifiers, 'p'));
  // To name one mode of a set is to exclude the others.
  using Modes = std::vector<std::pair<char, uint64_t>>;
  for (const Modes& modes : {Modes{{'u', kExcludeUser}, {'k', kExcludeKernel}, {'h', kExcludeHv}},
                             Modes{{'G', kExcludeGuest}, {'H', kExcludeHost}}}) {
    if (std::ranges::none_of(modes, [&](const auto& mode) { return text.has(mode.first); }))
      continue;
    for (const auto& [letter, excluded] : modes) flags |= text.has(letter) ? 0 : excluded;
  }
  for (const auto& [letter, flag] : Modes{{'I', kExcludeIdle}, {'D', kPinned}, {'e', kExclusive}}) {
    flags |= text.has(letter) ? flag : 0;
  }
  return flags;
}

/// The modifier P asks for the highest precise_ip with which the event opens, as it does in perf.
void raise_precision(Attr& attr) {
  using namespace abi::flag;
  Attr trial = attr;
  trial.sample_period = kLongPeriod;
  attr.flags &= ~kPreciseMask;
  for (uint64_t level = 3; level > 0 && !attr.has(kPreciseMask); --level) {
    trial.flags = attr.flags | kDisabled | (level * kPreciseUnit);
    if (try_open(trial, {})) attr.flags |= level * kPreciseUnit;
  }
}

}  // namespace

Event encode_event(const EventText& text, const Host& host) {
  Event event{.name = text.modifiers.empty() ? text.text : text.text + ":" + text.modifiers,
              .attr = encode_source(text, host),
              .leader = text.leader};
  event.attr.flags = flags_of_modifiers(text);
  if (text.has('P')) raise_precision(event.attr);
  if (text.has('S')) event.attr.sample_type |= abi::sample::kRead;
  const std::vector<Pmu> cores = host.machine().core_pmus();
  for (const Pmu& pmu : host.machine().pmus) {
    if (pmu.type == event.attr.type) event.pmu = pmu.name;
  }
  if (text.form != EventText::Form::kPmu && is_generic_hardware({.attr = event.attr})) {
    event.pmu = cores.size() == 1 ? cores[0].name : "";
  }
  return event;
}

bool is_generic_hardware(const Event& event) {
  const uint32_t type = event.attr.type;
  return event.pmu.empty() &&
         (type == abi::type::kHardware || type == abi::type::kCache || type == abi::type::kRaw);
}

void bind_to_pmu(Event& event, const Pmu& pmu, const Host& host) {
  if (!is_generic_hardware(event)) return;
  event.pmu = pmu.name;
  Attr& attr = event.attr;
  const auto own = own_event(attr, pmu, host);
  if (attr.type == abi::type::kRaw) {
    attr.type = pmu.type;
  } else {
    attr.config |= uint64_t{pmu.type} << 32;
  }
  // arm_pmu takes a PMU's type in `config` only since Linux 6.6.
  const Attr counter{.type = attr.type, .config = attr.config, .flags = abi::flag::kExcludeKernel};
  if (own && !try_open(counter, {})) {
    attr.type = own->type;
    attr.config = own->config;
  }
  // The core types of a hybrid machine can differ in their highest precise_ip.
  if (event.name.find('P') != std::string::npos && parse_events(event.name)[0].has('P'))
    raise_precision(attr);
}

}  // namespace pmucheck
