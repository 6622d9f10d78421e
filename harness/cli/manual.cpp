// The man page, made from the commands' own descriptions so that it cannot go stale.

#include "base/embedded.h"
#include "base/error.h"
#include "base/file.h"
#include "cli/command.h"

namespace pmucheck {
namespace {

std::string roff(const std::string& text) {
  std::string escaped = replace_all(replace_all(text, "\\", "\\e"), "-", "\\-");
  escaped = replace_all(replace_all(escaped, "'", "\\(aq"), "\n", "\n.br\n\\&");
  return "\\&" + escaped;
}

std::string option_term(const Option& option) {
  const std::string value = fmt::format("\\fI{}\\fR", roff(option.value_name));
  if (!option.name.starts_with('-')) {
    return value + (std::holds_alternative<Strings*>(option.target) ? "..." : "");
  }
  return fmt::format("\\fB{}\\fR{}", roff(option.name),
                     option.value_name.empty() ? "" : " " + value);
}

std::string command_roff(const Command& command) {
  std::string arguments;
  std::string list;
  for (const Option& option : command.options) {
    const std::string term = option_term(option);
    if (!option.name.starts_with('-'))
      arguments += option.required ? " " + term : " [" + term + "]";
    list += fmt::format(".TP\n{}\n{}\n", term, roff(option.about));
  }
  if (command.takes_a_command) arguments += " \\-\\- \\fICOMMAND\\fR...";
  return fmt::format(".SS \"pmucheck {}{}\"\n{}.\n{}", roff(command.name), arguments,
                     roff(command.about), list);
}

std::string manual_roff() {
  std::string commands;
  for (const Command& command : all_commands()) commands += command_roff(command);
  return fmt::format(R"(.TH PMUCHECK 1 "" "pmucheck {}" "User Commands"
.SH NAME
pmucheck \- test whether the kernel's PMU samples can be trusted
.SH SYNOPSIS
.B pmucheck
.I COMMAND
.RI [ FLAG ...]
.RI [ ARGUMENT ...]
.SH DESCRIPTION
.B pmucheck
samples workloads through
.BR perf_event_open (2),
or reads perf.data files, and holds the samples against independent references.
Each result is
.BR pass ,
.BR fail ,
.B xfail
(broken in the way that a known issue describes),
.B skip
(cannot be judged here) or
.B error
(the harness could not do its job).
.PP
Every command takes
.BR \-\-help ,
and
.B pmucheck \-\-version
prints the release.
.SH COMMANDS
{}.SH EXIT STATUS
.TP
.B 0
Nothing failed.
.TP
.B 1
A case failed; for
.BR compare ,
a case regressed or stopped being judged; for
.BR history ,
a regression still stands.
.TP
.B 2
Bad usage, bad input or an error.
.TP
.B 4
Nothing could be judged; for
.BR compare ,
in the last report.
.PP
With
.BR "\-\-exit\-codes bisect" :
0 good, 1 bad, 125 cannot tell, 128 bad usage.
.SH ENVIRONMENT
.TP
.B NO_COLOR
If it is not empty, the table has no colour.
.TP
.B PMUCHECK_KCIDB_BUILD_ID
The build that
.B \-\-kcidb
attaches its tests to, as ORIGIN:TEXT.
.SH SEE ALSO
.BR perf (1),
.BR perf_event_open (2),
and the manual in share/doc/pmucheck under the installation's prefix.
)",
                     version(), commands);
}

}  // namespace

Command manual_command() {
  return {"manual", "Print the man page, for 'man -l -'", {}, [](const Strings&) {
            write_whole_file("-", manual_roff());
            return 0;
          }};
}

}  // namespace pmucheck
