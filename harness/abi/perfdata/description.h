#pragma once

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
  uint64_t branch_depth = 0;  // of the LBR; 0 if the recording does not say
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

/// An event's name as perf prints it, taken apart: cpu_atom/cycles/u and cpu-cycles:u both have
/// the base "cycles" and the modifiers "u".
struct EventName {
  std::string pmu;
  std::string base;  // in lower case, with perf's aliases resolved
  std::string modifiers;
};
EventName split_event_name(std::string_view name);

/// perf's name for a generic hardware or software event; empty for any other.
std::string generic_name(const Attr& attr);
/// A name for an event that its recording does not name.
std::string name_from_attr(const Attr& attr);

/// The options of a `perf record` command line by their long names, each with its last value.
/// The values of -e are joined with commas.
using RecordOptions = std::map<std::string, std::string>;

/// Nothing unless `words` run `perf record`, be it through another program or as in `perf mem
/// record`. The words of its workload are left out.
std::optional<RecordOptions> record_options(const Strings& words);

}  // namespace pmucheck::perfdata
