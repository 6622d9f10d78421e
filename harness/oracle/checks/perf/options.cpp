#include "oracle/checks/perf/readback.h"

namespace pmucheck {
namespace {

std::optional<uint64_t> bound_in_ns(const std::string& seconds) {
  if (seconds.empty()) return std::nullopt;
  Strings parts = split(seconds + ".", '.');
  parts[1].resize(9, '0');
  return parse_integer(parts[0] + parts[1]);
}

}  // namespace

std::string ReadOptions::value_of(const char* option) const {
  const auto found = std::ranges::find(words_, option);
  return words_.end() - found > 1 ? found[1] : "";
}

std::string ReadOptions::command() const {
  return "perf " + shell_line({words_.begin(), std::ranges::find(words_, "-i")});
}

bool ReadOptions::filters() const {
  return std::ranges::any_of(std::array{"--time", "-C", "--pid", "--tid", "--comms", "--symbols"},
                             [&](const char* option) { return has(option); });
}

ReadOptions::Passes ReadOptions::filter(const ShownSample& shown) const {
  Passes passes = Passes::kYes;
  // An empty value is one that the run does not know.
  const auto require = [&](const char* option, const std::string& value) {
    if (!has(option) || contains(split(value_of(option), ','), value)) return;
    passes = std::min(passes, value.empty() ? Passes::kMaybe : Passes::kNo);
  };
  const Sample& sample = shown.sample;
  require("-C", std::to_string(sample.cpu));
  require("--pid", std::to_string(sample.pid));
  require("--tid", std::to_string(sample.tid));
  require("--comms", shown.comm);
  const KnownPlace& place = shown.place;
  if (place.functions.size() == 1) {
    require("--symbols", place.functions[0]->name);
  } else {
    require("--symbols", "");
  }
  if (const Strings ends = split(value_of("--time"), ','); ends.size() == 2) {
    const Range range{bound_in_ns(ends[0]).value_or(0), bound_in_ns(ends[1]).value_or(Range::kAny)};
    if (!range.holds(sample.time - (has("--reltime") ? shown.first_time : 0))) passes = Passes::kNo;
  }
  return passes;
}

}  // namespace pmucheck
