#include <memory>

#include "cli/command.h"
#include "cli/outputs.h"

namespace pmucheck {

Command report_command() {
  struct Arguments {
    std::string file;
    Outputs outputs;
  };
  const auto given = std::make_shared<Arguments>();
  std::vector<Option> options = given->outputs.options();
  options.insert(options.begin(),
                 {"report", "FILE", "A report that --json wrote", &given->file, true});
  return {"report", "Show a saved report, or convert it to other formats", options,
          [given](const Strings&) {
            const Report report = read_report(given->file);
            given->outputs.show(report);
            given->outputs.write(report);
            return 0;
          }};
}

}  // namespace pmucheck
