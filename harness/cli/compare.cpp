#include <map>
#include <memory>

#include "cli/command.h"
#include "cli/outputs.h"
#include "output/comparison_json.h"
#include "output/html.h"
#include "output/markdown.h"
#include "output/sections_text.h"
#include "report/exit_status.h"

namespace pmucheck {
namespace {

/// The formats that a comparison has too, by their flags.
const std::map<std::string, std::string (*)(const Comparison&)>& comparison_formats() {
  static const std::map<std::string, std::string (*)(const Comparison&)> formats = {
      {"--json", comparison_json},
      {"--html", comparison_html},
      {"--markdown", comparison_markdown}};
  return formats;
}

int compare_files(const Strings& files, const Outputs& outputs, const std::vector<Option>& flags) {
  if (files.size() < 2) {
    throw InputError("give two or more reports, the oldest first: pmucheck compare A.json B.json");
  }
  // Every report stays in memory, and the page has a column for each.
  constexpr size_t kMostReports = 32;
  if (files.size() > kMostReports) {
    throw InputError(fmt::format(
        "{} reports are over the limit of {} for a comparison; 'pmucheck history' takes any number",
        grouped(files.size()), kMostReports));
  }
  std::vector<Side> sides;
  for (const std::string& file : files) sides.push_back({file, read_report(file)});
  const Comparison comparison = compare(std::move(sides));

  outputs.print(sections_text(sections_of(comparison), headline_of(comparison)));
  for (const Option& flag : flags) {
    const std::string& path = *std::get<std::string*>(flag.target);
    if (!path.empty()) write_whole_file(path, comparison_formats().at(flag.name)(comparison));
  }
  if (comparison.got_worse()) return exit_status(Exit::kFailed);
  return exit_status(comparison.ends_unjudged() ? Exit::kNothingJudged : Exit::kHeld);
}

}  // namespace

Command compare_command() {
  struct Arguments {
    Strings files;
    Outputs outputs;
  };
  const auto given = std::make_shared<Arguments>();
  std::vector<Option> flags = given->outputs.options();
  std::erase_if(flags,
                [](const Option& flag) { return !comparison_formats().contains(flag.name); });
  std::vector<Option> options = flags;
  options.insert(options.begin(),
                 {"reports", "FILE", "Two or more reports, the oldest first", &given->files});
  return {"compare", "Show what changed between reports", options, [given, flags](const Strings&) {
            return compare_files(given->files, given->outputs, flags);
          }};
}

}  // namespace pmucheck
