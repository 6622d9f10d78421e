

#include "cli/outputs.h"
#include "oracle/checks/registry.h"
#include "output/formats.h"
#include "output/sections.h"

namespace pmucheck {

Command history_command() {
  const auto files = std::make_shared<Strings>();
  const auto outputs = std::make_shared<Outputs>();
  const Option reports = {"reports", "FILE", "Reports of any machines, in any order", files.get(),
                          true};
  return {"history", "Show what stands and what went away, over many runs of many machines",
          concatenated({reports}, outputs->options_of({"json", "html"})), [=](const Strings&) {
            const History history = history_of(*files, all_gauges());
            outputs->print(sections_text(sections_of(history), headline_of(history)));
            outputs->write("json", history_json, history);
            outputs->write("html", history_html, history);
            if (history.count(Episode::Kind::kRegression) > 0) return exit_status(Exit::kFailed);
            return exit_status(history.judged_a_case ? Exit::kHeld : Exit::kNothingJudged);
          }};
}

}  // namespace pmucheck
