#include "report/report.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <set>

#include "abi/records/fields.h"
#include "base/embedded.h"
#include "base/json.h"

namespace pmucheck {
namespace {

/// The prefix stands for `through_perf` in a report that does not have that field.
bool has_perfs_prefix(const Result& result) { return result.id.starts_with("perf."); }

}  // namespace

std::string status_name(Status status) {
  constexpr std::array kNames = {"pass", "fail", "xfail", "skip", "error"};
  return kNames.at(static_cast<size_t>(status));
}

// NOLINTBEGIN(misc-use-internal-linkage): the library finds these by their arguments.
void to_json(Json& out, Status status) { out = status_name(status); }

void from_json(const Json& in, Status& status) {
  const auto* found = std::ranges::find(kStatuses, in.get<std::string>(), status_name);
  if (found == kStatuses.end()) throw InputError(in.dump() + " is not a status");
  status = *found;
}
// NOLINTEND(misc-use-internal-linkage)

PMUCHECK_JSON_FIELDS(Pmu, name, type, core, cpus, caps)
PMUCHECK_JSON_FIELDS(Machine, arch, kernel, kernel_build, perf, cpu_vendor, cpu_model, microcode,
                     hypervisor, modelled, pmu_features, cpus, page_size, tick, pmus, sysctls)
PMUCHECK_JSON_FIELDS(TrialResult, outcome, reason, shape, metrics)
PMUCHECK_JSON_FIELDS(UsedLimit, value, basis, why, from)
PMUCHECK_JSON_FIELDS(IssueNote, state, about, source, ticket, from)

#define PMUCHECK_RESULT_FIELDS                                                                 \
  id, check, status, reason, shape, remedy, metrics, limits, provisional, known_issue, trials, \
      least_effects, series, events, rerun, perf_record, kernel_log, taint, seconds

void to_json(Json& out, const Result& value) {
  PMUCHECK_JSON_EACH(PMUCHECK_JSON_WRITE, PMUCHECK_RESULT_FIELDS)
  if (!value.shapes.empty()) out["shapes"] = value.shapes;
  if (!value.layer.empty()) out["layer"] = value.layer;
  if (!value.layer_why.empty()) out["layer_why"] = value.layer_why;
  if (value.through_perf || has_perfs_prefix(value)) out["through_perf"] = value.through_perf;
  if (!value.hurts.empty()) out["hurts"] = value.hurts;
  if (!value.reproduce.empty()) out["reproduce"] = value.reproduce;
  if (!value.fitted_case.empty()) out["fitted_case"] = value.fitted_case;
  if (value.least_period > 0) out["least_period"] = value.least_period;
  if (value.status == Status::kFail && value.shape.empty()) out["unjudged"] = value.unjudged;
}

void from_json(const Json& in, Result& value) {
  PMUCHECK_JSON_EACH(PMUCHECK_JSON_READ, PMUCHECK_RESULT_FIELDS)
  read_field(in, "shapes", value.shapes);
  // The first release said no more than this of a sweep that was broken in two ways.
  if (value.shape == "mixed" && value.shapes.empty())
    value.shapes = {"unexplained-shortfall", "excess", "count-short"};
  read_field(in, "layer", value.layer);
  read_field(in, "layer_why", value.layer_why);
  value.through_perf = has_perfs_prefix(value);
  read_field(in, "through_perf", value.through_perf);
  read_field(in, "hurts", value.hurts);
  read_field(in, "reproduce", value.reproduce);
  read_field(in, "fitted_case", value.fitted_case);
  read_field(in, "least_period", value.least_period);
  // Reports from before the field existed say it in these words.
  value.unjudged = value.status == Status::kFail && value.shape.empty() &&
                   value.reason.find(", but not judged: ") != std::string::npos;
  read_field(in, "unjudged", value.unjudged);
}

PMUCHECK_JSON_FIELDS(ProfileNote, name, chosen, chain)

#define PMUCHECK_FRAME_FIELDS                                                                    \
  version, command, label, started, seconds, machine, sysctls_after, profile, recordings, alert, \
      warnings, complete, running

Report new_report(const Strings& command) {
  return {.version = version(),
          .command = command,
          .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))};
}

size_t count_of(const Report& report, Status status) {
  return static_cast<size_t>(std::ranges::count(report.results, status, &Result::status));
}

size_t hardware_judged(const Report& report) {
  return static_cast<size_t>(std::ranges::count_if(report.results, [](const Result& result) {
    return is_judged(result.status) && !result.unjudged &&
           std::ranges::any_of(result.events, is_hardware_event);
  }));
}

void note_sysctls(const std::map<std::string, std::string>& after, Report& report) {
  report.sysctls_after = after;
  for (const auto& [name, before] : report.machine.sysctls) {
    if (report.sysctls_after[name] == before) continue;
    report.warnings.push_back(
        fmt::format("{0} went from {1} to {2} during the run; to restore it: sysctl {0}={1}", name,
                    before, report.sysctls_after[name]));
  }
}

Json report_json(const Report& report) {
  Json out = report_frame_json(report);
  out["results"] = report.results;
  return out;
}

Json report_frame_json(const Report& report) {
  const Report& value = report;
  Json out;
  PMUCHECK_JSON_EACH(PMUCHECK_JSON_WRITE, PMUCHECK_FRAME_FIELDS)
  out["schema"] = kReportSchema;
  if (!report.recordings) out.erase("recordings");
  if (report.label.empty()) out.erase("label");
  out["hardware_judged"] = hardware_judged(report);
  if (report.alert.empty()) out.erase("alert");
  if (report.machine.perf.empty()) out["machine"].erase("perf");
  if (report.machine.modelled.empty()) out["machine"].erase("modelled");
  if (report.machine.pmu_features.empty()) out["machine"].erase("pmu_features");
  for (const Status status : kStatuses)
    out["summary"][status_name(status)] = count_of(report, status);
  return out;
}

namespace {

/// The formats put ids into paths and lines as they are.
bool is_result_id(const std::string& id) {
  return id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") == std::string::npos &&
         !contains(split(id, '.'), "");
}

Report report_of(const Json& in) {
  Report value;
  PMUCHECK_JSON_EACH(PMUCHECK_JSON_READ, PMUCHECK_FRAME_FIELDS, results)
  for (const char* key : {"machine", "results"}) {
    if (!in.contains(key)) throw InputError(fmt::format("it has no '{}'", key));
  }
  std::set<std::string> ids;
  for (const Json& result : in["results"]) {
    if (!result.contains("id") || !result.contains("status")) {
      throw InputError("a result has no 'id' or no 'status'");
    }
    if (!is_result_id(result["id"])) {
      throw InputError(fmt::format("the id {} is not dot-separated parts of a-z, 0-9, _ and -",
                                   result["id"].dump()));
    }
    if (!ids.insert(result["id"].get<std::string>()).second) {
      throw InputError(fmt::format("the id {} stands twice", result["id"].dump()));
    }
  }
  return value;
}

}  // namespace

Report read_report(const Path& path, const Strings& left_out) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    throw InputError(
        fmt::format("{} is a folder; give the report in it, or make one of evidence with 'pmucheck "
                    "check FOLDER --json FILE'",
                    path.string()));
  }
  if (is_recording(path)) {
    throw InputError(fmt::format(
        "{} is a recording; make a report of it with 'pmucheck check RECORDING --json FILE'",
        path.string()));
  }
  const Json in = read_json_file(path, left_out);
  if (!in.is_object() || !in.contains("schema") || !in["schema"].is_number() || in["schema"] < 1) {
    throw InputError(
        fmt::format("{}: not a report, for it has no 'schema' number; give a file that "
                    "'pmucheck run --json' wrote",
                    path.string()));
  }
  if (in["schema"] > kReportSchema) {
    throw InputError(
        fmt::format("{}: the report has schema {}, and this pmucheck reads up to {}; "
                    "use a newer pmucheck",
                    path.string(), in["schema"].dump(), kReportSchema));
  }
  return reading_json(path, "report", [&] { return report_of(in); });
}

PMUCHECK_JSON_FIELDS(Attr, type, config, sample_period, sample_type, read_format, flags, wakeup,
                     bp_type, config1, config2, branch_sample_type, sample_regs_user,
                     sample_stack_user, clockid, sample_regs_intr, aux_watermark, sample_max_stack,
                     aux_sample_size, aux_action, sig_data, config3, probe)

bool is_hardware_event(const JsonValue& event) {
  try {
    // The PMUs of kprobes and uprobes get their types as those of hardware do.
    const Json& attr = event.json().at("attr");
    return kind_of({.type = attr.at("type"), .config = attr.at("config")}) == Kind::kHardware &&
           !event.json().value("pmu", "").ends_with("probe");
  } catch (const std::exception&) {
    return false;
  }
}

std::vector<JsonValue> events_json(const std::vector<Event>& events) {
  std::vector<JsonValue> out;
  out.reserve(events.size());
  for (const Event& event : events)
    out.push_back({{"name", event.name},
                   {"pmu", event.pmu},
                   {"attr", JsonValue::of(event.attr)},
                   {"flags", names_in(kAttrBits, event.attr.flags)},
                   {"sample", names_in(kSampleFields, event.attr.sample_type)}});
  return out;
}

}  // namespace pmucheck
