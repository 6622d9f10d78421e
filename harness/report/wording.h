#pragma once

#include "report/report.h"

// What the formats say alike.
namespace pmucheck {

/// Labels with their values, in the order to show them.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// One line of valid UTF-8 that XML can hold, whatever bytes `text` has.
std::string clean_line(const std::string& text);
/// A metric or a limit's value, for people.
std::string value_text(const Json& value);
/// "3 pass, 1 fail", without the statuses that no result has.
std::string counts_text(const Report& report);

/// Whether the report judges perf.data files, and not cases or their evidence.
bool is_of_recordings(const Report& report);
/// A sentence if the report is of cases and none judged a hardware event; else empty.
std::string hardware_text(const Report& report);
/// The report's label, or else what tells its machine from others, whatever the kernel.
std::string machine_name(const Report& report);

/// What is known of the machine and the harness, apart from the kernel's release.
Facts setting_of(const Report& report);
/// Whose fault a violation in a run through perf is, and why; empty for any other result.
std::string layer_text(const Result& result);
/// What is known of a result beside its reason, metrics and limits.
Facts follow_up_of(const Result& result);
/// The reason, the follow-up and the limits, as clean lines.
Strings explanation_of(const Result& result);

/// The error that stands for the rest of a run that was cut short.
Result missing_end_of(const Report& report);
/// The report with that error added if it is incomplete, since most consumers only count results.
Report with_missing_end(Report report);

/// The alert, if there is one, and then the warnings.
Strings warnings_of(const Report& report);

}  // namespace pmucheck
