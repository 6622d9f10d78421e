#include "abi/records/fields.h"
#include "base/json.h"
#include "report/report.h"

namespace pmucheck {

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
