#include "files/recording/request.h"

#include <fmt/core.h>

#include <algorithm>

#include "oracle/numbers.h"

namespace pmucheck {
namespace {

/// Splits "a,{b,cpu/c,d/}:u" into "a", "b:u" and "cpu/c,d/:u".
Strings events_in_list(const std::string& list) {
  Strings events(1);
  size_t group = 0;
  bool in_terms = false;
  for (size_t i = 0; i < list.size(); ++i) {
    const char c = list[i];
    // The slash of a breakpoint's length has no partner.
    if (c == '/' && !events.back().starts_with("mem:")) in_terms = !in_terms;
    if (in_terms || std::string_view("{,} ").find(c) == std::string_view::npos) {
      events.back() += c;
    } else if (c == ',') {
      events.emplace_back();
    } else if (c == '{') {
      events.back().clear();  // the name of the group
      group = events.size() - 1;
    } else if (c == '}') {
      constexpr size_t kMostModifiers = 32;
      const std::string modifiers = split(list.substr(i + 1, kMostModifiers), ',')[0];
      for (; group < events.size(); ++group) events[group] += modifiers;
      i += modifiers.size();
    }
  }
  return events;
}

bool names_cycles(const perfdata::EventName& name) {
  return name.base == "cycles" || name.pmu == "cycles" || name.pmu == "cpu-cycles";
}

bool is_from_command_line(const Event& event) {
  return !event.attr.is_software(abi::software::kDummy) && event.made_by.empty();
}

}  // namespace

Request::Request(const Strings& command, const std::vector<Event>& events)
    : events_(events),
      options_(perfdata::record_options(command)),
      is_of_old_perf_(std::ranges::none_of(
          events, [](const Event& event) { return event.attr.has(abi::flag::kMmap2); })) {
  if (!options_) return;
  // Commands such as `perf mem record` choose events of their own.
  const bool is_plain = std::ranges::none_of(
      command.begin(), std::ranges::find(command, "record"), [](const std::string& word) {
        return contains(
            {"mem", "c2c", "sched", "lock", "kmem", "kwork", "timechart", "trace", "script"}, word);
      });
  if (has("event")) {
    match_wishes(wishes_in(options_->at("event")));
  } else if (is_plain && !has("pfm-events")) {
    match_wishes(wishes_in("cycles"));
  }
}

std::vector<Request::Wish> Request::wishes_in(const std::string& list) {
  std::vector<Wish> wishes;
  for (const std::string& text : events_in_list(list)) {
    Wish wish{perfdata::split_event_name(text), text.find("freq=") != std::string::npos};
    if (wish.name.base != "dummy") wishes.push_back(wish);
  }
  return wishes;
}

/// perf keeps the order of -e, but a glob or a hybrid CPU makes several events of one.
void Request::match_wishes(const std::vector<Wish>& wishes) {
  const bool is_one_each =
      std::ranges::count_if(events_, is_from_command_line) == std::ssize(wishes);
  std::map<std::string, const Wish*> by_name;  // null if several wishes have the name
  for (const Wish& wish : wishes) {
    const auto [place, is_new] = by_name.emplace(wish.name.base, &wish);
    if (!is_new) place->second = nullptr;
  }
  size_t next = 0;
  for (size_t event = 0; event < events_.size(); ++event) {
    if (!is_from_command_line(events_[event])) continue;
    auto named = by_name.find(perfdata::split_event_name(events_[event].name).base);
    if (named == by_name.end() && kind_of(events_[event].attr) == Kind::kClock)
      named = by_name.find("cycles");
    if (is_one_each) {
      wishes_.emplace(event, wishes[next++]);
    } else if (named != by_name.end() && named->second != nullptr) {
      wishes_.emplace(event, *named->second);
    }
  }
}

uint64_t Request::least_ring_bytes() const {
  constexpr uint64_t kLeastPage = 4096;
  if (!has("mmap-pages")) return 0;
  const std::string size = lower(split(options_->at("mmap-pages"), ',')[0]);
  const size_t unit = size.empty() ? std::string::npos : std::string_view("bkmg").find(size.back());
  if (unit == std::string::npos) return parse_integer(size).value_or(0) * kLeastPage;
  return parse_integer(size.substr(0, size.size() - 1)).value_or(0) << (10 * unit);
}

bool Request::lost_the_kernel(size_t event) const {
  const auto wish = wishes_.find(event);
  if (wish == wishes_.end() || !events_[event].attr.has(abi::flag::kExcludeKernel)) return false;
  // perf takes any beginning of an option's name that is not ambiguous.
  const auto option = options_->lower_bound("all-u");
  if (option != options_->end() && option->first.starts_with("all-u")) return false;
  const std::string& modifiers = wish->second.name.modifiers;
  return modifiers.find('k') != std::string::npos ||
         modifiers.find_first_of("uh") == std::string::npos;
}

/// 0 if the command line does not say, as with -F max.
uint64_t Request::frequency_asked(const Wish& wish) const {
  constexpr uint64_t kDefault = 4000;  // It was 1,000 in some releases that have no MMAP2.
  if (wish.sets_its_rate) return 0;
  if (has("freq")) return parse_integer(options_->at("freq")).value_or(0);
  return is_of_old_perf_ ? 0 : kDefault;
}

Shortfall Request::substitution(size_t event) const {
  const auto found = wishes_.find(event);
  if (found == wishes_.end()) {
    return inapplicable(
        "substituted",
        options_ ? "the command line does not name the event"
                 : "the file does not hold the arguments of 'perf record'",
        options_ ? "name each event once, with -e" : "run 'perf record' under 'pmucheck diagnose'");
  }
  const Wish& wish = found->second;
  const Attr& attr = events_[event].attr;
  Strings changes;
  Strings remedies;
  double changed = 0;
  const auto add = [&](double its_share, const std::string& change, const std::string& remedy) {
    changed = std::max(changed, its_share);
    changes.push_back(change);
    remedies.push_back(remedy);
  };
  const auto precision = (attr.flags & abi::flag::kPreciseMask) / abi::flag::kPreciseUnit;
  const auto precision_asked = static_cast<uint64_t>(std::ranges::count(wish.name.modifiers, 'p'));
  if (names_cycles(wish.name) && kind_of(attr) == Kind::kClock) {
    const std::string clock = perfdata::generic_name(attr);
    add(1, fmt::format("{} in place of cycles{}", clock, has("event") ? "" : ", its default event"),
        fmt::format("record where a PMU can sample cycles, or ask for -e {}", clock));
  } else if (precision < precision_asked) {
    add(1, fmt::format("at precise_ip {} in place of {}", precision, precision_asked),
        "record on a PMU that is so precise, or ask for its highest precision with :P");
  }
  if (lost_the_kernel(event)) {
    add(1, "user mode alone, for lack of privilege",
        "record as root or with kernel.perf_event_paranoid=1, or ask for :u");
  }
  if (const uint64_t asked = frequency_asked(wish);
      attr.has(abi::flag::kFreq) && attr.sample_period < asked) {
    add(1 - share(attr.sample_period, asked),
        fmt::format("at {} Hz in place of {}", grouped(attr.sample_period), grouped(asked)),
        fmt::format("raise kernel.perf_event_max_sample_rate, or ask for -F {}",
                    attr.sample_period));
  }
  if (changes.empty()) return {"substituted"};
  return {"substituted", Shortfall::State::kNamed, changed,
          fmt::format("perf recorded {} ({} of the samples asked for)", join(changes, ", and "),
                      percent(changed)),
          join(remedies, "; ")};
}

}  // namespace pmucheck
