#include "base/text.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstring>

namespace pmucheck {

Strings split(std::string_view text, char separator) {
  Strings parts;
  for (size_t at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.emplace_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.emplace_back(text);
  return parts;
}

Strings words_of(std::string_view text) {
  Strings words = split(replace_all(std::string(text), "\t", " "), ' ');
  std::erase(words, "");
  return words;
}

std::string join(const Strings& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string first_few(Strings items, size_t most) {
  const size_t all = items.size();
  items.resize(std::min(all, most));
  return join(items, ", ") + (all > most ? fmt::format(" and {} more", grouped(all - most)) : "");
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(kSpace) - first + 1));
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

bool contains(const Strings& list, std::string_view item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

bool glob_matches(const std::string& glob, const std::string& text) {
  return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

std::optional<uint64_t> parse_integer(std::string_view text) {
  int base = 10;
  if (text.starts_with("0x") || text.starts_with("0X")) {
    base = 16;
    text.remove_prefix(2);
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

std::optional<double> parse_number(std::string_view text) {
  std::string digits = replace_all(trim(text), "_", "");
  if (const auto whole = parse_integer(digits)) return static_cast<double>(*whole);
  const bool is_percent = digits.ends_with('%');
  if (is_percent) digits = trim(digits.substr(0, digits.size() - 1));
  const std::string_view view = digits;
  double value = 0;
  const auto [end, error] = std::from_chars(view.begin(), view.end(), value);
  if (error != std::errc() || end != view.end() || !std::isfinite(value) || value < 0) {
    return std::nullopt;
  }
  return is_percent ? value / 100 : value;
}

std::optional<uint64_t> parse_count(std::string_view text) {
  if (const auto whole = parse_integer(replace_all(trim(text), "_", ""))) return whole;
  const auto number = parse_number(text);
  if (!number || text.ends_with('%') || *number != std::floor(*number) || *number >= 0x1p63) {
    return std::nullopt;
  }
  return static_cast<uint64_t>(*number);
}

size_t edit_distance(std::string_view left, std::string_view right) {
  constexpr size_t kLongestWord = 200;
  const std::string a = lower(left.substr(0, kLongestWord));
  const std::string b = lower(right.substr(0, kLongestWord));
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

std::string nearest(std::string_view word, const Strings& valid) {
  const auto best = std::ranges::min_element(
      valid, {}, [&](const std::string& candidate) { return edit_distance(word, candidate); });
  return best == valid.end() ? std::string() : *best;
}

std::string did_you_mean(std::string_view word, const Strings& valid) {
  constexpr size_t kMostListed = 40;
  constexpr size_t kLeastPart = 3;
  if (valid.empty()) return "";
  std::string guess = nearest(word, valid);
  const size_t letters = word.size() - std::min(word.find_first_not_of('-'), word.size());
  if (edit_distance(word, guess) > std::max<size_t>(letters / 3, 1)) {
    const auto whole = std::ranges::find_if(valid, [&](const std::string& each) {
      return letters >= kLeastPart && lower(each).starts_with(lower(word));
    });
    guess = whole == valid.end() ? "" : *whole;
  }
  if (!guess.empty()) return fmt::format("; did you mean '{}'?", guess);
  return "; the valid ones are " + first_few(valid, kMostListed);
}

std::string grouped(uint64_t number) {
  std::string text = std::to_string(number);
  for (size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, 1, ',');
  return text;
}

std::string list_text(const std::vector<uint32_t>& numbers) {
  Strings words;
  for (const uint32_t number : numbers) words.push_back(std::to_string(number));
  return "[" + join(words, ",") + "]";
}

std::string percent(double share) {
  return share >= 1 ? fmt::format("{:.0f}%", share * 100) : fmt::format("{:.3g}%", share * 100);
}

std::string duration_text(double nanoseconds) {
  if (nanoseconds >= 1e9) return fmt::format("{:.2f} s", nanoseconds / 1e9);
  if (nanoseconds >= 1e6) return fmt::format("{:.1f} ms", nanoseconds / 1e6);
  if (nanoseconds >= 1e3) return fmt::format("{:.1f} us", nanoseconds / 1e3);
  return fmt::format("{:.0f} ns", nanoseconds);
}

std::string shell_quote(const std::string& word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=/.,:@%").find(static_cast<char>(c)) != std::string_view::npos;
  });
  if (plain) return word;
  if (printable(word) == word) return "'" + replace_all(word, "'", "'\\''") + "'";
  // A line that is shown may hold no control character, and dash has no $'...'.
  const size_t end = word.find_last_not_of('\n') + 1;
  std::string format;
  for (const unsigned char c : word.substr(0, end)) {
    const bool stands = c >= 0x20 && c < 0x7f && std::strchr("'%\\-", c) == nullptr;
    format += stands ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  // A substitution drops the newlines at its end, and IFS ends in one.
  std::string newlines;
  for (size_t i = end; i < word.size(); ++i) newlines += "${IFS#??}";
  return fmt::format("\"$(printf '{}'){}\"", format, newlines);
}

std::string shell_line(const Strings& words) {
  Strings quoted;
  for (const auto& word : words) quoted.push_back(shell_quote(word));
  return join(quoted, " ");
}

std::string printable(std::string_view text) {
  const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
  std::string result;
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* end = std::find_if(at, text.end(), is_ascii);
    if (end != at) {
      // The library escapes what is not UTF-8, or not a printing character, and adds quotes.
      const std::string quoted = fmt::format("{:?}", std::string(at, end));
      result += quoted.substr(1, quoted.size() - 2);
      at = end;
    } else {
      result += *at < 0x20 || *at == 0x7f ? fmt::format("\\x{:02x}", *at) : std::string(1, *at);
      ++at;
    }
  }
  return result;
}

}  // namespace pmucheck
