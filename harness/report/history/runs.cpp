#include <algorithm>
#include <atomic>
#include <ctime>
#include <future>
#include <set>
#include <thread>

#include "base/json.h"
#include "report/compare/comparison.h"
#include "report/history/history.h"
#include "report/wording.h"

namespace pmucheck {
namespace {

std::string shapes_text(const Result& result) {
  std::set<std::string> shapes(result.shapes.begin(), result.shapes.end());
  if (shapes.empty() && !result.shape.empty()) shapes.insert(result.shape);
  std::string text;
  for (const std::string& shape : shapes) text += shape + " ";
  return text;
}

void note_gauge(const Result& result, CaseOutcome& outcome) {
  if (outcome.gauge == nullptr) return;
  const auto figure = result.metrics.number(outcome.gauge->metric);
  const auto limit = result.limits.find(outcome.gauge->limit);
  if (!figure || limit == result.limits.end() || !limit->second.value.json().is_number()) return;
  const auto narrow = [](double value) {
    return static_cast<float>(std::clamp(value, -1e30, 1e30));
  };
  outcome.figure = narrow(*figure);
  outcome.limit = narrow(limit->second.value.json().get<double>());
}

std::optional<time_t> time_of(const std::string& started) {
  std::tm parts{};
  if (strptime(started.c_str(), "%FT%T%z", &parts) == nullptr) return std::nullopt;
  const long east = parts.tm_gmtoff;
  return timegm(&parts) - east;
}

/// A run that does not say when it started stays behind the one that was given before it.
void sort_by_start(std::vector<PastRun>& runs) {
  std::multimap<time_t, PastRun> sorted;
  time_t time = 0;
  for (PastRun& run : runs) {
    time = run.time.value_or(time);
    sorted.emplace(time, std::move(run));
  }
  runs.clear();
  for (auto& [started, run] : sorted) runs.push_back(std::move(run));
}

}  // namespace

const std::string* RunSet::kept(const std::string& text) { return &*texts_.insert(text).first; }

PastRun RunSet::reduce(const std::string& file, const Report& report) {
  PastRun run{file,
              machine_name(report),
              report.machine.arch,
              report.machine.kernel,
              report.machine.kernel_build,
              report.machine.perf,
              report.started,
              time_of(report.started),
              {},
              counts_text(report),
              report.complete,
              hardware_text(report).empty(),
              is_of_recordings(report)};
  run.modelled = report.machine.modelled;
  run.outcomes.reserve(report.results.size());
  const std::scoped_lock lock(texts_lock_);
  const Machine& machine = report.machine;
  for (const auto& [name, value] : Facts{{"arch", machine.arch},
                                         {"vendor", machine.cpu_vendor},
                                         {"CPU", machine.cpu_model},
                                         {"microcode", machine.microcode},
                                         {"hypervisor", machine.hypervisor},
                                         {"modelled PMU", machine.modelled},
                                         {"kernel", machine.kernel},
                                         {"perf", machine.perf}}) {
    if (!value.empty()) run.traits.push_back(kept(name + " " + value));
  }
  for (const Result& result : report.results) {
    const bool passed = result.status == Status::kPass;
    const auto gauge = gauges_.find(result.check);
    CaseOutcome outcome{kept(result.id),
                        gauge == gauges_.end() ? nullptr : &gauge->second,
                        kept(passed ? "" : shapes_text(result)),
                        kept(passed ? "" : result.reason),
                        result.status,
                        was_judged(&result),
                        result.is_known(),
                        result.through_perf};
    if (passed) note_gauge(result, outcome);
    run.outcomes.push_back(outcome);
  }
  return run;
}

RunSet::RunSet(const Strings& files, Gauges gauges) : gauges_(std::move(gauges)) {
  constexpr size_t kMostReaders = 8;
  // Most of a report's bytes are in these fields, and a history has no use for them.
  const Strings bulky = {"why",     "from",        "basis",         "trials",  "series",
                         "periods", "steps",       "flags",         "sample",  "tried_together",
                         "rerun",   "perf_record", "least_effects", "accounts"};
  std::vector<PastRun> runs(files.size());
  Strings errors(files.size());
  std::atomic<size_t> next = 0;
  const auto read_some = [&] {
    for (size_t i = next++; i < files.size(); i = next++) {
      try {
        runs[i] = reduce(files[i], read_report(files[i], bulky));
      } catch (const InputError& error) {
        errors[i] = error.what();
      }
    }
  };
  std::vector<std::future<void>> readers;
  while (readers.size() < std::clamp<size_t>(std::thread::hardware_concurrency(), 1, kMostReaders))
    readers.push_back(std::async(read_some));
  for (std::future<void>& reader : readers) reader.get();
  std::erase(errors, "");
  if (!errors.empty()) throw InputError(join(errors, "; and "));
  for (PastRun& run : runs) by_machine_[run.machine].push_back(std::move(run));
  for (auto& [machine, own] : by_machine_) sort_by_start(own);
}

}  // namespace pmucheck
