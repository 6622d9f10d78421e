#include <algorithm>
#include <cctype>

#include "abi/records/fields.h"
#include "portable/workloads/cpu.h"
#include "tools/reproduce/c_text.h"

namespace pmucheck {
namespace {

/// The uapi headers of Linux 6.1, which a program must build with, name no bit from here on.
constexpr uint64_t kFirstUnnamedFlag = uint64_t{1} << 38;

std::string c_number(uint64_t value) {
  constexpr uint64_t kLongestDecimal = 1'000'000'000'000;
  return value < kLongestDecimal ? std::to_string(value) : fmt::format("{:#x}ULL", value);
}

template <typename Table>
std::string c_bits(const Table& table, uint64_t bits, const std::string& prefix) {
  Strings names;
  for (const auto& row : table) {
    if ((bits & row.mask) == 0) continue;
    bits &= ~row.mask;
    std::string& name = names.emplace_back(prefix + std::string(row.name));
    std::ranges::transform(name, name.begin(), toupper);
  }
  if (bits != 0 || names.empty()) names.push_back(fmt::format("{:#x}", bits));
  return join(names, " | ");
}

std::vector<ReadFormat> branch_bits() {
  static const Strings names = words_of(
      "user kernel hv any any_call any_return ind_call abort_tx in_tx no_tx cond call_stack "
      "ind_jump call no_flags no_cycles type_save hw_index priv_save");
  std::vector<ReadFormat> bits;
  for (const std::string& name : names) bits.push_back({name, uint64_t{1} << bits.size()});
  return bits;
}

using FieldTexts = std::vector<std::pair<std::string, std::string>>;

/// The fields and the named bits in which two attrs differ, each with its value in the second.
FieldTexts differing_fields(const Attr& from, const Attr& to) {
  using namespace abi::flag;
  const bool is_breakpoint = to.type == abi::type::kBreakpoint;
  // A union has a row for each of its names.
  const Strings other_names = {to.has(kFreq) ? "sample_period" : "sample_freq",
                               to.has(kWatermark) ? "wakeup_events" : "wakeup_watermark",
                               is_breakpoint ? "config1" : "bp_addr",
                               is_breakpoint ? "config2" : "bp_len", "aux_action"};
  if (from.config3 != to.config3) throw NotReproducible("an event with a config3");
  FieldTexts fields;
  for (const AttrField& field : kAttrFields) {
    const auto value_in = [&](const Attr& attr) {
      return field.wide != nullptr ? attr.*field.wide : attr.*field.narrow;
    };
    const uint64_t value = value_in(to);
    const std::string name(field.name);
    if (value == value_in(from) || contains(other_names, name)) continue;
    std::string text = c_number(value);
    if (name == "sample_type") text = c_bits(kSampleFields, value, "PERF_SAMPLE_");
    if (name == "read_format") text = c_bits(kReadFormats, value, "PERF_FORMAT_");
    if (name == "branch_sample_type") text = c_bits(branch_bits(), value, "PERF_SAMPLE_BRANCH_");
    if (name == "sample_max_stack") text = c_number(static_cast<uint16_t>(value));
    if (name == "clockid")
      text = value == CLOCK_MONOTONIC ? "CLOCK_MONOTONIC" : std::to_string(static_cast<int>(value));
    if (name == "bp_type" && value == 2) text = "HW_BREAKPOINT_W";
    if (name.starts_with("config") || name.starts_with("sample_regs") || name == "bp_addr")
      text = fmt::format("{:#x}", value);
    // The usual registers differ between the machine that prints and the one that runs.
    if (name.starts_with("sample_regs") && value == NOTED_REGISTERS) text = "NOTED_REGISTERS";
    fields.emplace_back(name, text);
  }
  for (const AttrBit& bit : kAttrBits) {
    if (bit.mask < kFirstUnnamedFlag && ((from.flags ^ to.flags) & bit.mask) != 0)
      fields.emplace_back(bit.name, c_number((to.flags & bit.mask) >> std::countr_zero(bit.mask)));
  }
  return fields;
}

Strings unnamed_changes(const std::string& variable, const Attr& from, const Attr& to) {
  Strings statements;
  for (uint64_t bits = (from.flags ^ to.flags) & -kFirstUnnamedFlag; bits != 0; bits &= bits - 1)
    statements.push_back(fmt::format("flip_attr_bit(&{}, {});", variable, std::countr_zero(bits)));
  if (from.aux_action != to.aux_action)
    statements.push_back(
        fmt::format("(&{}.aux_sample_size)[1] = {}; /* aux_action */", variable, to.aux_action));
  return statements;
}

/// The fields that say what the event counts. They are cleared in `rest`.
FieldTexts source_fields(const Event& event, const EventText& text, Attr& rest) {
  const Attr& attr = event.attr;
  const auto type_of = [](const std::string& pmu) {
    return fmt::format("needed_number({})", c_pmu_file(pmu, "type"));
  };
  const auto config_among = [&](const char* prefix, const char* names) {
    const Strings words = words_of(names);
    const auto own = static_cast<uint32_t>(attr.config);
    const std::string name = own < words.size() ? prefix + words[own] : fmt::format("{:#x}", own);
    // On a hybrid CPU the upper half has the type of a core PMU.
    return own == attr.config ? name : fmt::format("{} | {} << 32", name, type_of(event.pmu));
  };
  rest.type = 0;
  rest.config = 0;
  if (!attr.probe.empty()) {
    rest.config1 = rest.config2 = 0;
    const std::string returns = lower(text.name).ends_with("retprobe") ? "1 /* retprobe */" : "0";
    if (!attr.probe.starts_with('/'))
      return {{"type", type_of("kprobe")},
              {"config", returns},
              {"kprobe_func", "(long)GETPPID_SYMBOL"}};
    return {{"type", type_of("uprobe")},
            {"config", returns},
            {"uprobe_path", "(long)\"/proc/self/exe\""},
            {"probe_offset", "(char *)probed_function - __executable_start"}};
  }
  if (attr.type == abi::type::kTracepoint && text.name.find(':') != std::string::npos) {
    const std::string id = "/sys/kernel/tracing/events/" + replace_all(text.name, ":", "/") + "/id";
    return {{"type", "PERF_TYPE_TRACEPOINT"}, {"config", "needed_number(" + c_string(id) + ")"}};
  }
  if (attr.type == abi::type::kSoftware)
    return {{"type", "PERF_TYPE_SOFTWARE"},
            {"config", config_among("PERF_COUNT_SW_",
                                    "CPU_CLOCK TASK_CLOCK PAGE_FAULTS CONTEXT_SWITCHES "
                                    "CPU_MIGRATIONS PAGE_FAULTS_MIN PAGE_FAULTS_MAJ "
                                    "ALIGNMENT_FAULTS EMULATION_FAULTS DUMMY")}};
  if (attr.type == abi::type::kHardware)
    return {{"type", "PERF_TYPE_HARDWARE"},
            {"config", config_among("PERF_COUNT_HW_",
                                    "CPU_CYCLES INSTRUCTIONS CACHE_REFERENCES CACHE_MISSES "
                                    "BRANCH_INSTRUCTIONS BRANCH_MISSES BUS_CYCLES")}};
  if (attr.type == abi::type::kCache)
    return {{"type", "PERF_TYPE_HW_CACHE"}, {"config", config_among("", "")}};
  rest.config = attr.config;
  if (attr.type == abi::type::kBreakpoint) {
    rest.type = attr.type;
    return {{"type", "PERF_TYPE_BREAKPOINT"}};
  }
  if (attr.type == abi::type::kRaw) return {{"type", "PERF_TYPE_RAW"}};
  return {{"type", event.pmu.empty() ? c_number(attr.type) : type_of(event.pmu)}};
}

}  // namespace

std::string c_pmu_file(const std::string& pmu, const std::string& file) {
  return c_string(fmt::format("/sys/bus/event_source/devices/{}/{}", pmu, file));
}

Strings attr_definition(const std::string& variable, const Event& event, const EventText& text) {
  constexpr size_t kWidth = 86;  // beside two tabs
  Attr rest = event.attr;
  FieldTexts fields = source_fields(event, text, rest);
  fields = concatenated(fields, differing_fields({.type = rest.type}, rest));
  Strings pieces;
  for (const auto& [name, value] : fields) {
    Strings terms = split(replace_all(fmt::format(".{} = {},", name, value), "| ", "|\n"), '\n');
    pieces = concatenated(pieces, terms);
  }
  return concatenated({fmt::format("{} = (struct perf_event_attr){{\n{}\t}};", variable,
                                   wrapped(pieces, "\t\t", kWidth))},
                      unnamed_changes(variable, {}, rest));
}

Strings attr_changes(const std::string& variable, const Attr& from, const Attr& to) {
  Strings statements;
  for (const auto& [name, value] : differing_fields(from, to))
    statements.push_back(fmt::format("{}.{} = {};", variable, name, value));
  return concatenated(statements, unnamed_changes(variable, from, to));
}

}  // namespace pmucheck
