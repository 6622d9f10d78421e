#pragma once

#include "abi/records/event.h"
#include "base/json_value.h"

namespace pmucheck {

void to_json(Json& out, const Attr& value);
void from_json(const Json& in, Attr& value);

/// The name, PMU and attr of each event, for a result.
std::vector<JsonValue> events_json(const std::vector<Event>& events);
/// Of an element of that list. False if it does not say.
bool is_hardware_event(const JsonValue& event);

}  // namespace pmucheck
