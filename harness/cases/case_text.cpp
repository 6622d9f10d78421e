#include <yaml-cpp/emitter.h>
#include <yaml-cpp/stlemitter.h>

#include "abi/records/fields.h"
#include "cases/case.h"

namespace pmucheck {
namespace {

void emit_workload(YAML::Emitter& out, const Workload& workload) {
  out << YAML::Flow << YAML::BeginMap << "name" << workload.name;
  for (const auto& [parameter, value] : workload.values) out << parameter << value;
  for (const Workload& inner : workload.inner)
    emit_workload(out << (workload.name == "command" ? "command" : "each"), inner);
  if (!workload.command.empty()) {
    out << "command" << YAML::BeginSeq;
    for (const std::string& word : workload.command) out << YAML::DoubleQuoted << word;
    out << YAML::EndSeq;
  }
  out << YAML::EndMap;
}

void emit_action(YAML::Emitter& out, Operation operation) {
  const std::vector<Argument> arguments = arguments_of(operation);
  if (arguments.empty()) {
    out << name_of(operation);
    return;
  }
  out << YAML::Flow << YAML::BeginMap << "name" << name_of(operation);
  for (const Argument& argument : arguments) {
    const auto* words = std::get_if<std::string*>(&argument.value);
    if (!argument.required && words != nullptr && (*words)->empty()) continue;
    out << argument.key;
    std::visit(Overloads{[&](const std::string* text) { out << YAML::DoubleQuoted << *text; },
                         [&](const uint64_t* number) { out << *number; },
                         [&](const Settings* settings) { out << *settings; }},
               argument.value);
  }
  out << YAML::EndMap;
}

void emit_operations(YAML::Emitter& out, const std::vector<Operation>& operations) {
  out << YAML::BeginSeq;
  for (const Operation& operation : operations) {
    if (const Workload* workload = workload_of(operation)) {
      emit_workload(out, *workload);
    } else {
      emit_action(out, operation);
    }
  }
  out << YAML::EndSeq;
}

void emit_perf_use(YAML::Emitter& out, const PerfUse& use) {
  out << YAML::BeginMap << "target" << PerfUse::kTargetNames.at(static_cast<size_t>(use.target))
      << "until" << PerfUse::kUntilNames.at(static_cast<size_t>(use.until));
  if (use.pipe) out << "pipe" << true;
  if (use.defaults) out << "defaults" << true;
  if (use.repeats) out << "repeat" << true;
  if (use.by_term) out << "term" << true;
  if (use.delay > 0) out << "delay" << use.delay;
  if (!use.call_graph.empty()) out << "call_graph" << use.call_graph;
  if (!use.options.empty()) out << "options" << use.options;
  if (!use.read.empty()) out << "read" << use.read;
  out << YAML::EndMap;
}

}  // namespace

std::string case_text(const std::string& id, const Case& each, const Draft& run) {
  YAML::Emitter out;
  const auto put = [&](const char* key, const auto& value, const auto& usual) {
    if (value != usual) out << key << value;
  };
  const auto put_bits = [&](const char* key, const auto& table, uint64_t bits) {
    if (bits != 0) out << key << YAML::Flow << names_in(table, bits);
  };
  const Draft usual;
  out << YAML::BeginSeq << YAML::BeginMap << "id" << id << "check" << each.check->name;
  out << "events" << YAML::DoubleQuoted << events_text(run.events);
  put("period", run.period, usual.period);
  put("frequency", run.frequency, usual.frequency);
  put_bits("attr", kAttrBits, run.flags);
  put_bits("sample", kSampleFields, run.sample_fields);
  put_bits("branch_filter", kBranchFilters, run.branch_filter);
  if (run.read_format)
    out << "read_format" << YAML::Flow << names_in(kReadFormats, *run.read_format);
  if (!run.raw_attr.empty()) out << "raw_attr" << YAML::Flow << run.raw_attr;
  put("overwrite", run.overwrites, usual.overwrites);
  if (run.signal != usual.signal)
    out << "signal" << kSignalNames.at(static_cast<size_t>(run.signal));
  put("rivals", run.rivals, usual.rivals);
  put("pinned_rivals", run.pinned_rivals, usual.pinned_rivals);
  if (run.scope != usual.scope) out << "scope" << kScopeNames.at(static_cast<size_t>(run.scope));
  if (run.ring_pages) out << "ring_pages" << *run.ring_pages;
  put("self_monitoring", run.self_monitoring, usual.self_monitoring);
  put("drain", run.drains, usual.drains);
  put("wakeup_events", run.wakeup_events, usual.wakeup_events);
  put("watermark", run.watermark, usual.watermark);
  put("on_each_cpu", run.on_each_cpu, usual.on_each_cpu);
  put("timeout", run.timeout, usual.timeout);
  if (run.expects_throttling || run.may_hang || each.needs != Needs{}) {
    out << "needs" << YAML::Flow << YAML::BeginMap;
    put("throttling", run.expects_throttling, false);
    put("max_sample_rate", each.needs.max_sample_rate, 0U);
    put("cpu_time_max_percent", each.needs.cpu_time_max_percent, 0U);
    put("cpus", each.needs.cpus, 0U);
    put("whole_blocks", each.needs.whole_blocks, false);
    put("user_access", each.needs.user_access, false);
    put("intrusive", each.needs.intrusive, false);
    put("disposable", run.may_hang, false);
    out << YAML::EndMap;
  }
  if (run.perf) emit_perf_use(out << "perf", *run.perf);
  emit_operations(out << "steps", run.operations);
  out << YAML::EndMap << YAML::EndSeq << YAML::Newline;
  return out.c_str();
}

std::string steps_text(const std::vector<Operation>& operations) {
  YAML::Emitter out;
  emit_operations(out << YAML::Flow, operations);
  return out.c_str();
}

}  // namespace pmucheck
