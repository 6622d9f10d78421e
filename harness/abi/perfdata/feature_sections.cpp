#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "abi/perfdata/description.h"
#include "abi/perfdata/format.h"

namespace pmucheck::perfdata {
namespace {

constexpr size_t kMostPmus = 4096;
constexpr size_t kMostCommandWords = 4096;

std::string take_string(Cursor& in) { return std::string(in.text(in.u32())); }

void read_release(Cursor& in, Description& out) { out.machine.kernel = take_string(in); }
void read_cpu_model(Cursor& in, Description& out) { out.machine.cpu_model = trim(take_string(in)); }

/// perf writes uname's name, but converters and cross tools write the kernel tree's or Debian's.
void read_arch(Cursor& in, Description& out) {
  static const std::map<std::string, std::string> unames = {{"arm64", "aarch64"},
                                                            {"amd64", "x86_64"},
                                                            {"x86-64", "x86_64"},
                                                            {"ppc64el", "ppc64le"},
                                                            {"s390", "s390x"}};
  const std::string arch = lower(take_string(in));
  out.machine.arch = unames.contains(arch) ? unames.at(arch) : arch;
}

void read_cpu_count(Cursor& in, Description& out) {
  const uint32_t present = in.u32();
  const uint32_t online = in.u32();
  out.machine.cpus = online;
  out.cpus_present = std::max(present, online);
}

/// "GenuineIntel,6,85,4" or "IBM,3931,...". Arm and POWER give numbers alone.
void read_cpu_id(Cursor& in, Description& out) {
  const std::string id = take_string(in);
  const std::string first = id.substr(0, id.find_first_of(",-"));
  if (!parse_integer(first)) out.machine.cpu_vendor = first;
}

void read_command(Cursor& in, Description& out) {
  Strings words;
  for (uint32_t left = in.u32(); left > 0 && words.size() < kMostCommandWords; --left)
    words.push_back(take_string(in));
  out.command = std::move(words);
}

void read_event_names(Cursor& in, Description& out) {
  const uint32_t count = in.u32();
  const uint32_t attr_size = in.u32();
  for (uint32_t i = 0; i < count && i < kMostEvents; ++i) {
    in.take(attr_size);
    const uint64_t ids = in.u32();
    const std::string name = take_string(in);
    Cursor id_list(in.take(ids * 8), out.order, "a list of ids");
    if (count == out.events.size()) {
      out.events[i].name = name;
    } else if (ids > 0) {  // a tool has added or dropped events since
      const uint64_t id = id_list.u64();
      for (Event& event : out.events) {
        if (!event.ids.empty() && event.ids[0] == id) event.name = name;
      }
    }
  }
}

void read_pmus(Cursor& in, Description& out) {
  out.machine.pmus.clear();
  for (uint32_t left = in.u32(); left > 0 && out.machine.pmus.size() < kMostPmus; --left) {
    Pmu pmu{.type = in.u32()};
    pmu.name = take_string(in);
    pmu.core = names_a_core_pmu(pmu.name);
    out.machine.pmus.push_back(pmu);
  }
}

void read_cpu_pmu_caps(Cursor& in, Description& out) {
  for (uint32_t left = in.u32(); left > 0; --left) {
    const std::string name = take_string(in);
    const std::string value = take_string(in);
    if (name == "branches") out.branch_depth = parse_integer(trim(value)).value_or(0);
  }
}

void read_groups(Cursor& in, Description& out) {
  for (uint64_t left = std::min<uint64_t>(in.u32(), kMostEvents); left > 0; --left) {
    take_string(in);
    const uint64_t leader = in.u32();
    const uint64_t end = leader + in.u32();
    if (end > out.events.size()) {
      throw Malformed(
          fmt::format("a group takes in event {}, and there are only {}", end, out.events.size()));
    }
    for (uint64_t member = leader; member < end; ++member) out.events[member].leader = leader;
  }
}

/// Lines of "name,type,config", one for each event.
void name_simpleperf_events(std::string_view lines, Description& out) {
  for (Event& event : out.events) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(lines.size(), line.size() + 1));
    const std::string source = fmt::format(",{},{}", event.attr.type, event.attr.config);
    if (line.ends_with(source)) event.name = line.substr(0, line.size() - source.size());
  }
}

/// Keys and values, each ended by a NUL.
void read_simpleperf_meta(Cursor& in, Description& out) {
  out.by_simpleperf = true;
  std::string_view rest = in.take(in.left());
  const auto next = [&] {
    const std::string_view text = rest.substr(0, rest.find('\0'));
    rest.remove_prefix(std::min(rest.size(), text.size() + 1));
    return text;
  };
  std::string_view names;
  while (!rest.empty()) {
    const std::string_view key = next();
    const std::string_view value = next();
    if (key == "system_wide_collection") out.system_wide = value == "true";
    if (key == "event_type_info") names = value;
  }
  name_simpleperf_events(names, out);
}

struct FeatureReader {
  uint64_t number;
  const char* what;
  void (*read)(Cursor& in, Description& out);
};

constexpr auto kFeatureReaders = std::to_array<FeatureReader>({
    {feature::kOsRelease, "the OSRELEASE feature", read_release},
    {feature::kArch, "the ARCH feature", read_arch},
    {feature::kNrCpus, "the NRCPUS feature", read_cpu_count},
    {feature::kCpuDesc, "the CPUDESC feature", read_cpu_model},
    {feature::kCpuId, "the CPUID feature", read_cpu_id},
    {feature::kCmdline, "the CMDLINE feature", read_command},
    {feature::kEventDesc, "the EVENT_DESC feature", read_event_names},
    {feature::kPmuMappings, "the PMU_MAPPINGS feature", read_pmus},
    {feature::kGroupDesc, "the GROUP_DESC feature", read_groups},
    {feature::kCpuPmuCaps, "the CPU_PMU_CAPS feature", read_cpu_pmu_caps},
    {feature::kSimpleperfMetaInfo, "the META_INFO feature", read_simpleperf_meta},
});

}  // namespace

bool is_wanted_feature(uint64_t number) {
  return std::ranges::count(kFeatureReaders, number, &FeatureReader::number) > 0;
}

void read_feature(uint64_t number, std::string_view bytes, Description& description) {
  const auto* reader = std::ranges::find(kFeatureReaders, number, &FeatureReader::number);
  // perf leaves a feature empty when the machine has nothing to put there.
  if (reader == kFeatureReaders.end() || bytes.empty()) return;
  Cursor in(bytes, description.order, reader->what);
  try {
    reader->read(in, description);
  } catch (const Malformed& error) {
    // Without its groups a recording would be judged wrongly. Any other feature may be absent.
    if (number == feature::kGroupDesc) throw;
    const std::string warning = fmt::format("{}, so it is passed over", error.what());
    if (!contains(description.warnings, warning)) description.warnings.push_back(warning);
  }
}

}  // namespace pmucheck::perfdata
