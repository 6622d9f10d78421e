#pragma once

#include "live/host/host.h"
#include "scenario/scenario.h"

namespace pmucheck {

/// The machine's perf, and what it says of itself.
class PerfTool {
 public:
  /// With an empty name it is the perf on PATH, which need not exist. Throws InputError for one
  /// that is given and does not run.
  explicit PerfTool(const std::string& given);
  static const PerfTool& on_path();

  [[nodiscard]] const Path& path() const { return path_; }
  /// Empty if there is no perf that runs. The first call starts perf.
  [[nodiscard]] const std::string& version() const;
  /// Throws Unsupported if this perf, or this machine, lacks what it takes to run `scenario`.
  void require_fit_for(const Scenario& scenario, const Host& host) const;

 private:
  /// All that perf prints for these words.
  [[nodiscard]] const std::string& answer_to(const Strings& words) const;
  void require_options(const Strings& words) const;

  Path path_;
  mutable std::optional<std::string> version_;
  mutable std::string trouble_;  // why there is no version
  mutable std::map<Strings, std::string> answers_;
};

/// Does what a scenario says through perf, by `deadline`. If perf fails, the trace says how.
/// Throws Unavailable, HarnessError or Interrupted.
Trace execute_with_perf(const PerfTool& tool, const Scenario& scenario, const Host& host,
                        uint64_t deadline);

}  // namespace pmucheck
