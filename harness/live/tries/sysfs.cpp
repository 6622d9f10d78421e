// Programs that hold what a PMU says in sysfs against what it does.

#include <fcntl.h>

#include "abi/events/event_syntax.h"
#include "live/tries/own_event.h"
#include "oracle/numbers.h"

namespace pmucheck {
namespace {

Attr listed_event(const Attempt& attempt, const std::string& name) {
  return encode_event(parse_events(fmt::format("{}/{}/u", attempt.pmu, name))[0], attempt.host)
      .attr;
}

bool lists_event(const Attempt& attempt, const std::string& name) {
  return contains(list_folder(attempt.host.pmu_folder(attempt.pmu) / "events"), name);
}

/// For each generic hardware event, the name under which its PMU lists it in sysfs, or none.
Strings listed_generic_events(const Attempt& attempt) {
  // x86's names, and then Arm's.
  const std::vector<Strings> names = {{"cpu-cycles", "cpu_cycles"},
                                      {"instructions", "inst_retired"},
                                      {"cache-references", "l1d_cache"},
                                      {"cache-misses", "l1d_cache_refill"},
                                      {"branch-instructions", "br_retired", "pc_write_retired"},
                                      {"branch-misses", "br_mis_pred", "br_mis_pred_retired"},
                                      {"bus-cycles", "bus_cycles"},
                                      {"stalled-cycles-frontend", "stall_frontend"},
                                      {"stalled-cycles-backend", "stall_backend"}};
  const Strings files = list_folder(attempt.host.pmu_folder(attempt.pmu) / "events");
  Strings listed;
  for (const Strings& each : names) {
    const auto found = std::ranges::find_first_of(each, files);
    listed.push_back(found == each.end() ? "" : *found);
  }
  return listed;
}

Ending open_listed(const Attempt& attempt) {
  const Strings listed = listed_generic_events(attempt);
  for (size_t config = 0; config < listed.size(); ++config) {
    const std::string& name = listed[config];
    if (name.empty()) continue;
    // Arm's driver has taken these two for its generic events only in some releases.
    const bool is_generic = !contains({"br_mis_pred_retired", "br_retired"}, name);
    for (const Attr& attr : {listed_event(attempt, name), attempt.plain(is_generic ? config : 0)}) {
      if (!try_open(attr, attempt.target))
        return Ending::wrong(fmt::format(
            "sysfs lists {}/{}/, and the kernel refuses it as type {}, config {:#x}: {}",
            attempt.pmu, name, attr.type, attr.config, errno_text(errno)));
    }
  }
  return {};
}

/// Ends as the first of them does that is not refused with ENOENT.
Ending open_unlisted(const Attempt& attempt) {
  const Strings listed = listed_generic_events(attempt);
  if (attempt.attr.type != abi::type::kHardware || listed[0].empty()) return Ending::untried();
  for (size_t config = 0; config < listed.size(); ++config) {
    Attr attr = attempt.attr;
    attr.config = (attr.config >> 32 << 32) | config;
    if (!listed[config].empty()) continue;
    if (try_open(attr, attempt.target))
      return Ending::wrong(
          fmt::format("the generic hardware event {} opens, though {} does not list it in sysfs",
                      config, attempt.pmu));
    if (errno != ENOENT) return Ending::of(false);
  }
  return {ENOENT};
}

Ending compare_pmu_file(const Attempt& attempt) {
  const auto held = read_pmu_file(attempt.host.pmu_folder(attempt.pmu) / attempt.call.file);
  if (!held) return {ENOENT};
  return attempt.call.text.empty() || glob_matches(attempt.call.text, *held)
             ? Ending{}
             : Ending::wrong(fmt::format("the file holds '{}'", *held));
}

/// The file is to hold the text if it takes it, and else what it held. That is then put back.
Ending change_pmu_file(const Attempt& attempt) {
  const Path path = attempt.host.pmu_folder(attempt.pmu) / attempt.call.file;
  const auto before = read_pmu_file(path);
  const Fd file(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW));
  if (!before || !file) return Ending::untried();
  const auto put = [&](const std::string& text) {
    return Ending::of(pwrite(file.get(), text.data(), text.size(), 0) > 0);
  };
  const Ending ending = put(attempt.call.text);
  const std::string after = read_pmu_file(path).value_or("");
  put(*before);
  return after == (ending.error == 0 ? attempt.call.text : *before)
             ? ending
             : Ending::wrong(
                   fmt::format("the file held '{}', and then holds '{}'", *before, after));
}

Ending find_pmu_files(const Attempt& attempt) {
  for (const Pmu& pmu : attempt.host.machine().pmus) {
    if (!read_kernel_file(attempt.host.pmu_folder(pmu.name) / "type"))
      return Ending::wrong(fmt::format("the PMU {} has no file 'type' in sysfs", pmu.name));
  }
  for (const Pmu& pmu : attempt.host.machine().core_pmus()) {
    for (const char* folder : {"caps", "events", "format"}) {
      const Path path = attempt.host.pmu_folder(pmu.name) / folder;
      for (const std::string& name : list_folder(path)) {
        if (!read_kernel_file(path / name))
          return Ending::wrong(fmt::format("{}/{}/{} cannot be read", pmu.name, folder, name));
      }
    }
  }
  return attempt.host.machine().pmus.empty() ? Ending::untried() : Ending{};
}

/// Intel's top-down metrics are shares of the slots of their leader.
Ending open_metrics(const Attempt& attempt) {
  if (!lists_event(attempt, "slots") || !lists_event(attempt, "topdown-retiring"))
    return Ending::untried();
  std::ignore = attempt.settle_on_a_cpu();
  const OwnEvent slots(listed_event(attempt, "slots"));
  const OwnEvent metric(listed_event(attempt, "topdown-retiring"), {}, slots.fd());
  if (!slots || !metric) return Ending::of(false);
  work_here({"loop", {{"count", 4'000'000}}});
  slots.disable();
  if (slots.reading().running == 0) return Ending::untried();
  return Ending::found(whole(100 * share(metric.reading().value, slots.reading().value)),
                       "topdown-retiring, which sysfs lists, in percent of the slots");
}

Ending open_most_precise(const Attempt& attempt) {
  const auto most = kernel_number(attempt.host.pmu_folder(attempt.pmu) / "caps/max_precise");
  if (!most) return Ending::untried();
  for (uint64_t level = 0; level <= 3; ++level) {
    Attr attr = attempt.attr;
    apply_settings(attr, {{"precise_ip", level}});
    if (static_cast<bool>(try_open(attr, attempt.target)) != (level <= *most))
      return Ending::wrong(fmt::format("caps/max_precise is {}, and a precise_ip of {} {}", *most,
                                       level, level <= *most ? "is refused" : "opens"));
  }
  return {};
}

/// Arm has the threshold in bits 5 to 16 of config1.
Ending open_over_threshold(const Attempt& attempt) {
  const auto most = kernel_number(attempt.host.pmu_folder(attempt.pmu) / "caps/threshold_max");
  if (!most || *most >= 0xfff) return Ending::untried();
  Attr attr = attempt.attr;
  attr.config1 |= (*most + 1) << 5;
  return Ending::of(static_cast<bool>(try_open(attr, attempt.target)));
}

/// Only a write to PMSWINC raises it, which the kernel lets no task make.
Ending find_sw_incr(const Attempt& attempt) {
  return lists_event(attempt, "sw_incr") ? Ending::wrong("sysfs lists sw_incr, which never counts")
                                         : Ending{};
}

}  // namespace

TriedPrograms programs_on_sysfs() {
  return {{"open-listed", open_listed},
          {"open-unlisted", open_unlisted},
          {"pmu-files", find_pmu_files},
          {"read-file", compare_pmu_file},
          {"write-file", change_pmu_file},
          {"open-metrics", open_metrics},
          {"open-most-precise", open_most_precise},
          {"open-over-threshold", open_over_threshold},
          {"find-sw-incr", find_sw_incr}};
}

}  // namespace pmucheck
