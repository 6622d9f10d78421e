#include "abi/perfdata/reader.h"

#include <algorithm>

#include "abi/perfdata/writer.h"
#include "base/error.h"

namespace pmucheck::perfdata {
namespace {

Cursor body_of(std::string_view whole, std::endian order) {
  return {whole.substr(abi::record::kHeaderSize), order, "a record of the writer's own"};
}

bool is_of_a_run(uint32_t type) {
  using namespace abi::record;
  return (type >= kLost && type <= kFork) || type == kSample ||
         (type >= kLostSamples && type <= kSwitchCpuWide);
}

void read_attr_record(Cursor in, Description& description) {
  Cursor ahead = in;
  ahead.u32();
  const uint64_t size = std::max<uint64_t>(ahead.u32(), kLeastAttrSize);
  const Attr attr = decode_attr(in.take(size), description.order);
  add_event(description, attr, in);
}

void read_event_update(Cursor in, Description& description) {
  constexpr uint64_t kNameUpdate = 2;
  if (in.u64() != kNameUpdate) return;
  const uint64_t id = in.u64();
  const std::string_view name = in.text(in.left());
  for (Event& event : description.events) {
    if (!event.ids.empty() && event.ids[0] == id) event.name = name;
  }
}

}  // namespace

Reader::Reader(const Path& path) {
  std::error_code ignored;
  const bool folder = path != "-" && std::filesystem::is_directory(path, ignored);
  const Path main_file = folder ? path / "data" : path;
  if (folder && !std::filesystem::is_regular_file(main_file, ignored)) {
    throw InputError(fmt::format(
        "{}: the folder is neither evidence of 'pmucheck run --evidence' nor a recording of 'perf "
        "record --threads'; name the files in it",
        path.string()));
  }
  Input input(main_file);
  layout_ = read_header(input, description_);
  if (layout_.threads || folder) find_thread_files(main_file);
  stream_ = std::make_unique<RecordStream>(std::move(input), description_.order, layout_);
  stream_->reading([&] { read_preamble(); });
  fill_gaps(description_);
}

void Reader::find_thread_files(const Path& main_file) {
  const Path folder = main_file.has_parent_path() ? main_file.parent_path() : ".";
  uint64_t highest = 0;
  for (const std::string& name : main_file.filename() == "data" ? list_folder(folder) : Strings()) {
    const auto number = name.starts_with("data.") ? parse_integer(name.substr(5)) : std::nullopt;
    std::error_code ignored;
    if (!number || !std::filesystem::is_regular_file(folder / name, ignored)) continue;
    thread_files_.push_back(folder / name);
    highest = std::max(highest, *number);
  }
  if (layout_.threads && layout_.partial.empty() && thread_files_.size() <= highest) {
    layout_.partial = "files data.N of its folder, which hold the samples, are missing";
  }
}

/// Reads on until the first record of the run itself. perf writes the kernel's mappings before it
/// has described everything, so those are held back for replay().
void Reader::read_preamble() {
  for (pending_ = stream_->next(); !pending_.empty(); pending_ = stream_->next()) {
    const uint32_t type = header_of(pending_, description_.order).type;
    if (type == record::kSimpleperfEventId || is_of_a_run(type)) return;
    if (type >= record::kFirstOfWriters) {
      describe(type, body_of(pending_, description_.order));
    } else if (held_back_.size() < kMostFeatureSize) {
      held_back_ += pending_;
    } else {
      return;
    }
  }
}

void Reader::describe(uint32_t type, Cursor in) {
  if (type == record::kAttr && layout_.pipe) {
    read_attr_record(in, description_);
  } else if (type == record::kFeature && layout_.pipe) {
    const uint64_t number = in.u64();
    read_feature(number, in.take(in.left()), description_);
  } else if (type == record::kEventUpdate) {
    read_event_update(in, description_);
  } else if (type == record::kThreadMap && in.u64() > 0) {
    description_.system_wide = static_cast<int32_t>(in.u64()) == -1;
  }
}

void Reader::learn_events(uint32_t type, Cursor in, Decoder& decoder) {
  if (type == record::kAttr && layout_.pipe) {
    read_attr_record(in, description_);
    Event& event = description_.events.back();
    event.name = name_from_attr(event.attr);
    decoder.add_event(event);
  } else if (type == record::kSimpleperfEventId) {  // a CPU has come online
    for (uint64_t left = in.u64(); left > 0; --left) {
      const uint64_t event = in.u64();
      if (event >= description_.events.size()) throw Malformed("an id is given to no event");
      decoder.add_id(in.u64(), event);
    }
  }
}

/// For a record that is malformed.
bool Reader::has_wrapped_size(std::string_view record) const {
  return header_of(record, description_.order).type == abi::record::kSample &&
         record.size() <= kMostBesideDump &&
         std::ranges::any_of(description_.events, sample_size_can_wrap, &Event::attr);
}

void Reader::replay_stream(std::string_view first, Decoder& decoder, Sink& sink, Ending& ending) {
  RecordStream& stream = *stream_;
  const std::endian order = description_.order;
  stream.reading([&] {
    for (std::string_view whole = first.empty() ? stream.next() : first; !whole.empty();
         whole = stream.next()) {
      const uint32_t type = header_of(whole, order).type;
      if (type < record::kFirstOfWriters) {
        try {
          decoder.decode(whole, sink);
        } catch (const Malformed&) {
          if (!has_wrapped_size(whole)) throw;
          // The kernel has written the rest of the sample over the records that follow it.
          ending.size_wraps = true;
          ending.partial = fmt::format("the size of the sample at offset {} wraps around to {}",
                                       stream.offset(), whole.size());
          return;
        }
        if (type == abi::record::kSample)
          stream.consume(decoder.decode_samples(stream.ahead(), sink));
      } else if (type == record::kFinishedRound) {
        sink.on_round();
      } else {
        learn_events(type, body_of(whole, order), decoder);
      }
    }
  });
}

Ending Reader::for_each_stream(const TakeStream& take) {
  Ending ending{layout_.partial, description_.warnings};
  const auto note_ending = [&](const std::string& of_file) {
    const Ending& own = stream_->ending();
    if (ending.partial.empty() && !own.partial.empty()) ending.partial = own.partial + of_file;
    ending.warnings = concatenated(ending.warnings, own.warnings);
  };
  take(std::exchange(pending_, {}), true, ending);
  note_ending("");
  for (const Path& path : thread_files_) {
    stream_ = std::make_unique<RecordStream>(Input(path), description_.order, Layout{});
    take({}, false, ending);
    note_ending(" of " + path.filename().string());
  }
  if (description_.events.empty() && ending.partial.empty()) {
    ending.partial = "it ends before it describes an event";
  }
  return ending;
}

Ending Reader::replay(Sink& sink) {
  Decoder decoder(description_.events, description_.order, Writer::kTool);
  stream_->reading([&] {
    try {
      decoder.decode_all(std::exchange(held_back_, {}), sink);
    } catch (const Malformed& error) {
      throw Malformed(std::string("among the records before it, ") + error.what());
    }
  });
  return for_each_stream([&](std::string_view first, bool is_main, Ending& ending) {
    if (!is_main) sink.on_round();
    replay_stream(first, decoder, sink, ending);
  });
}

Ending Reader::copy_records(std::vector<std::string>& records) {
  const std::endian order = description_.order;
  for (std::string_view rest = held_back_; !rest.empty(); rest.remove_prefix(records.back().size()))
    records.emplace_back(rest.substr(0, header_of(rest, order).size));
  return for_each_stream([&](std::string_view first, bool is_main, Ending& /*ending*/) {
    if (!is_main) records.push_back(record_bytes(record::kFinishedRound, 0, "", order));
    stream_->reading([&] {
      for (std::string_view whole = first.empty() ? stream_->next() : first; !whole.empty();
           whole = stream_->next()) {
        const uint32_t type = header_of(whole, order).type;
        if (type < record::kFirstOfWriters || type == record::kFinishedRound)
          records.emplace_back(whole);
      }
    });
  });
}

void replay_records(std::string_view records, const std::vector<Event>& events, std::endian order,
                    Sink& sink) {
  Decoder decoder(events, order, Writer::kTool);
  for (Cursor in(records, order, "the last record"); in.left() > 0;) {
    const RecordHeader header = header_of(records.substr(records.size() - in.left()), order);
    const std::string_view whole = in.take(header.size);
    if (header.type == record::kFinishedRound) {
      sink.on_round();
    } else {
      decoder.decode(whole, sink);
    }
  }
}

}  // namespace pmucheck::perfdata
