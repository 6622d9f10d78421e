// What `perf script` and `perf report` print, taken apart. No text is refused: what a parser does
// not know, it passes over, and a check then misses it.

#pragma once

#include <map>

#include "base/text.h"

namespace pmucheck {

struct ScriptFrame {
  uint64_t address = 0;
  std::string symbol;  // with its offset, if that was asked for
  std::string object;
};

/// One sample of `perf script`.
struct ScriptEntry {
  Strings before;  // the words before its time
  uint64_t time = 0;
  Strings after;
  std::vector<ScriptFrame> frames;
  std::string line;
};

struct ScriptListing {
  std::vector<ScriptEntry> entries;
  uint64_t time_unit = 1;  // ns in the last digit of a time
  /// The lines of --show-*-events, as in "FORK(2:2):(1:1)", "SWITCH OUT preempt" and "LOST 7".
  /// Other records have their type alone.
  std::map<std::string, uint64_t> records;
};
ScriptListing parse_script(std::string_view text);

/// One event's table, or one group's, of `perf report --stdio -t '|'`.
struct ReportTable {
  struct Row {
    Strings cells;                      // one for each column
    std::map<Strings, uint64_t> paths;  // the counts of -g folded
  };
  Strings events;
  uint64_t event_count = 0;
  Strings columns;
  std::vector<Row> rows;
};

struct ReportListing {
  std::optional<uint64_t> lost;
  std::vector<ReportTable> tables;
  std::map<std::string, std::string> header;  // of --header and --header-only
  /// Of --stats: the name of an event, or an empty one for all, and its records by their type.
  std::vector<std::pair<std::string, std::map<std::string, uint64_t>>> stats;
};
ReportListing parse_report(std::string_view text);

/// The long options in the text of `perf record -h`, and whether each is built in.
std::map<std::string, bool> parse_perf_help(std::string_view text);
/// The features in the text of `perf version --build-options`, and whether each is on.
std::map<std::string, bool> parse_build_options(std::string_view text);

}  // namespace pmucheck
