// Any bytes, read as a recording and put through every check, give results or an InputError.

#include <cstdlib>

#include "abi/perfdata/memory_file.h"
#include "base/json.h"
#include "files/recording/recording.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmucheck;
  // The second has the other rule for groups.
  static std::array judges = {Judge{.profile = load_profile("generic", {})},
                              Judge{.profile = load_profile("s390x", {})}};
  const perfdata::MemoryFile file({reinterpret_cast<const char*>(data), size});
  const RecordingFacts facts{
      .counts = {{.reading = {.value = 1'000'000}}},
      .blocking_tasks = {"sched-messaging"},
      .gates = parse_gates({"lost", "substituted", "truncated-stacks", "broken-stacks=1%"})};
  Report report;
  report.recordings.emplace();
  try {
    perfdata::Reader reader(file.path());
    Judge& judge = judges.at(size % judges.size());
    judge.machine = reader.description().machine;
    UniqueNames ids;
    judge_recording(reader, facts, judge, ids, report);
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find("at offset") == std::string_view::npos) std::abort();
    return 0;
  }
  if (report.recordings->at(0).json()["partial"] == true && count_of(report, Status::kPass) > 0)
    std::abort();
  return 0;
}
