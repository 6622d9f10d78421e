#include <cstdlib>

#include "base/json.h"
#include "cli/command.h"

namespace pmucheck {

Strings for_the_reader(Strings words) {
  const char* text = std::getenv("PMUCHECK_READER");
  if (text == nullptr) return words;
  return reading_json("$PMUCHECK_READER", "value", [&] {
    const Json reader = Json::parse(text);
    for (const auto& [here, home] : reader.at("paths").get<std::map<std::string, std::string>>()) {
      for (std::string& word : words) {
        if (word == here || word.starts_with(here + "/")) word.replace(0, here.size(), home);
      }
    }
    const Strings program = reader.at(words.at(1) == "run" ? "run" : "program");
    return concatenated(program, Strings(words.begin() + 1, words.end()));
  });
}

}  // namespace pmucheck
