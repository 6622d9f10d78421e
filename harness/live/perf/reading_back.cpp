#include <fstream>
#include <sstream>

#include "live/perf/results.h"

namespace pmucheck {
namespace {

/// What the words that begin with @ stand for, in a command of `read`.
std::map<std::string, std::string> run_values(const Trace& trace, const PerfUse& use) {
  const Run& run = trace.run;
  struct : Sink {
    void on_sample(const Sample& sample) override { time = std::min(time, sample.time); }
    uint64_t time = UINT64_MAX;
  } first;
  if (std::ranges::any_of(use.read,
                          [](const auto& line) { return contains(words_of(line), "@reltime"); }))
    trace.replay(first);
  const auto seconds = [](uint64_t time) {
    return fmt::format("{}.{:09}", time / 1'000'000'000, time % 1'000'000'000);
  };
  std::vector<const Mark*> works;
  for (const Mark& mark : run.marks) {
    if (mark.work) works.push_back(&mark);
  }
  const Mark& middle = *works.at(works.size() / 2);
  const std::vector<uint32_t>& tasks = middle.work->tasks;
  const std::string& name = (middle.work->name.empty() ? *works.back() : middle).work->name;
  const auto in_us = [&](uint64_t time) {
    return seconds(time).substr(0, seconds(time).size() - 3);
  };
  const uint64_t origin = std::min(first.time, middle.begin);
  return {{"@pid", std::to_string(run.pid)},
          {"@child", std::to_string(tasks.empty() ? run.pid : tasks.back())},
          {"@cpu", std::to_string(run.cpus.back())},
          {"@name", name},
          {"@time", seconds(middle.begin) + "," + seconds(middle.end)},
          {"@short-time", in_us(middle.begin) + "," + in_us(middle.end)},
          {"@reltime", seconds(middle.begin - origin) + "," + seconds(middle.end - origin)}};
}

/// The options under which the text can be parsed.
Strings options_for_parsing(const Strings& words) {
  if (words[0] == "stat") return {};
  if (words[0] == "script") return {"--no-inline"};
  const Strings table = {"--stdio", "--no-inline", "-t", "|"};
  return contains(words, "-g") ? table : concatenated(table, {"-g", "none"});
}

}  // namespace

void read_back(const PerfTool& tool, const PerfUse& use, const PerfHome& home, uint64_t deadline,
               Trace& trace) {
  const auto values = run_values(trace, use);
  for (const std::string& line : use.read) {
    Strings words = words_of(line);
    for (std::string& word : words) word = values.contains(word) ? values.at(word) : word;
    PerfOutput output{concatenated(concatenated(words, {"-i", use.pipe ? "-" : kPerfFile}),
                                   options_for_parsing(words))};
    for (const Path& file : recordings_in(home)) {
      PerfProcess::Launch launch{concatenated({tool.path().string()}, output.words), deadline};
      std::stringstream bytes;
      if (use.pipe) {
        bytes << std::ifstream(file, std::ios::binary).rdbuf();
        launch.input = bytes.view();
      } else {
        launch.words.at(words.size() + 2) = file.filename();
      }
      PerfProcess perf(launch, home);
      perf.finish();
      output.text += words[0] == "stat" ? perf.errors() : perf.output();
    }
    trace.run.perf->outputs.push_back(std::move(output));
  }
}

}  // namespace pmucheck
