#pragma once

#include "abi/records/event.h"
#include "base/text.h"

namespace pmucheck {

/// One event's count, as `perf stat` gives it.
struct StatCount {
  std::string event;  // empty for a bare number
  std::string place;  // file and line
  Reading reading;    // a clock's value is in ns; the times give only the share that it ran
  bool counted = true;
  bool system_wide = false;
  std::optional<uint64_t> cpu_time{};  // user and system time, in ns
};

/// Reads the output of `perf stat`: text in any locale, -x or -j. Throws InputError.
std::vector<StatCount> parse_perf_stat(std::string_view text, const std::string& file);
/// The value of --count: a number, or a file with one or with the output of `perf stat`.
std::vector<StatCount> read_counts(const std::string& argument);

/// The count of each event of the recording `file` that samples at a fixed period, by its index.
/// Throws InputError if there are such events and none has a count.
std::map<size_t, StatCount> match_counts(const std::vector<StatCount>& counts,
                                         const std::vector<Event>& events, const std::string& file,
                                         Strings& warnings);

}  // namespace pmucheck
