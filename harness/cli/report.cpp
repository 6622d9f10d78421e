
#include "cli/outputs.h"

namespace pmucheck {

Command report_command() {
  const auto path = std::make_shared<std::string>();
  const auto outputs = std::make_shared<Outputs>();
  const Option file = {"report", "FILE", "A report that --json wrote", path.get(), true};
  return {"report", "Show a saved report, or convert it to other formats",
          concatenated({file}, outputs->options()), [=](const Strings&) {
            const Report report = read_report(*path);
            outputs->show(report);
            outputs->write(report);
            return 0;
          }};
}

}  // namespace pmucheck
