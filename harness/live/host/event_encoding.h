#pragma once

#include <vector>

#include "abi/events/event_syntax.h"
#include "abi/records/event.h"
#include "live/host/host.h"

namespace pmucheck {

/// Looks an event up in libpfm4, sysfs or tracefs, and applies its modifiers. Throws InputError for
/// what is wrong on any machine, and Unavailable for what this one lacks.
Event encode_event(const EventText& text, const Host& host);

/// Whether any of a hybrid machine's core PMUs could count the event.
bool is_generic_hardware(const Event& event);
void bind_to_pmu(Event& event, const Pmu& pmu, const Host& host);

}  // namespace pmucheck
