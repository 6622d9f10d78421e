#include "output/formats.h"

#include "base/json.h"
#include "report/wording.h"

namespace pmucheck {

// Each is in the file of its name.
std::string junit_text(const Report& report);
std::string ktap_text(const Report& report);
std::string kcidb_text(const Report& report);
std::string tmt_text(const Report& report);
std::string lava_text(const Report& report);

namespace {

/// For a format with no word for an incomplete run, which must not look green in it.
template <std::string (*render)(const Report&)>
std::string ended(const Report& report) {
  return render(with_missing_end(report));
}

}  // namespace

const std::vector<Format>& all_formats() {
  static const std::vector<Format> formats = {
      {"json", "the report as JSON",
       [](const Report& report) { return json_text(report_json(report)); }},
      {"html", "one HTML page with plots, which works offline", ended<report_html>},
      {"markdown", "Markdown tables", ended<report_markdown>},
      {"junit", "JUnit XML", ended<junit_text>},
      {"ktap", "KTAP, the kernel's test format", ended<ktap_text>},
      {"kcidb", "a submission to KernelCI's database", ended<kcidb_text>},
      {"tmt", "results.json for tmt", ended<tmt_text>},
      {"lava", "result lines for LAVA", ended<lava_text>},
  };
  return formats;
}

}  // namespace pmucheck
