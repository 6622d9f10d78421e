#include "cli/outputs.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "base/json.h"
#include "output/formats.h"
#include "output/table.h"
#include "output/verdict.h"
#include "report/exit_status.h"

namespace pmucheck {
namespace {

bool holds_a_report(const Path& path) {
  try {
    return is_replaceable(path) && !read_report(path).results.empty();
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::vector<Option> Outputs::options() {
  std::vector<Option> options = {{"--quiet", "", "Print the verdict alone", &quiet_}};
  for (const Format& format : all_formats()) {
    options.push_back({"--" + format.name, "FILE",
                       fmt::format("Write {} (- is standard output)", format.about),
                       &paths_[format.name]});
  }
  return options;
}

size_t Outputs::users_of_stdout() const {
  const auto formats = std::ranges::count_if(
      paths_, [](const auto& each) { return each.second == "-" || each.second == "/dev/stdout"; });
  return static_cast<size_t>(formats) + (silenced_ ? 1 : 0);
}

void Outputs::validate(const Strings& inputs) const {
  if (users_of_stdout() > 1) {
    throw InputError("standard output can hold one format only; give the others a file");
  }
  std::set<Path> files;
  for (const auto& [format, path] : paths_) {
    if (path.empty()) continue;
    require_writable(path);
    if (contains({".yaml", ".yml"}, Path(path).extension().string()) &&
        access(path.c_str(), F_OK) == 0 && format != "tmt") {
      throw InputError(fmt::format("--{} would overwrite {}, which is YAML; give it another file",
                                   format, path));
    }
    for (const std::string& input : inputs) {
      std::error_code missing;
      if (is_replaceable(path) &&
          (std::filesystem::equivalent(path, input, missing) ||
           Path(path).lexically_normal() == Path(input).lexically_normal())) {
        throw InputError(
            fmt::format("--{} would overwrite the input {}; give it another file", format, input));
      }
    }
    if (is_replaceable(path) &&
        !files.insert(std::filesystem::absolute(path).lexically_normal()).second) {
      throw InputError(
          fmt::format("two formats would be written to {}; give each its own file", path));
    }
  }
}

void Outputs::require_reports_kept() const {
  for (const auto& [format, path] : paths_) {
    if (!holds_a_report(path)) continue;
    throw InputError(
        fmt::format("{} is a report, and would be overwritten; give --{} a file of its own, or -",
                    path, format));
  }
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

void Outputs::show_end(const Report& report) const {
  print(Table::details(report, !is_terminal()));
  std::string verdict = verdict_text(report);
  if (colour()) {
    const bool held = exit_of(report, ExitCodes::kDefault) == Exit::kHeld;
    verdict.insert(verdict.size() - 1, "\x1b[0m");
    verdict.insert(verdict.rfind('\n', verdict.size() - 2) + 1, held ? "\x1b[32m" : "\x1b[1;31m");
  }
  print_even_if_quiet(verdict);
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
    const auto path = paths_.find(format.name);
    if (path == paths_.end() || path->second.empty()) continue;
    try {
      write_whole_file(path->second, format.render(report));
    } catch (const HarnessError& error) {
      failures.emplace_back(error.what());
    }
  }
  if (!failures.empty()) throw HarnessError(join(failures, "; and "));
}

Path Outputs::checkpoint_file() const {
  const auto path = paths_.find("json");
  return path != paths_.end() && !path->second.empty() && is_replaceable(path->second)
             ? path->second
             : "";
}

}  // namespace pmucheck
