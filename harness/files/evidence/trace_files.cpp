#include <numeric>

#include "abi/perfdata/writer.h"
#include "files/evidence/evidence.h"

namespace pmucheck {
namespace {

using perfdata::record_bytes;

/// The COMM, MMAP and FORK records by which perf finds the symbols of a run, for the kernel writes
/// none of what was there before the events were opened. A FINISHED_ROUND ends them.
std::string preamble_of(const Run& run, std::endian order) {
  // A sample_id of zeros stands for the first event, at a time before every sample.
  const std::string sample_id(sample_id_size(run.events.at(0).attr), '\0');
  std::string records;
  const auto add = [&](uint32_t type, Packer& body) {
    records += record_bytes(type, abi::misc::kUser, body.raw(sample_id).bytes(), order);
  };
  add(abi::record::kComm, Packer(order).u32(run.pid).u32(run.pid).text("pmucheck"));
  for (size_t i = 0; i < std::min(run.code.size(), run.code_offsets.size()); ++i) {
    const AddressRange& code = run.code[i];
    Packer body(order);
    body.u32(run.pid).u32(run.pid).u64(code.begin).u64(code.end - code.begin);
    add(abi::record::kMmap, body.u64(run.code_offsets[i]).text(code.name));
  }
  for (const Mark& mark : run.marks) {
    if (!mark.work) continue;
    for (const uint32_t task : mark.work->tasks) {
      add(abi::record::kFork, Packer(order).u32(task).u32(run.pid).u32(task).u32(run.pid).u64(0));
    }
  }
  return records + record_bytes(perfdata::record::kFinishedRound, 0, "", order);
}

void drop_preamble(std::string& records, std::endian order) {
  Cursor in(records, order, "the preamble");
  for (uint32_t type = 0; type != perfdata::record::kFinishedRound;) {
    Cursor header = in;
    header.take(6);
    type = header_of(in.take(header.u16()), order).type;
  }
  records.erase(0, records.size() - in.left());
}

/// Where the sizes are not known, the records of all rings lie in one.
std::vector<std::string> split_rings(std::string records, const std::vector<uint64_t>& sizes) {
  std::vector<std::string> rings(std::max<size_t>(sizes.size(), 1));
  const bool fit = std::accumulate(sizes.begin(), sizes.end(), uint64_t{0}) == records.size();
  for (size_t i = rings.size() - 1; fit && i > 0 && sizes[i] <= records.size(); --i) {
    rings[i] = records.substr(records.size() - sizes[i]);
    records.resize(records.size() - sizes[i]);
  }
  rings[0] = std::move(records);
  return rings;
}

}  // namespace

void save_trace(const Path& stem, const Trace& trace, const Machine& machine,
                const Strings& command) {
  Json facts = run_json(trace.run);
  if (trace.run.was_completed()) {
    std::string records = preamble_of(trace.run, trace.order);
    for (const std::string& ring : trace.rings) {
      records += ring;
      facts["ring_bytes"].push_back(ring.size());
    }
    write_whole_file(
        stem.string() + ".data",
        perfdata::perf_data_file({trace.order, trace.run.events, machine, command}, records));
  }
  write_whole_file(stem.string() + ".json", json_text(facts));
}

SavedTrace load_trace(const Path& stem) {
  const Path facts = stem.string() + ".json";
  const Json in = read_json_file(facts);
  SavedTrace saved;
  Trace& trace = saved.trace;
  std::vector<uint64_t> ring_bytes;
  reading_json(facts, "evidence", [&] {
    trace.run = run_from_json(in);
    read_field(in, "ring_bytes", ring_bytes);
  });
  if (!trace.run.was_completed()) return saved;

  const Path data = stem.string() + ".data";
  perfdata::Input input(data);
  perfdata::Description description;
  const perfdata::Layout layout = perfdata::read_header(input, description);
  perfdata::fill_gaps(description);
  const auto attr_bytes = [](const Event& event) { return encode_attr(event.attr); };
  if (layout.pipe ||
      !std::ranges::equal(description.events, trace.run.events, {}, attr_bytes, attr_bytes)) {
    throw InputError(fmt::format("{}: its events are not those of {}; copy the evidence again",
                                 data.string(), facts.filename().string()));
  }
  trace.order = description.order;
  if (layout.partial.empty()) {
    std::string records = input.read_at(layout.data_offset, layout.data_size).value_or("");
    input.reading_at(layout.data_offset, [&] { drop_preamble(records, trace.order); });
    trace.rings = split_rings(std::move(records), ring_bytes);
  }
  Examiner no_checks(trace.run);
  const auto replay = [&](Sink& sink) {
    perfdata::Ending ending{layout.partial};
    try {
      trace.replay(sink);
    } catch (const Malformed& error) {
      ending.warnings.push_back(fmt::format("it is counted up to where {}", error.what()));
    }
    return ending;
  };
  const auto run_of = [&](size_t /*event*/) -> const Run& { return trace.run; };
  saved.summary = summarise_recording(data, description, run_of, replay, no_checks);
  saved.summary->figures = saved.summary->figures.with({{"evidence", true}});
  return saved;
}

}  // namespace pmucheck
