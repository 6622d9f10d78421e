#include "files/recording/recording.h"

namespace pmucheck {
namespace {

std::string id_part_of(std::string_view text, const char* fallback) {
  constexpr size_t kLongestPart = 64;
  std::string part;
  for (const char c : lower(text)) {
    if (part.size() == kLongestPart) break;
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_') {
      part += c;
    } else if (!part.empty() && part.back() != '-') {
      part += '-';
    }
  }
  if (part.ends_with('-')) part.pop_back();
  return part.empty() ? fallback : part;
}

}  // namespace

std::string event_id_parts(const Event& event, const Machine& machine) {
  const Attr& attr = event.attr;
  if (attr.type == abi::type::kBreakpoint) return "breakpoint";
  const perfdata::EventName name = perfdata::split_event_name(event.name);
  std::string parts = perfdata::generic_name(attr);
  if (parts.empty()) parts = id_part_of(name.base, "event");
  if (attr.type == abi::type::kTracepoint) return "tracepoint." + parts;
  if (parts == "cycles" && attr.has(abi::flag::kPreciseMask)) parts += "-precise";
  const std::string& pmu = event.pmu.empty() ? name.pmu : event.pmu;
  if (kind_of(attr) == Kind::kHardware && machine.core_pmus().size() > 1 && !pmu.empty()) {
    parts += "." + id_part_of(pmu, "pmu");
  }
  return parts;
}

std::string file_id_part(const Path& path) {
  if (path == "-") return "stdin";
  const Path name = (path.has_filename() ? path : path.parent_path()).filename();
  return id_part_of((name.extension() == ".data" ? name.stem() : name).string(), "file");
}

std::string UniqueNames::take(const std::string& name) {
  std::string unique = name;
  while (!taken_.insert(unique).second) unique = name + "." + std::to_string(++repeats_[name] + 1);
  return unique;
}

}  // namespace pmucheck
