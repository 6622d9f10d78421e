#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "abi/records/bytes.h"
#include "abi/records/event.h"
#include "abi/records/machine.h"
#include "base/text.h"

namespace pmucheck::perfdata {

/// What a recording says beside its records.
struct Description {
  std::endian order = std::endian::native;
  std::vector<Event> events;
  Machine machine;
  Strings command;                  // of the writer
  std::optional<bool> system_wide;  // absent if the recording does not say
  uint32_t cpus_present = 0;
  bool by_simpleperf = false;
  Strings warnings;
};

/// Appends an event that leads itself. Throws Malformed past the limits on events and ids.
void add_event(Description& description, const Attr& attr, Cursor id_list);
/// Works out what an old, foreign or partial recording leaves unsaid: names, PMUs, groups, scope.
void fill_gaps(Description& description);

/// Whether read_feature() takes anything from this feature.
bool is_wanted_feature(uint64_t number);
/// Adds what a feature says to `description`, whose events are known. Throws Malformed.
void read_feature(uint64_t number, std::string_view bytes, Description& description);

}  // namespace pmucheck::perfdata
