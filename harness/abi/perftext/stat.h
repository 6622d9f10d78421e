// What `perf stat` prints.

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

/// Reads the totals of `perf stat`: text in any locale, -x or -j. Throws InputError.
std::vector<StatCount> parse_perf_stat(std::string_view text, const std::string& file);
/// The value of --count: a number, or a file with one or with the output of `perf stat`.
std::vector<StatCount> read_counts(const std::string& argument);

/// All that `perf stat` prints in the C locale, where counts can be split.
struct StatTable {
  struct Row : StatCount {
    std::optional<uint64_t> time{};  // of its interval, in ns
    std::string part{};              // as in CPU0, S0-D0-C1 or comm-1234
    size_t time_column = 0;          // where -x has put the time that it ran
    std::optional<double> spread{};  // what -r gives after "+-", in percent
  };
  std::vector<Row> rows;
  std::optional<uint64_t> elapsed;
  std::optional<uint64_t> cpu_time;
};
/// It passes over the lines that are no counts. Throws InputError for a count that is no number.
StatTable parse_stat_table(std::string_view text);

}  // namespace pmucheck
