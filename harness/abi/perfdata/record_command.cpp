#include <algorithm>

#include "abi/perfdata/description.h"

namespace pmucheck::perfdata {
namespace {

/// The options that take the next word as their value, each with its letter if it has one.
const std::map<std::string, char>& valued_options() {
  // clang-format off
  static const std::map<std::string, char> options = {
      {"affinity", 0}, {"branch-filter", 'j'}, {"call-graph", 0}, {"cgroup", 'G'},
      {"clang-opt", 0}, {"clang-path", 0}, {"clockid", 'k'}, {"control", 0}, {"count", 'c'},
      {"cpu", 'C'}, {"delay", 'D'}, {"event", 'e'}, {"filter", 0}, {"freq", 'F'},
      {"ldlat", 0}, {"max-size", 0}, {"mmap-flush", 0}, {"mmap-pages", 'm'},
      {"num-thread-synthesize", 0}, {"off-cpu-thresh", 0}, {"output", 'o'}, {"pfm-events", 0},
      {"pid", 'p'}, {"proc-map-timeout", 0}, {"realtime", 'r'}, {"setup-filter", 0},
      {"switch-max-files", 0}, {"switch-output-event", 0}, {"synth", 0}, {"tid", 't'},
      {"uid", 'u'}, {"vmlinux", 0}};
  // clang-format on
  return options;
}

struct WrittenOption {
  std::string name;
  std::optional<std::string> value;  // absent if it is the next word
};

/// perf takes any beginning of a name that is not ambiguous.
WrittenOption long_option(const std::string& word) {
  const size_t equals = word.find('=');
  const std::string name = word.substr(2, equals - 2);
  const auto found = valued_options().lower_bound(name);
  const bool valued = found != valued_options().end() && found->first.starts_with(name) &&
                      name != "switch-output" && name != "off-cpu";
  if (equals != std::string::npos) return {valued ? found->first : name, word.substr(equals + 1)};
  return valued ? WrittenOption{found->first} : WrittenOption{name, ""};
}

/// The option that ends a cluster such as -gao, or nothing if they are all switches.
std::optional<WrittenOption> short_option(const std::string& word) {
  for (size_t i = 1; i < word.size(); ++i) {
    // The rest of the word is the optional value of these.
    if (word[i] == 'I' || word[i] == 'S' || word[i] == 'z') break;
    for (const auto& [name, letter] : valued_options()) {
      if (letter != word[i] || letter == 0) continue;
      return i + 1 < word.size() ? WrittenOption{name, word.substr(i + 1)} : WrittenOption{name};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<RecordOptions> record_options(const Strings& words) {
  const auto program = std::ranges::find_if(words, [](const std::string& word) {
    const std::string name = word.substr(word.rfind('/') + 1);
    return name.starts_with("perf") || name.starts_with(".perf");
  });
  auto word = std::find(program, words.end(), "record");
  if (word == words.end() || std::find(program, word, "inject") != word) return std::nullopt;
  RecordOptions options;
  for (++word; word != words.end() && word->size() > 1 && word->starts_with('-') && *word != "--";
       ++word) {
    const auto option = word->starts_with("--") ? long_option(*word) : short_option(*word);
    if (!option) continue;
    if (!option->value && ++word == words.end()) break;
    std::string& value = options[option->name];
    if (option->name != "event") value.clear();
    value += (value.empty() ? "" : ",") + option->value.value_or(*word);
  }
  return options;
}

}  // namespace pmucheck::perfdata
