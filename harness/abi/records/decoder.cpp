#include "abi/records/decoder.h"

namespace pmucheck {
namespace {

namespace field = abi::sample;

constexpr const char* kSampleRecord = "a SAMPLE record";

size_t bytes_of_fields(uint64_t sample_type, uint64_t fields) {
  return 8 * SampleLayout::words_in(sample_type & fields);
}

[[noreturn, gnu::cold, gnu::noinline]] void reject_stray_sample(std::optional<uint64_t> id) {
  if (!id) throw Malformed("a sample comes before any event is described");
  throw Malformed("a sample has the id " + std::to_string(*id) + ", which belongs to no event");
}

Mmap take_mapping(Cursor& in, uint32_t type, uint16_t misc) {
  const uint32_t pid = in.u32();
  in.u32();
  Mmap mapping{pid, in.u64(), in.u64(), (misc & abi::misc::kMmapData) != 0};
  in.take(std::min<size_t>(in.left(), type == abi::record::kMmap2 ? 40 : 8));
  const std::string_view name = mapping.name = in.text(in.left());
  mapping.is_anonymous = std::ranges::any_of(
      std::array{"//anon", "[anon", "[heap]", "/memfd:", "/dev/zero", "/anon_hugepage", "/SYSV"},
      [&](const char* start) { return name.starts_with(start); });
  return mapping;
}

[[noreturn, gnu::cold, gnu::noinline]] void reject_leftover(const char* what, size_t bytes) {
  throw Malformed(what + (" has " + std::to_string(bytes)) + " bytes after its last field");
}

}  // namespace

size_t sample_id_size(const Attr& attr) {
  if (!attr.has(abi::flag::kSampleIdAll)) return 0;
  return bytes_of_fields(attr.sample_type, field::kSampleId);
}

Decoder::Decoder(const std::vector<Event>& events, std::endian order, Writer writer)
    : order_(order),
      writer_(writer),
      samples_(kSamplesAtOnce, Sample{.order = order}),
      arrays_(kSamplesAtOnce) {
  for (const Event& event : events) add_event(event);
}

void Decoder::add_event(const Event& event) {
  for (const uint64_t id : event.ids) add_id(id, layouts_.size());
  const size_t leader = std::min(event.leader, leaders_.size());
  layouts_.emplace_back(event);
  leaders_.push_back(leader);
  if ((event.attr.branch_sample_type & abi::branch::kCounters) != 0 ||
      layouts_[leader].has_branch_counters()) {
    for (size_t each = leader; each < layouts_.size(); ++each) {
      if (leaders_[each] == leader) layouts_[each].expect_branch_counters();
    }
  }
  const Attr& first = layouts_[0].attr();
  if (first.samples(field::kIdentifier)) {
    sample_id_offset_ = 0;
  } else if (first.samples(field::kId)) {
    sample_id_offset_ =
        bytes_of_fields(first.sample_type, field::kIp | field::kTid | field::kTime | field::kAddr);
  }
}

void Decoder::decode_all(std::string_view records, Sink& sink) {
  Cursor in(records, order_, "the last record");
  while (in.left() > 0) {
    Cursor header = in;
    header.take(6);
    decode(in.take(header.u16()), sink);
  }
}

void Decoder::decode(std::string_view record, Sink& sink) {
  const RecordHeader header = header_of(record, order_);
  record.remove_prefix(abi::record::kHeaderSize);
  if (header.type == abi::record::kSample) {
    decode_sample(record, header.misc, sink);
  } else if (header.type == abi::record::kCallchainDeferred && writer_ == Writer::kTool) {
    decode_deferred_chain(record, sink);
  } else {
    decode_side_band(header.type, header.misc, record, sink);
  }
}

[[gnu::noinline]] size_t Decoder::look_up(uint64_t id) const {
  const auto found = event_of_id_.find(id);
  return found == event_of_id_.end() ? kNoEvent : found->second;
}

inline size_t Decoder::find_event(uint64_t id, size_t otherwise) {
  // Samples come a ring at a time, so most have the id of the one before, and need no division.
  if (found_[last_found_].id != id) last_found_ = id % found_.size();
  Found& found = found_[last_found_];
  if (found.id != id || found.event == kNoEvent) found = {id, look_up(id)};
  return found.event == kNoEvent ? otherwise : found.event;
}

inline Decoder::Owner Decoder::owner_of(Cursor body) {
  if (layouts_.empty()) reject_stray_sample(std::nullopt);
  if (!sample_id_offset_ ||
      (layouts_.size() == 1 && (writer_ == Writer::kKernel || event_of_id_.empty())))
    return {};
  body.take(*sample_id_offset_);
  const uint64_t id = body.u64();
  if (const size_t event = find_event(id, kNoEvent); event != kNoEvent) return {event};
  if (writer_ == Writer::kKernel) reject_stray_sample(id);
  return {.stray_id = id};
}

inline void Decoder::require_end(const Cursor& in, const char* what) const {
  if (writer_ == Writer::kKernel && in.left() > 0) reject_leftover(what, in.left());
}

inline void Decoder::fill(size_t place, Owner owner, uint16_t misc, Cursor body) {
  Sample& sample = samples_[place];
  const SampleLayout& layout = layouts_[owner.event];
  // Fields that are about to be set again need no clearing.
  if (sample.event != owner.event && !layout.sets_the_fields_of(layouts_[sample.event]))
    sample = {.order = order_};
  sample.event = owner.event;
  sample.stray = owner.stray_id != 0;
  sample.misc = misc;
  sample.size = static_cast<uint16_t>(abi::record::kHeaderSize + body.left());
  sample.id = 0;
  layout.take(body, sample, arrays_[place]);
  require_end(body, kSampleRecord);
  sample.spare = static_cast<uint16_t>(body.left());
}

[[gnu::flatten]] void Decoder::decode_sample(std::string_view body, uint16_t misc, Sink& sink) {
  const Cursor in(body, order_, kSampleRecord);
  const Owner owner = owner_of(in);
  // Among several events, a stray sample's fields are unknown.
  if (owner.stray_id != 0 && layouts_.size() > 1) {
    sink.on_other({{.id = owner.stray_id}, abi::record::kSample});
    return;
  }
  fill(0, owner, misc, in);
  sink.on_sample(samples_[0]);
}

/// Moves samples from the front of `bytes` to samples_, and gives their number.
template <std::endian kOrder>
[[gnu::flatten, gnu::noinline]] size_t Decoder::take_samples(std::string_view& bytes) {
  using abi::record::kHeaderSize;
  size_t taken = 0;
  std::string_view rest = bytes;
  for (; taken < kSamplesAtOnce && rest.size() >= kHeaderSize; ++taken) {
    const RecordHeader header = header_of(rest, kOrder);
    if (header.type != abi::record::kSample || header.size < kHeaderSize ||
        header.size > rest.size())
      break;
    const Cursor body(rest.substr(kHeaderSize, header.size - kHeaderSize), kOrder, kSampleRecord);
    try {
      const Owner owner = owner_of(body);
      if (owner.stray_id != 0) break;
      fill(taken, owner, header.misc, body);
    } catch (const Malformed&) {
      break;  // decode() will say why, to a caller that knows this record's offset
    }
    rest.remove_prefix(header.size);
  }
  bytes = rest;
  return taken;
}

size_t Decoder::decode_samples(std::string_view bytes, Sink& sink) {
  const size_t size = bytes.size();
  for (size_t taken = kSamplesAtOnce; taken == kSamplesAtOnce;) {
    taken = order_ == std::endian::little ? take_samples<std::endian::little>(bytes)
                                          : take_samples<std::endian::big>(bytes);
    if (taken > 0) sink.on_samples(Samples(samples_).first(taken));
  }
  return size - bytes.size();
}

/// Cuts the sample_id fields off the end of `body`.
Origin Decoder::take_origin(std::string_view& body) {
  if (layouts_.empty() || !layouts_[0].attr().has(abi::flag::kSampleIdAll)) return {};
  const auto tail = [&](size_t size) {
    Cursor in(body, order_, "a side-band record");
    in.require(size, 1);
    in.take(body.size() - size);
    return in;
  };
  size_t event = 0;
  if (sample_id_offset_) {
    const Attr& first = layouts_[0].attr();
    const size_t after_id = bytes_of_fields(first.sample_type, field::kStreamId | field::kCpu);
    const size_t from_end = first.samples(field::kIdentifier) ? 8 : 8 + after_id;
    event = find_event(tail(from_end).u64(), 0);
  }
  const SampleLayout& layout = layouts_[event];
  Cursor in = tail(sample_id_size(layout.attr()));
  body.remove_suffix(in.left());
  return layout.attr().has(abi::flag::kSampleIdAll) ? layout.take_sample_id(in, event)
                                                    : Origin{.event = event};
}

/// 0 for a record that a tool made up, whose sample_id is zeros, short or missing.
uint64_t Decoder::time_in_sample_id(std::string_view body) {
  constexpr size_t kLeastFields = 16;
  try {
    const uint64_t time = take_origin(body).time;
    return body.size() >= kLeastFields ? time : 0;
  } catch (const Malformed&) {
    return 0;
  }
}

void Decoder::decode_deferred_chain(std::string_view body, Sink& sink) {
  const size_t size = abi::record::kHeaderSize + body.size();
  Origin origin = take_origin(body);
  origin.size = static_cast<uint16_t>(size);
  Cursor in(body, order_, "a CALLCHAIN_DEFERRED record");
  in.u64();  // the cookie
  std::vector<uint64_t> copy;
  sink.on_other({origin, abi::record::kCallchainDeferred, take_callchain(in, order_, copy)});
}

void Decoder::decode_side_band(uint32_t type, uint16_t misc, std::string_view body, Sink& sink) {
  namespace record = abi::record;
  constexpr const char* kWhat = "a side-band record";
  const bool loses = type == record::kLost || type == record::kLostSamples;
  const bool throttles = type == record::kThrottle || type == record::kUnthrottle;
  const bool switches = type == record::kSwitch || type == record::kSwitchCpuWide;
  // A tool's sample_id can be short or missing, so its fixed fields are taken from the whole body.
  const bool by_kernel = writer_ == Writer::kKernel;
  std::string_view own_fields = body;
  Origin origin = by_kernel || loses || throttles || switches ? take_origin(own_fields) : Origin{};
  origin.size = static_cast<uint16_t>(record::kHeaderSize + body.size());
  if (by_kernel) sink.on_raw({origin, type, misc, own_fields, order_});
  Cursor in(by_kernel ? own_fields : body, order_, kWhat);
  const auto take_id = [&] {
    origin.id = in.u64();
    origin.event = find_event(origin.id, origin.event);
  };
  if (type == record::kComm) {
    origin.pid = in.u32();
    origin.tid = in.u32();
    if (!by_kernel) origin.time = time_in_sample_id(body);
    sink.on_comm({origin, in.text(in.left()), (misc & abi::misc::kCommExec) != 0});
  } else if (type == record::kFork || type == record::kExit) {
    origin.pid = in.u32();
    const uint32_t parent_pid = in.u32();
    origin.tid = in.u32();
    const uint32_t parent_tid = in.u32();
    if (by_kernel || in.left() >= 8) origin.time = in.u64();
    sink.on_task({origin, type == record::kExit, parent_tid, parent_pid});
  } else if (loses) {
    if (type == record::kLost) take_id();
    const bool only_samples = type == record::kLostSamples;
    sink.on_lost(
        {origin, in.u64(), only_samples, only_samples && (misc & abi::misc::kFilteredByBpf) != 0});
  } else if (throttles) {
    origin.time = in.u64();
    take_id();
    origin.stream_id = in.u64();
    sink.on_throttle({origin, type == record::kThrottle});
  } else if (switches) {
    if (by_kernel && type == record::kSwitchCpuWide) in.u64();  // the other task
    sink.on_switch(
        {origin, (misc & abi::misc::kSwitchOut) != 0, (misc & abi::misc::kPreempt) != 0});
  } else {
    if (!by_kernel && (type == record::kMmap || type == record::kMmap2) && in.left() >= 24)
      sink.on_mmap(take_mapping(in, type, misc));
    in.take(in.left());
    sink.on_other({origin, type});
  }
  require_end(in, kWhat);
}

}  // namespace pmucheck
