#include "abi/events/event_syntax.h"

#include <algorithm>
#include <cctype>

#include "base/error.h"

namespace pmucheck {
namespace {

constexpr std::string_view kModifiers = "ukhpPGHISDe";

bool only_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

class EventParser {
 public:
  explicit EventParser(std::string_view text) : whole_(text), rest_(text) {}

  std::vector<EventText> parse() {
    constexpr size_t kMostBytes = 4096;
    if (whole_.size() > kMostBytes) {
      throw InputError(fmt::format("the events are longer than the limit of {} bytes", kMostBytes));
    }
    do {
      if (accept('{')) {
        parse_group();
      } else {
        parse_event(events_.size());
      }
    } while (accept(','));
    if (!rest_.empty())
      reject(fmt::format("'{}' is out of place; put ',' between events", rest_[0]));
    for (const EventText& event : events_) {
      if (std::ranges::count(event.modifiers, 'p') > 3) reject("at most three 'p' are allowed");
    }
    return events_;
  }

 private:
  [[noreturn]] void reject(const std::string& cause) const {
    throw InputError(fmt::format("in the events '{}', {}", whole_, cause));
  }

  bool accept(char mark) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return trim(taken);
  }

  [[nodiscard]] std::string checked_modifiers(const std::string& letters) const {
    if (!only_of(letters, kModifiers)) {
      reject(fmt::format("'{}' is not a modifier; use letters of '{}', as in ':u' or ':Su'",
                         letters, kModifiers));
    }
    return letters;
  }

  void parse_group() {
    const size_t leader = events_.size();
    do {
      if (accept('{')) reject("groups do not nest");
      parse_event(leader);
    } while (accept(','));
    if (!accept('}')) reject("a group is not closed; add '}'");
    if (!accept(':')) return;
    const std::string modifiers = checked_modifiers(take_until(",{}"));
    for (size_t i = leader; i < events_.size(); ++i) events_[i].modifiers += modifiers;
  }

  void parse_event(size_t leader) {
    EventText event{.leader = leader};
    std::string head = take_until(",{}/");
    if (head.empty()) reject("an event is missing; write one such as 'cycles'");
    if (head.starts_with("mem:")) {
      parse_breakpoint(head + take_until(",{}"), event);
    } else if (accept('/')) {
      parse_terms(head, event);
    } else if (head == "mem") {  // with its group's modifiers it would spell a breakpoint
      parse_breakpoint("mem:", event);
    } else {
      parse_name(head, event);
    }
    events_.push_back(event);
  }

  void parse_name(const std::string& head, EventText& event) const {
    Strings parts = split(head, ':');
    while (parts.size() > 1 && only_of(parts.back(), kModifiers)) {
      event.modifiers.insert(0, parts.back());
      parts.pop_back();
    }
    event.text = event.name = join(parts, ":");
    const auto fits_a_name = [](unsigned char c) {
      return std::isalnum(c) != 0 ||
             std::string_view("_-.:=").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (parts.front().empty() || parts.back().empty() ||
        !std::ranges::all_of(event.name, fits_a_name)) {
      reject(fmt::format("'{}' is not the name of an event; write one such as 'cycles:u'", head));
    }
    // Without a digit, as in "read" or "ref", it is more likely a misspelt name than a raw code.
    if (event.name.starts_with('r') && only_of(lower(event.name.substr(1)), "0123456789abcdefx") &&
        event.name.find_first_of("0123456789") != std::string::npos) {
      const std::string digits = event.name.substr(1);
      const std::string code = lower(digits).starts_with("0x") ? digits : "0x" + digits;
      if (!parse_integer(code))
        reject(fmt::format("'{}' is no raw code of 64 bits; write one as 'r1a8'", head));
      event.form = EventText::Form::kRaw;
      event.terms = {{"config", code}};
    }
  }

  void parse_terms(const std::string& pmu, EventText& event) {
    const std::string terms = take_until("/");
    if (!accept('/')) reject(fmt::format("the terms of '{}' are not closed; add '/'", pmu));
    event.form = EventText::Form::kPmu;
    event.name = pmu;
    event.text = fmt::format("{}/{}/", pmu, terms);
    for (const std::string& term : terms.empty() ? Strings() : split(terms, ',')) {
      const Strings sides = split(term, '=');
      if (sides.size() > 2 || trim(sides[0]).empty() || trim(sides.back()).empty()) {
        reject(fmt::format("'{}' is not a term; write it as name=value", term));
      }
      event.terms.emplace_back(trim(sides[0]), sides.size() == 2 ? trim(sides[1]) : "");
    }
    const bool colon = accept(':');
    const std::string modifiers = take_until(",{}");
    if (colon || !modifiers.empty()) event.modifiers = checked_modifiers(modifiers);
  }

  void parse_breakpoint(const std::string& text, EventText& event) const {
    const Strings parts = split(text, ':');
    const Strings place = split(parts[1], '/');
    const bool has_access = parts.size() > 2 && only_of(parts[2], "rwx");
    const std::string access = has_access ? parts[2] : "rw";
    const bool executes = access.find('x') != std::string::npos;
    const std::string length =
        place.size() > 1 ? place[1] : std::to_string(executes ? sizeof(long) : 4);
    if (place.size() > 2 || !parse_integer(place[0]) || !contains({"1", "2", "4", "8"}, length) ||
        (executes && access.size() > 1)) {
      reject(fmt::format("'{}' is not a breakpoint; write mem:ADDRESS[/1|2|4|8][:r|w|rw|x]", text));
    }
    for (size_t i = has_access ? 3 : 2; i < parts.size(); ++i)
      event.modifiers += checked_modifiers(parts[i]);
    event.form = EventText::Form::kBreakpoint;
    event.name = "breakpoint";
    event.text = fmt::format("mem:{}:{}", parts[1], access);
    event.terms = {{"address", place[0]}, {"length", length}, {"access", access}};
  }

  std::string_view whole_;
  std::string_view rest_;
  std::vector<EventText> events_;
};

}  // namespace

std::vector<EventText> parse_events(std::string_view text) { return EventParser(text).parse(); }

std::string events_text(const std::vector<EventText>& events) {
  Strings groups;
  for (size_t first = 0, end = 0; first < events.size(); first = end) {
    bool alike = true;
    for (end = first; end < events.size() && events[end].leader == first; ++end) {
      alike = alike && events[end].modifiers == events[first].modifiers;
    }
    const bool alone = end == first + 1;
    Strings members;
    for (size_t i = first; i < end; ++i) {
      const EventText& event = events[i];
      const char* colon = event.form == EventText::Form::kPmu ? "" : ":";
      const bool bare = event.modifiers.empty() || (alike && !alone);
      members.push_back(bare ? event.text : event.text + colon + event.modifiers);
    }
    const std::string shared =
        alike && !events[first].modifiers.empty() ? ":" + events[first].modifiers : "";
    groups.push_back(alone ? members[0] : "{" + join(members, ",") + "}" + shared);
  }
  return join(groups, ",");
}

}  // namespace pmucheck
