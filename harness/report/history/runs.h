#pragma once

#include <map>
#include <mutex>
#include <string>
#include <unordered_set>
#include <vector>

#include "report/gauge.h"
#include "report/report.h"

namespace pmucheck {

/// What `history` keeps of a result. Its texts are in the RunSet.
struct CaseOutcome {
  const std::string* id;
  const Gauge* gauge;         // of its check; null if that has none
  const std::string* shapes;  // sorted, with a space after each; empty unless violated
  const std::string* reason;  // empty for a pass
  Status status;
  bool judged;
  bool known;        // a known issue describes it
  float figure = 0;  // of its check's gauge
  float limit = 0;   // 0 if there is none

  [[nodiscard]] bool is_bad() const { return judged && is_violated(status); }
};

/// What `history` keeps of a report.
struct PastRun {
  std::string file;
  std::string machine;
  std::string arch;
  std::string kernel;
  std::string kernel_build;
  std::string started;
  std::string counts;
  bool complete = true;
  bool tested_hardware = false;
  bool of_recordings = false;  // whose results no command runs again
  std::vector<CaseOutcome> outcomes;
};

/// The runs of each machine, the oldest first.
class RunSet {
 public:
  /// Throws InputError that names each of `files` which is no report.
  RunSet(const Strings& files, Gauges gauges);

  [[nodiscard]] const std::map<std::string, std::vector<PastRun>>& by_machine() const {
    return by_machine_;
  }

 private:
  PastRun reduce(const std::string& file, const Report& report);
  /// One copy of each text, so that equal ones have one address.
  const std::string* kept(const std::string& text);

  Gauges gauges_;
  std::mutex texts_lock_;
  std::unordered_set<std::string> texts_;
  std::map<std::string, std::vector<PastRun>> by_machine_;
};

}  // namespace pmucheck
