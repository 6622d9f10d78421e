#include <algorithm>

#include "abi/perftext/listings.h"

namespace pmucheck {
namespace {

/// The time in ns, and the unit of its last digit, of a word such as "12.345678:".
std::optional<std::pair<uint64_t, uint64_t>> script_time(const std::string& word) {
  const size_t point = word.find('.');
  if (!word.ends_with(':') || point == std::string::npos) return std::nullopt;
  const size_t digits = word.size() - point - 2;
  const auto number = parse_integer(word.substr(0, point) + word.substr(point + 1, digits));
  if (!number || (digits != 6 && digits != 9)) return std::nullopt;
  const uint64_t unit = digits == 6 ? 1000 : 1;
  return std::pair(*number * unit, unit);
}

/// "\t  4011d6 main+0x16 (/bin/true)". A symbol can hold spaces and brackets.
ScriptFrame script_frame(const std::string& line) {
  const std::string text = trim(line);
  const size_t space = std::min(text.find(' '), text.size());
  ScriptFrame frame{.address = parse_integer("0x" + text.substr(0, space)).value_or(0)};
  const std::string rest = text.substr(space);
  const size_t open = rest.ends_with(')') ? rest.rfind(" (") : std::string::npos;
  frame.symbol = trim(rest.substr(0, open));
  if (open != std::string::npos) frame.object = rest.substr(open + 2, rest.size() - open - 3);
  return frame;
}

std::string record_key(const Strings& words) {
  const std::string& first = words.at(0);
  if (first.starts_with("FORK(") || first.starts_with("EXIT(")) return first;
  if (first == "LOST" && words.size() > 2) return "LOST " + words[2];
  if (first.starts_with("SWITCH") && words.size() > 1)
    return "SWITCH " + words[1] + (words.size() > 2 && words[2] == "preempt" ? " preempt" : "");
  return first.substr(0, first.find(':'));
}

}  // namespace

ScriptListing parse_script(std::string_view text) {
  constexpr std::string_view kRecord = "PERF_RECORD_";
  ScriptListing listing;
  for (const std::string& line : split(text, '\n')) {
    if (line.starts_with('#')) continue;
    if (line.starts_with('\t')) {
      if (!listing.entries.empty()) listing.entries.back().frames.push_back(script_frame(line));
      continue;
    }
    if (const size_t at = line.find(kRecord); at != std::string::npos) {
      if (const Strings words = words_of(line.substr(at + kRecord.size())); !words.empty())
        ++listing.records[record_key(words)];
      continue;
    }
    const Strings words = words_of(line);
    for (auto word = words.begin(); word != words.end(); ++word) {
      const auto time = script_time(*word);
      if (!time) continue;
      listing.time_unit = time->second;
      listing.entries.push_back(
          {{words.begin(), word}, time->first, {word + 1, words.end()}, {}, join(words, " ")});
      break;
    }
  }
  return listing;
}

}  // namespace pmucheck
