#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pmucheck {

using Strings = std::vector<std::string>;

template <typename T>
std::vector<T> concatenated(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The words as exec(3) takes them. They must outlive the result.
inline std::vector<char*> argv_of(Strings& words) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  return arguments;
}

Strings split(std::string_view text, char separator);
/// What lies between spaces and tabs.
Strings words_of(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
/// As in "a, b and 3 more".
std::string first_few(Strings items, size_t most);
/// As in "1 case" and "2 cases".
std::string counted(uint64_t count, std::string_view noun);
std::string trim(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
bool contains(const Strings& list, std::string_view item);
bool glob_matches(const std::string& glob, const std::string& text);

/// A whole number, decimal or with 0x, and nothing else.
std::optional<uint64_t> parse_integer(std::string_view text);
/// A number as people write it: 10000, 10_000, 1e4, 0x10, 0.02 or 2%. Never negative.
std::optional<double> parse_number(std::string_view text);
/// A number as parse_number() takes it, if that number is whole.
std::optional<uint64_t> parse_count(std::string_view text);

/// Insertions, deletions, changes and swaps between two words, letter case aside.
size_t edit_distance(std::string_view left, std::string_view right);
std::string nearest(std::string_view word, const Strings& valid);
/// To end a message with: "; did you mean 'x'?" if one is near, or else the valid ones.
std::string did_you_mean(std::string_view word, const Strings& valid);

/// 1234567 as "1,234,567".
std::string grouped(uint64_t number);
/// As in "[0,3]".
std::string list_text(const std::vector<uint32_t>& numbers);
/// 0.0213 as "2.13%".
std::string percent(double share);
/// Nanoseconds in the unit that reads best.
std::string duration_text(double nanoseconds);
/// One word for a POSIX shell.
std::string shell_quote(const std::string& word);
std::string shell_line(const Strings& words);
/// Control characters and stray bytes as \xNN, so that foreign text cannot steer a terminal or
/// break a line.
std::string printable(std::string_view text);

}  // namespace pmucheck
