#include "cli/outputs.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "live/host/host.h"
#include "output/formats.h"

namespace pmucheck {

std::vector<Option> Outputs::options() {
  Strings formats;
  for (const Format& format : all_formats()) formats.push_back(format.name);
  return concatenated({{"--quiet", "", "Print the verdict alone", &quiet_}}, options_of(formats));
}

std::vector<Option> Outputs::options_of(const Strings& formats) {
  std::vector<Option> options;
  for (const Format& format : all_formats()) {
    if (!contains(formats, format.name)) continue;
    options.push_back({"--" + format.name, "FILE",
                       fmt::format("Write {} (- is standard output)", format.about),
                       &paths_[format.name]});
  }
  return options;
}

Option Outputs::journal_option() {
  return {"--journal", "FILE", "Append progress as lines of JSON (- is standard output)",
          &paths_["journal"]};
}

bool Outputs::takes_stdout() const {
  return std::ranges::any_of(paths_, [](const auto& each) { return is_stdout(each.second); });
}

void Outputs::print_even_if_quiet(const std::string& text) const {
  if (on_stderr_) {
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
  } else if (!takes_stdout()) {
    print_text(text);
  }
}

void Outputs::print(const std::string& text) const {
  if (!quiet_) print_even_if_quiet(text);
}

void Outputs::show(const Report& report) const {
  print(Table::body(report, colour()) + Table::details(report, true));
  print_even_if_quiet(verdict_text(report));
}

int Outputs::end_run(const Report& report, ExitCodes codes) const {
  print(Table::details(report, !is_terminal()));
  std::string verdict = verdict_text(report);
  if (colour()) {
    const bool held = exit_of(report, ExitCodes::kDefault) == Exit::kHeld;
    verdict.insert(verdict.size() - 1, "\x1b[0m");
    verdict.insert(verdict.rfind('\n', verdict.size() - 2) + 1, held ? "\x1b[32m" : "\x1b[1;31m");
  }
  print_even_if_quiet(verdict);
  write(report);
  if (const int signal = pending_interrupt()) {
    // A shell stops its script only if the command died of the signal.
    release_interrupts();
    static_cast<void>(raise(signal));
  }
  return exit_status(exit_of(report, codes), codes);
}

bool Outputs::is_terminal() const {
  const char* terminal = std::getenv("TERM");
  return (on_stderr_ || !takes_stdout()) &&
         isatty(on_stderr_ ? STDERR_FILENO : STDOUT_FILENO) == 1 &&
         (terminal == nullptr || std::string(terminal) != "dumb");
}

bool Outputs::colour() const {
  const char* no_colour = std::getenv("NO_COLOR");
  return is_terminal() && (no_colour == nullptr || *no_colour == '\0');
}

void Outputs::write(const Report& report) const {
  Strings failures;
  for (const Format& format : all_formats()) {
    const std::string& path = paths_.at(format.name);
    try {
      if (!path.empty()) write_whole_file(path, format.render(report));
    } catch (const HarnessError& error) {
      failures.emplace_back(error.what());
    }
  }
  if (!failures.empty()) throw HarnessError(join(failures, "; and "));
}

Path Outputs::checkpoint_file() const {
  const std::string& path = paths_.at("json");
  return !path.empty() && is_replaceable(path) ? path : "";
}

}  // namespace pmucheck
