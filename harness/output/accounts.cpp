#include "output/accounts.h"

#include "base/json.h"
#include "output/element.h"
#include "output/plot.h"

namespace pmucheck {
namespace {

/// A saved report can hold anything.
const Json& field(const Json& object, const char* key) {
  static const Json nothing;
  return object.is_object() && object.contains(key) ? object[key] : nothing;
}

double amount(const Json& value) {
  return value.is_number() ? std::clamp(value.get<double>(), 0.0, 0x1p63) : 0;
}

std::vector<const Json*> recordings_of(const Report& report) {
  std::vector<const Json*> all;
  if (!is_of_recordings(report)) return all;
  for (const JsonValue& recording : *report.recordings) all.push_back(&recording.json());
  return all;
}

std::string hertz(const Json& rate) {
  return value_text(amount(rate) < 100 ? std::round(amount(rate) * 10) / 10
                                       : std::round(amount(rate))) +
         " Hz";
}

std::string pace_text(const Json& account) {
  const Json& asked = field(account, "rate_asked");
  const Json& achieved = field(account, "rate_achieved");
  const std::string wish =
      asked.is_null() ? "period " + value_text(field(account, "period")) : hertz(asked) + " asked";
  const char* over = field(account, "rate_over") == "cpu-time" ? " of CPU time" : " of wall time";
  return wish + (achieved.is_null() ? "" : ", " + hertz(achieved) + over);
}

std::string time_text(const Json& nanoseconds) {
  if (nanoseconds.is_null()) return "unknown";
  return amount(nanoseconds) > 0 ? duration_text(amount(nanoseconds)) : "never";
}

std::string due_text(const Json& account) {
  return field(account, "due").is_null() ? "unknown" : value_text(field(account, "due"));
}

Strings shortfall_texts(const Json& account) {
  Strings texts;
  for (const Json& each : field(account, "shortfalls"))
    texts.push_back(value_text(field(each, "text")) + "; " + value_text(field(each, "remedy")));
  return texts;
}

std::string count_text(const Json& count, std::string_view noun) {
  return counted(static_cast<uint64_t>(amount(count)), noun);
}

std::string account_lines(const Json& account) {
  std::string text = printable(fmt::format(
      "  {}: {}, {} lost, {} due; throttled {}, multiplexed {}; {}",
      value_text(field(account, "event")), count_text(field(account, "samples"), "sample"),
      value_text(field(account, "lost")), due_text(account),
      time_text(field(account, "throttled_ns")), time_text(field(account, "multiplexed_ns")),
      pace_text(account)));
  for (const std::string& shortfall : shortfall_texts(account))
    text += "\n    " + printable(shortfall);
  return text + "\n";
}

void draw_timeline(pugi::xml_node parent, const Json& timeline) {
  const double step = amount(field(timeline, "step_ns")) / 1e6;
  struct Row {
    const char* key;
    const char* title;
    const char* unit;
    double scale;
  };
  for (const Row& row : {Row{"samples", "Samples", "samples", 1}, Row{"lost", "Losses", "lost", 1},
                         Row{"throttled_ns", "Throttles", "ms throttled", 1e-6}}) {
    Scatter plot = {
        fmt::format("{} over time, in steps of {}", row.title, duration_text(step * 1e6)),
        {"ms since the first record"},
        {row.unit}};
    double sum = 0;
    for (const Json& value : field(timeline, row.key)) {
      plot.observed.push_back(
          {step * static_cast<double>(plot.observed.size()), amount(value) * row.scale});
      sum += amount(value);
    }
    if (sum > 0) {
      draw_scatter(parent, plot);
    } else {
      add_text(parent, "p", fmt::format("{} over time: none.", row.title));
    }
  }
}

}  // namespace

std::string accounts_text(const Report& report) {
  std::string text;
  for (const Json* recording : recordings_of(report)) {
    const Json& stolen = field(*recording, "stolen_ns");
    text += printable(fmt::format("{}: {}, {}, {}{}{}", value_text(field(*recording, "file")),
                                  count_text(field(*recording, "samples"), "sample"),
                                  count_text(field(*recording, "throttles"), "throttle"),
                                  count_text(field(*recording, "lost_records"), "LOST record"),
                                  field(*recording, "partial") == true ? " (partial)" : "",
                                  stolen.is_null() ? ""
                                                   : fmt::format("; {} stolen from the CPUs",
                                                                 duration_text(amount(stolen)))));
    text += "\n";
    for (const Json& account : field(*recording, "accounts")) text += account_lines(account);
  }
  if (text.empty()) return text;
  Strings sysctls;
  for (const auto& [name, value] : report.machine.sysctls) sysctls.push_back(name + "=" + value);
  return text + (sysctls.empty() ? "" : printable(join(sysctls, " ")) + "\n") + "\n";
}

Section accounts_section(const Report& report) {
  Section section = {
      "Accounts", {"File", "Event", "Samples", "Lost", "Due", "Throttled", "Multiplexed", "Rate"}};
  for (const Json* recording : recordings_of(report)) {
    for (const Json& account : field(*recording, "accounts")) {
      section.rows.push_back({{value_text(field(*recording, "file"))},
                              {value_text(field(account, "event"))},
                              {value_text(field(account, "samples"))},
                              {value_text(field(account, "lost"))},
                              {due_text(account)},
                              {time_text(field(account, "throttled_ns"))},
                              {time_text(field(account, "multiplexed_ns"))},
                              {pace_text(account)}});
    }
  }
  return section;
}

void draw_accounts(pugi::xml_node parent, const Report& report) {
  for (const Json* recording : recordings_of(report)) {
    for (const Json& account : field(*recording, "accounts")) {
      if (field(account, "timeline").is_null()) continue;
      add_text(parent, "h2",
               value_text(field(*recording, "file")) + ": " + value_text(field(account, "event")));
      draw_timeline(add_element(parent, "div", {{"class", "sides"}}), field(account, "timeline"));
    }
  }
}

}  // namespace pmucheck
