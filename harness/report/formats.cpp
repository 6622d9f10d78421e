#include "report/formats.h"

namespace pmucheck {

const std::vector<Format>& all_formats() {
  static const std::vector<Format> formats = {
      {"json", "the report as JSON",
       [](const Report& report) { return json_text(report_json(report)); }},
  };
  return formats;
}

}  // namespace pmucheck
