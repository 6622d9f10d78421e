#include "abi/perftext/listings.h"

namespace pmucheck {

std::map<std::string, bool> parse_perf_help(std::string_view text) {
  std::map<std::string, bool> options;
  std::string last;
  for (const std::string& line : split(text, '\n')) {
    const Strings words = words_of(line);
    // An option stands first in its line, or after its letter.
    const size_t at = words.size() > 1 && glob_matches("-?,", words[0]) ? 1 : 0;
    if (!words.empty() && words[at].starts_with("--")) {
      last = words[at].substr(0, words[at].find_first_of("[="));
      options[last] = true;
    }
    if (!last.empty() && line.find("(not built-in") != std::string::npos) options[last] = false;
  }
  return options;
}

std::map<std::string, bool> parse_build_options(std::string_view text) {
  std::map<std::string, bool> features;
  for (const std::string& line : split(text, '\n')) {
    const Strings words = words_of(line);
    if (words.size() > 2 && words[0].ends_with(':') && words[1] == "[")
      features[words[0].substr(0, words[0].size() - 1)] = words[2] == "on";
  }
  return features;
}

}  // namespace pmucheck
