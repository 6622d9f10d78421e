#include <fmt/core.h>

#include <array>

#include "abi/perfdata/description.h"

namespace pmucheck::perfdata {
namespace {

/// Moves a trailing ":ppu" from `text` to `modifiers`. A tracepoint's name has other letters.
void take_modifiers(std::string& text, std::string& modifiers) {
  const size_t colon = text.rfind(':');
  if (colon == std::string::npos ||
      text.find_first_not_of("ukhpPGHSDIWebRXUK", colon + 1) != std::string::npos) {
    return;
  }
  modifiers += text.substr(colon + 1);
  text.resize(colon);
}

}  // namespace

EventName split_event_name(std::string_view name) {
  EventName parts{.base = std::string(name)};
  take_modifiers(parts.base, parts.modifiers);
  if (const Strings pieces = split(parts.base, '/'); pieces.size() == 3) {
    Strings terms = split(pieces[1], ',');
    // These terms say how an event is sampled, not what it counts.
    std::erase_if(terms, [](const std::string& term) {
      return term.empty() ||
             contains({"period", "freq", "call-graph", "stack-size", "time"}, split(term, '=')[0]);
    });
    parts.pmu = terms.empty() ? "" : lower(pieces[0]);
    parts.base = terms.empty() ? pieces[0] : join(terms, ",");
    parts.modifiers += pieces[2];
    take_modifiers(parts.base, parts.modifiers);
  }
  static const std::map<std::string, std::string> aliases = {{"cpu-cycles", "cycles"},
                                                             {"branch-instructions", "branches"},
                                                             {"faults", "page-faults"},
                                                             {"cs", "context-switches"},
                                                             {"migrations", "cpu-migrations"}};
  parts.base = lower(parts.base);
  if (const auto alias = aliases.find(parts.base); alias != aliases.end()) {
    parts.base = alias->second;
  }
  return parts;
}

std::string generic_name(const Attr& attr) {
  constexpr std::array kHardware = {"cycles",
                                    "instructions",
                                    "cache-references",
                                    "cache-misses",
                                    "branches",
                                    "branch-misses",
                                    "bus-cycles",
                                    "stalled-cycles-frontend",
                                    "stalled-cycles-backend",
                                    "ref-cycles"};
  constexpr std::array kSoftware = {
      "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
      "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy"};
  const auto event = static_cast<uint32_t>(attr.config);  // the upper half picks a hybrid PMU
  if (attr.type == abi::type::kHardware && event < kHardware.size()) return kHardware.at(event);
  if (attr.type == abi::type::kSoftware && event < kSoftware.size()) return kSoftware.at(event);
  return "";
}

std::string name_from_attr(const Attr& attr) {
  std::string name = generic_name(attr);
  if (attr.type == abi::type::kRaw) name = fmt::format("r{:x}", attr.config);
  if (name.empty()) name = fmt::format("type{}-config{:#x}", attr.type, attr.config);
  if (attr.has(abi::flag::kExcludeKernel) != attr.has(abi::flag::kExcludeUser)) {
    name += attr.has(abi::flag::kExcludeKernel) ? ":u" : ":k";
  }
  return name;
}

}  // namespace pmucheck::perfdata
