#include "base/json.h"
#include "output/element.h"
#include "output/plot.h"
#include "output/sections.h"

namespace pmucheck {
namespace {

double amount(const Json& value) {
  return value.is_number() ? std::clamp(value.get<double>(), 0.0, 0x1p63) : 0;
}

std::vector<JsonValue> recordings_of(const Report& report) {
  return is_of_recordings(report) ? *report.recordings : std::vector<JsonValue>();
}

std::string hertz(const Json& rate) {
  const double exact = amount(rate);
  return value_text(exact < 100 ? std::round(exact * 10) / 10 : std::round(exact)) + " Hz";
}

std::string pace_text(const Json& account) {
  if (field_of(account, "trace_unit") == true) return "a trace unit, whose data is not judged";
  const Json& asked = field_of(account, "rate_asked");
  const Json& achieved = field_of(account, "rate_achieved");
  const std::string wish = asked.is_null() ? "period " + value_text(field_of(account, "period"))
                                           : hertz(asked) + " asked";
  std::string over =
      field_of(account, "rate_over") == "cpu-time" ? " of CPU time" : " of wall time";
  if (const Json& gap = field_of(account, "rate_gap_ns"); !gap.is_null())
    over += " less the gaps over " + duration_text(amount(gap));
  return wish + (achieved.is_null() ? "" : ", " + hertz(achieved) + over);
}

std::string time_text(const Json& nanoseconds) {
  if (nanoseconds.is_null()) return "unknown";
  return amount(nanoseconds) > 0 ? duration_text(amount(nanoseconds)) : "never";
}

std::string due_text(const Json& account) {
  return field_of(account, "due").is_null() ? "unknown" : value_text(field_of(account, "due"));
}

std::string count_text(const Json& count, std::string_view noun) {
  return counted(static_cast<uint64_t>(amount(count)), noun);
}

std::string account_lines(const Json& account) {
  std::string text = printable(fmt::format(
      "  {}: {}, {} lost, {} due; throttled {}, multiplexed {}; {}",
      value_text(field_of(account, "event")), count_text(field_of(account, "samples"), "sample"),
      value_text(field_of(account, "lost")), due_text(account),
      time_text(field_of(account, "throttled_ns")), time_text(field_of(account, "multiplexed_ns")),
      pace_text(account)));
  for (const Json& shortfall : field_of(account, "shortfalls")) {
    text += "\n    " + printable(value_text(field_of(shortfall, "text")) + "; " +
                                 value_text(field_of(shortfall, "remedy")));
  }
  return text + "\n";
}

void draw_timeline(pugi::xml_node parent, const Json& timeline) {
  const double step = amount(field_of(timeline, "step_ns")) / 1e6;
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
    for (const Json& value : field_of(timeline, row.key)) {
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
  for (const JsonValue& recording : recordings_of(report)) {
    const Json& facts = recording.json();
    text += printable(fmt::format("{}: {}, {}, {}", value_text(field_of(facts, "file")),
                                  count_text(field_of(facts, "samples"), "sample"),
                                  count_text(field_of(facts, "throttles"), "throttle"),
                                  count_text(field_of(facts, "lost_records"), "LOST record")));
    if (field_of(facts, "partial") == true) text += " (partial)";
    if (const Json& stolen = field_of(facts, "stolen_ns"); !stolen.is_null())
      text += fmt::format("; {} stolen from the CPUs", duration_text(amount(stolen)));
    text += "\n";
    for (const Json& account : field_of(facts, "accounts")) text += account_lines(account);
  }
  if (text.empty()) return text;
  Strings sysctls;
  for (const auto& [name, value] : report.machine.sysctls) sysctls.push_back(name + "=" + value);
  return text + (sysctls.empty() ? "" : printable(join(sysctls, " ")) + "\n") + "\n";
}

Section accounts_section(const Report& report) {
  Section section = {
      "Accounts", {"File", "Event", "Samples", "Lost", "Due", "Throttled", "Multiplexed", "Rate"}};
  for (const JsonValue& recording : recordings_of(report)) {
    for (const Json& account : field_of(recording.json(), "accounts")) {
      section.rows.push_back({{value_text(field_of(recording.json(), "file"))},
                              {value_text(field_of(account, "event"))},
                              {value_text(field_of(account, "samples"))},
                              {value_text(field_of(account, "lost"))},
                              {due_text(account)},
                              {time_text(field_of(account, "throttled_ns"))},
                              {time_text(field_of(account, "multiplexed_ns"))},
                              {pace_text(account)}});
    }
  }
  return section;
}

void draw_accounts(pugi::xml_node parent, const Report& report) {
  for (const JsonValue& recording : recordings_of(report)) {
    for (const Json& account : field_of(recording.json(), "accounts")) {
      if (field_of(account, "timeline").is_null()) continue;
      add_text(parent, "h2",
               value_text(field_of(recording.json(), "file")) + ": " +
                   value_text(field_of(account, "event")));
      draw_timeline(add_element(parent, "div", {{"class", "sides"}}),
                    field_of(account, "timeline"));
    }
  }
}

}  // namespace pmucheck
