// The report, field for field as reports/schema.json describes it.

#pragma once

#include <array>

#include "abi/records/event.h"
#include "abi/records/machine.h"
#include "base/error.h"
#include "base/file.h"
#include "base/json_value.h"

namespace pmucheck {

struct ProfileNote {
  std::string name;
  std::string chosen;  // "machine", or "given" by --profile
  Strings chain;       // from the most general profile to this one
};

constexpr int kReportSchema = 1;

enum class Status : uint8_t { kPass, kFail, kXfail, kSkip, kError };
inline constexpr std::array<Status, 5> kStatuses = {Status::kPass, Status::kFail, Status::kXfail,
                                                    Status::kSkip, Status::kError};
std::string status_name(Status status);
inline bool is_violated(Status status) {
  return status == Status::kFail || status == Status::kXfail;
}
inline bool is_judged(Status status) { return status == Status::kPass || is_violated(status); }

struct TrialResult {
  std::string outcome;  // holds, violated or undecided
  std::string reason;
  std::string shape;
  JsonValue metrics = JsonValue::object();
};

/// A limit that a verdict rested on.
struct UsedLimit {
  JsonValue value;  // a number, a word, or null for no limit
  std::string basis;
  std::string why;
  std::string from;
};

/// A known issue that bears on a result.
struct IssueNote {
  std::string state;  // shows, no-longer-shows, should-be-fixed or expired
  std::string about;
  std::string source;
  std::string ticket;
  std::string from;
};

/// The `check` of a result that --fail-on asked for. It is no invariant of the kernel.
constexpr const char* kGateCheck = "shortfall";

struct Result {
  std::string id;
  std::string check;
  Status status = Status::kError;
  std::string reason;
  std::string shape;      // of the violation; empty if the invariant was not violated
  Strings shapes;         // all that were seen, in any trial; a saved report may not say
  std::string layer;      // of a violation in a run: "kernel" or "perf"
  std::string layer_why;  // for a run through perf: what told the layer
  bool through_perf = false;
  bool unjudged = false;  // a skip that --require or a baseline made a failure
  std::string remedy;
  std::string hurts;                        // who is affected by the violation
  JsonValue metrics = JsonValue::object();  // of the trial that decided
  std::map<std::string, UsedLimit> limits;
  bool provisional = false;  // one of the limits is provisional
  std::optional<IssueNote> known_issue;
  std::vector<TrialResult> trials;
  /// Metrics that are worth comparing between runs, each with the least change that matters.
  std::map<std::string, double> least_effects;
  JsonValue series;               // null, or {x, y, points: [[x, y], ...]} to plot
  std::vector<JsonValue> events;  // name, pmu and attr of each
  std::string rerun;
  std::string perf_record;
  std::string reproduce;    // the command that prints it as C, for a violation that has a program
  std::string fitted_case;  // the run as a case file, if fitting or a sweep made it unlike its case
  uint64_t least_period = 0;  // that the event's PMU publishes
  Strings kernel_log;         // what the kernel logged while the case ran
  std::optional<uint64_t> taint;
  double seconds = 0;

  /// Whether a known issue describes the violation.
  [[nodiscard]] bool is_known() const { return known_issue && known_issue->state == "shows"; }
};

struct Report {
  std::string version;
  Strings command;
  std::string label;    // the user's name for the machine
  std::string started;  // UTC, ISO 8601
  double seconds = 0;
  Machine machine;
  std::map<std::string, std::string> sysctls_after;
  ProfileNote profile;
  std::vector<Result> results;
  std::optional<std::vector<JsonValue>> recordings;  // from `check`, one object a file
  std::string alert;  // that a PMU is present and hardly tested, with the remedy
  Strings warnings;
  bool complete = true;  // false if the run was cut short
  std::string running;   // the case during which the run was cut short
};

/// A report with the harness's version, this command line and the time filled in.
Report new_report(const Strings& command);
size_t count_of(const Report& report, Status status);
/// The results that put a hardware event to the test.
size_t hardware_judged(const Report& report);
/// Warns of each sysctl that is not what it was when the run began.
void note_sysctls(const std::map<std::string, std::string>& after, Report& report);

void to_json(Json& out, const Machine& machine);
void from_json(const Json& in, Machine& machine);
void to_json(Json& out, const Result& result);
void from_json(const Json& in, Result& result);
Json report_json(const Report& report);
/// The JSON of a report without its `results`.
Json report_frame_json(const Report& report);
/// Throws InputError for a report that is damaged or of a newer schema.
/// Fields with the names in `left_out` stay empty, which saves the time to read them.
Report read_report(const Path& path, const Strings& left_out = {});

void to_json(Json& out, const Attr& value);
void from_json(const Json& in, Attr& value);

/// The name, PMU and attr of each event, for a result.
std::vector<JsonValue> events_json(const std::vector<Event>& events);
/// Whether an element of events_json() is a hardware event. False if the element does not say.
bool is_hardware_event(const JsonValue& event);

enum class ExitCodes : uint8_t { kDefault, kBisect };

/// How a command ended. kError is for when the harness could not do its job.
enum class Exit : uint8_t { kHeld, kFailed, kError, kBadUsage, kNothingJudged };

Exit exit_of(const Report& report, ExitCodes codes);
/// The value of the lab's --pmu for a Machine::modelled; empty if it has none.
std::string model_of(const std::string& hardware);
/// The number that harness/interface.json gives for `exit`.
int exit_status(Exit exit, ExitCodes codes = ExitCodes::kDefault);
/// What that file says a flag does with its path, such as "reads"; empty if the flag takes none.
std::string path_role(const std::string& flag);
/// Whether the operands of a command name files that it reads.
bool has_path_operands(const std::string& command);

}  // namespace pmucheck
