#include "cli/report_inputs.h"

#include "base/error.h"
#include "base/file.h"

namespace pmucheck {

void require_inputs_kept(const Strings& reports, const std::vector<Option>& options) {
  for (const Option& option : options) {
    if (!option.name.starts_with('-')) continue;
    const std::string& output = *std::get<std::string*>(option.target);
    for (const std::string& report : reports) {
      std::error_code missing;
      if (is_replaceable(output) && std::filesystem::equivalent(output, report, missing)) {
        throw InputError(fmt::format("{} would overwrite the input {}; give it another file",
                                     option.name, report));
      }
    }
  }
}

}  // namespace pmucheck
