
#include "cli/outputs.h"
#include "output/formats.h"
#include "output/sections.h"

namespace pmucheck {
namespace {

int compare_files(const Strings& files, const Outputs& outputs) {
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
  outputs.write("json", comparison_json, comparison);
  outputs.write("html", comparison_html, comparison);
  outputs.write("markdown", comparison_markdown, comparison);
  if (comparison.got_worse()) return exit_status(Exit::kFailed);
  return exit_status(comparison.ends_unjudged() ? Exit::kNothingJudged : Exit::kHeld);
}

}  // namespace

Command compare_command() {
  const auto files = std::make_shared<Strings>();
  const auto outputs = std::make_shared<Outputs>();
  const Option reports = {"reports", "FILE", "Two or more reports, the oldest first", files.get()};
  return {"compare", "Show what changed between reports",
          concatenated({reports}, outputs->options_of({"json", "html", "markdown"})),
          [=](const Strings&) { return compare_files(*files, *outputs); }};
}

}  // namespace pmucheck
