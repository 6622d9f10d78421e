#pragma once

#include "abi/perfdata/reader.h"
#include "files/recording/gates.h"
#include "files/recording/perf_stat.h"
#include "verdict/judge/judge.h"

namespace pmucheck {

/// The parts of an id that name a recorded event. They are those of the live cases where there
/// are such, so that known issues and rules apply to both.
std::string event_id_parts(const Event& event, const Machine& machine);
/// The part of an id that names a file.
std::string file_id_part(const Path& path);

/// Numbers the names that it has given out before.
class UniqueNames {
 public:
  /// `name`, or else `name`.2, `name`.3 and so on.
  std::string take(const std::string& name);

 private:
  std::set<std::string> taken_;
  std::map<std::string, size_t> repeats_;
};

/// What a counter read that ran beside one of perf's events, over the same tasks and time.
struct SideCount {
  Attr attr;  // of perf's event
  Reading reading;
  uint64_t slack = 0;  // see Recorded::count_slack
};

/// What is known of a recording that it does not say itself.
struct RecordingFacts {
  std::string file;
  std::string id_part;  // ends the ids of its results, if there are several files
  std::vector<StatCount> counts;
  Strings blocking_tasks;
  std::vector<Gate> gates;
  // From `diagnose`.
  Strings command;
  std::vector<SideCount> side_counts;
  uint64_t tick = 0;
  uint64_t stolen_at_most = 0;
};

/// Runs every check that the recording can answer on each of its events, in one pass, and says of
/// the other checks what to record. Adds the results, figures and warnings to `report`.
void judge_recording(perfdata::Reader& reader, const RecordingFacts& facts, const Judge& judge,
                     UniqueNames& ids, Report& report);

}  // namespace pmucheck
