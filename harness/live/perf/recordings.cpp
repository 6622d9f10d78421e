#include "abi/perfdata/reader.h"
#include "live/perf/results.h"

namespace pmucheck {
namespace {

/// On a hybrid CPU perf opens an event on each core PMU, and may take a PMU's own encoding.
bool stands_for(const Event& found, const Event& asked) {
  const perfdata::EventName name = perfdata::split_event_name(found.name);
  if (is_other_core_pmu(found.pmu, asked.pmu) && kind_of(asked.attr) == Kind::kHardware)
    return false;
  if (asked.attr.type == abi::type::kBreakpoint) return found.attr.type == asked.attr.type;
  return name.base == perfdata::split_event_name(asked.name).base ||
         (found.attr.type == asked.attr.type && found.attr.config == asked.attr.config);
}

/// The file's events, with those that were asked for first.
std::vector<Event> in_the_order_asked(const std::vector<Event>& found, const PerfSession& perf) {
  std::vector<size_t> order;
  for (const Event& asked : perf.asked) {
    size_t i = 0;
    const auto fits = [&](const Event& each) {
      return contains(perf.command, "--off-cpu") ? is_offcpu_event(each) : stands_for(each, asked);
    };
    while (i < found.size() && (std::ranges::count(order, i) > 0 || !fits(found[i]))) ++i;
    if (i == found.size()) {
      Strings names;
      for (const Event& each : found) names.push_back(each.name);
      throw PerfFailed(fmt::format("perf was to record {}, and its file has {}", asked.name,
                                   names.empty() ? "no event" : join(names, ", ")));
    }
    order.push_back(i);
  }
  for (size_t i = 0; i < found.size(); ++i) {
    if (std::ranges::count(order, i) == 0) order.push_back(i);
  }
  std::vector<Event> events;
  for (const size_t i : order) {
    const auto leader =
        static_cast<size_t>(std::ranges::find(order, found[i].leader) - order.begin());
    events.push_back(found[i]);
    events.back().leader = std::min(leader, events.size() - 1);
  }
  return events;
}

/// perf copies a ring that is written backward with its newest record first.
void put_oldest_first(std::vector<std::string>& records, std::endian order) {
  std::vector<std::string*> samples;
  for (std::string& record : records) {
    if (header_of(record, order).type == abi::record::kSample) samples.push_back(&record);
  }
  for (size_t i = 0; i < samples.size() / 2; ++i)
    samples[i]->swap(*samples[samples.size() - 1 - i]);
}

}  // namespace

std::vector<Path> recordings_in(const PerfHome& home) {
  std::vector<Path> files;
  for (const std::string& name : list_folder(home.path())) {
    if (name.starts_with(kPerfFile) && !name.ends_with(".old")) files.push_back(home.path() / name);
  }
  return files;
}

void load_recordings(const std::vector<Path>& files, Trace& trace) {
  Run& run = trace.run;
  if (files.empty()) throw PerfFailed("perf record exited with 0, and wrote no file");
  for (const Path& file : files) {
    try {
      perfdata::Reader reader(file);
      std::vector<std::string> records;
      const perfdata::Ending ending = reader.copy_records(records);
      if (!ending.partial.empty()) throw InputError(ending.partial);
      if (run.overwrites) put_oldest_first(records, trace.order);
      trace.rings.push_back(join(records, ""));
      run.events = in_the_order_asked(reader.description().events, *run.perf);
      run.recorded.cpus_present = reader.description().cpus_present;
    } catch (const InputError& error) {
      throw PerfFailed("the file of perf record is damaged: " +
                       replace_all(error.what(), file.string() + ": ", ""));
    }
  }
}

}  // namespace pmucheck
