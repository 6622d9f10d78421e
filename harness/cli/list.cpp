
#include "base/json.h"
#include "cli/selection.h"

namespace pmucheck {
namespace {

int list_cases(const Selection& selection, const std::string& json_path) {
  std::vector<Planned> plan = selection.plan(Host(), true);
  size_t width = 0;
  for (const Planned& planned : plan) width = std::max(width, planned.of.id.size());
  std::string text;
  Json cases = Json::array();
  for (const Planned& planned : plan) {
    const Case& each = planned.of;
    cases.push_back({{"id", each.id},
                     {"plain_id", planned.plain_id},
                     {"check", each.check->name},
                     {"about", each.about},
                     {"long", each.is_long}});
    text += fmt::format("{:<{}}  {}{}\n", each.id, width, each.is_long ? "(long) " : "",
                        printable(each.about.empty() ? each.check->invariant : each.about));
  }
  if (!json_path.empty()) write_whole_file(json_path, json_text({{"cases", cases}}));
  if (json_path != "-") print_text(text);
  return 0;
}

}  // namespace

Command list_command() {
  const auto selection = std::make_shared<Selection>();
  const auto json_path = std::make_shared<std::string>();
  std::vector<Option> options = selection->options();
  options.push_back(
      {"--json", "FILE", "Write the list as JSON (- is standard output)", json_path.get()});
  return {"list", "List the cases", options,
          [=](const Strings&) { return list_cases(*selection, *json_path); }};
}

}  // namespace pmucheck
