#include <unistd.h>

#include <csignal>

#include "base/error.h"
#include "scenario/workloads/workload.h"

namespace pmucheck {
namespace {

[[noreturn]] void become_command(const Workload& workload, WorkLog& /*work_log*/) {
  Strings words = workload.command_line();
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
  static_cast<void>(std::signal(SIGXFSZ, SIG_DFL));
  execvp(words.at(0) == "pmucheck" ? "/proc/self/exe" : arguments[0], arguments.data());
  throw_errno("run " + words[0]);
}

}  // namespace

WorkloadType command_workload() {
  return {.name = "command",
          .about = "any program, given after --; it takes the place of the workload's process",
          .run = become_command,
          .starts_tasks = true};
}

}  // namespace pmucheck
