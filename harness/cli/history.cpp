#include "report/history/history.h"

#include <map>
#include <memory>

#include "cli/outputs.h"
#include "oracle/checks/registry.h"
#include "output/history_json.h"
#include "output/history_sections.h"
#include "output/html.h"
#include "output/sections_text.h"
#include "report/exit_status.h"

namespace pmucheck {

Command history_command() {
  struct Arguments {
    Strings files;
    Outputs outputs;
  };
  static const std::map<std::string, std::string (*)(const History&)> formats = {
      {"--json", history_json}, {"--html", history_html}};
  const auto given = std::make_shared<Arguments>();
  std::vector<Option> flags = given->outputs.options();
  std::erase_if(flags, [](const Option& flag) { return !formats.contains(flag.name); });
  std::vector<Option> options = flags;
  options.insert(options.begin(),
                 {"reports", "FILE", "Reports of any machines, in any order", &given->files, true});
  return {"history", "Show what stands and what went away, over many runs of many machines",
          options, [given, flags](const Strings&) {
            const History history = history_of(given->files, all_gauges());
            given->outputs.print(sections_text(sections_of(history), headline_of(history)));
            for (const Option& flag : flags) {
              const std::string& path = *std::get<std::string*>(flag.target);
              if (!path.empty()) write_whole_file(path, formats.at(flag.name)(history));
            }
            if (history.count(Episode::Kind::kRegression) > 0) return exit_status(Exit::kFailed);
            return exit_status(history.judged_a_case ? Exit::kHeld : Exit::kNothingJudged);
          }};
}

}  // namespace pmucheck
