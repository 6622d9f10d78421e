#include "records/decoder.h"

#include <algorithm>
#include <array>
#include <string>

namespace pmucheck {
namespace {

namespace field = abi::sample;

size_t bytes_of_fields(uint64_t sample_type, uint64_t fields) {
  return 8 * static_cast<size_t>(std::popcount(sample_type & fields));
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
  const std::string_view name = in.take(in.left());
  mapping.is_anonymous = std::ranges::any_of(
      std::array{"//anon", "[anon", "[heap]", "/memfd:", "/dev/zero", "/anon_hugepage", "/SYSV"},
      [&](const char* start) { return name.starts_with(start); });
  return mapping;
}

[[noreturn, gnu::cold, gnu::noinline]] void reject_leftover(const char* what, size_t bytes) {
  throw Malformed(what + (" has " + std::to_string(bytes)) + " bytes after its last field");
}

Registers take_registers(Cursor& in, uint64_t mask) {
  constexpr uint64_t kHasSimd = 4;
  Registers registers{in.u64()};
  if (registers.abi != 0) registers.values = in.take(bytes_of_fields(mask, ~0ULL));
  if ((registers.abi & kHasSimd) == 0) return registers;
  // The number of vectors and the words in each, then the same of predicates.
  const std::array<uint64_t, 4> sizes = {in.u64(), in.u64(), in.u64(), in.u64()};
  for (const size_t kind : {0U, 2U}) {
    if (sizes.at(kind) == 0) continue;
    in.require(sizes.at(kind + 1), 8);
    if (sizes.at(kind + 1) > 0) in.require(sizes.at(kind), 8 * sizes.at(kind + 1));
    in.take(sizes.at(kind) * sizes.at(kind + 1) * 8);
  }
  return registers;
}

}  // namespace

ReadTimes decode_read(Cursor& in, uint64_t read_format, std::vector<Count>& counts) {
  const auto optional = [&](uint64_t bit) { return (read_format & bit) != 0 ? in.u64() : 0; };
  const bool group = (read_format & abi::format::kGroup) != 0;
  const uint64_t first = in.u64();  // the number of members, or the one value
  const ReadTimes times{optional(abi::format::kTimeEnabled), optional(abi::format::kTimeRunning)};
  if (group) in.require(first, 8);
  counts.resize(group ? first : 1);
  for (Count& count : counts) {
    count = {group ? in.u64() : first, optional(abi::format::kId), optional(abi::format::kLost)};
  }
  return times;
}

size_t sample_id_size(const Attr& attr) {
  if (!attr.has(abi::flag::kSampleIdAll)) return 0;
  return bytes_of_fields(attr.sample_type, field::kSampleId);
}

Decoder::Decoder(const std::vector<Event>& events, std::endian order, Writer writer)
    : order_(order), writer_(writer) {
  for (const Event& event : events) add_event(event);
}

void Decoder::add_event(const Event& event) {
  for (const uint64_t id : event.ids) add_id(id, attrs_.size());
  if (is_offcpu_event(event)) offcpu_event_ = attrs_.size();
  samples_.push_back({{.event = attrs_.size()}});
  samples_.back().order = order_;
  attrs_.push_back(event.attr);
  leaders_.push_back(std::min(event.leader, leaders_.size()));
  group_counts_branches_.push_back(false);
  if ((event.attr.branch_sample_type & abi::branch::kCounters) != 0)
    group_counts_branches_[leaders_.back()] = true;
  if (attrs_[0].samples(field::kIdentifier)) {
    sample_id_offset_ = 0;
  } else if (attrs_[0].samples(field::kId)) {
    sample_id_offset_ = bytes_of_fields(attrs_[0].sample_type,
                                        field::kIp | field::kTid | field::kTime | field::kAddr);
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
  } else {
    decode_side_band(header.type, header.misc, record, sink);
  }
}

[[gnu::noinline]] bool Decoder::look_up(uint64_t id) {
  const auto found = event_of_id_.find(id);
  if (found != event_of_id_.end()) last_found_ = *found;
  return found != event_of_id_.end();
}

std::optional<size_t> Decoder::find_event(uint64_t id) {
  const bool known = (last_found_ && last_found_->first == id) || look_up(id);
  return known ? std::optional(last_found_->second) : std::nullopt;
}

/// That of the record's event. Null if it has none, so that its fields are unknown.
Sample* Decoder::sample_for(std::string_view body, Sink& sink) {
  if (attrs_.empty()) reject_stray_sample(std::nullopt);
  Sample* first = samples_.data();
  const bool alone = attrs_.size() == 1;
  if (!sample_id_offset_ || (alone && (writer_ == Writer::kKernel || event_of_id_.empty())))
    return first;
  Cursor in(body, order_, "a SAMPLE record");
  in.take(*sample_id_offset_);
  const uint64_t id = in.u64();
  const auto event = find_event(id);
  if (!event && writer_ == Writer::kKernel) reject_stray_sample(id);
  first->stray = !event && id != 0;
  if (alone || !first->stray) return first + event.value_or(0);
  sink.on_other({{.id = id}, abi::record::kSample});
  return nullptr;
}

void Decoder::take_branches(Cursor& in, const Attr& attr, Sample& sample) {
  const uint64_t depth = in.u64();
  // When a PMU gives no stack at all, the kernel writes the 0 without the index.
  if ((attr.branch_sample_type & abi::branch::kHwIndex) != 0 && in.left() > 0) in.u64();
  in.require(depth, 24);
  branches_.resize(depth);
  // The two bits of `spec` follow 24 others, from the top down on a big-endian writer.
  const int spec_at = order_ == std::endian::little ? 24 : 38;
  for (Branch& branch : branches_)
    branch = {in.u64(), in.u64(), ((in.u64() >> spec_at) & 3) == abi::branch::kWrongPath};
  // Every stack of a group has the counters, if one of its events asks for them.
  if (group_counts_branches_[leaders_[sample.event]]) in.take(depth * 8);
  sample.branches = branches_;
}

template <size_t kRow>
void Decoder::take_field(Cursor& in, const Attr& attr, uint64_t wanted, Sample& sample) {
  using enum FieldForm;
  constexpr SampleField kField = kSampleFields[kRow];
  if ((wanted & kField.mask) == 0) return;
  // The two forms of the weight are one word.
  if (kField.mask == field::kWeightStruct && (wanted & field::kWeight) != 0) return;
  if constexpr (kField.form == kWord && kField.word != nullptr) {
    sample.*kField.word = in.u64();
  } else if constexpr (kField.form == kWord) {
    words_[std::countr_zero(kField.mask)] = in.u64();
    sample.words = words_;
  } else if constexpr (kField.form == kTask) {
    sample.pid = in.u32();
    sample.tid = in.u32();
  } else if constexpr (kField.form == kCpu) {
    sample.cpu = in.u32();
    in.u32();
  } else if constexpr (kField.form == kCounts) {
    const ReadTimes times = decode_read(in, attr.read_format, counts_);
    const bool has_running = (attr.read_format & abi::format::kTimeRunning) != 0;
    sample.waited = has_running ? times.enabled - std::min(times.enabled, times.running) : 0;
    sample.enabled = times.enabled;
    sample.counts = counts_;
    if (sample.id == 0 && !counts_.empty()) sample.id = counts_[0].id;
  } else if constexpr (kField.form == kCallchain) {
    const uint64_t depth = in.u64();
    in.require(depth, 8);
    callchain_.resize(depth);
    for (uint64_t& address : callchain_) address = in.u64();
    sample.callchain = callchain_;
  } else if constexpr (kField.form == kRaw) {
    sample.raw = in.take(in.u32());
    Cursor raw(sample.raw, order_, "an off-CPU payload");
    // Newer perf names the task that blocked here, and leaves the TID field to chance.
    if (sample.event == offcpu_event_ && raw.left() >= 8) {
      const uint64_t task = raw.u64();
      sample.pid = static_cast<uint32_t>(task);
      sample.tid = static_cast<uint32_t>(task >> 32);
    }
  } else if constexpr (kField.form == kBranches) {
    take_branches(in, attr, sample);
  } else if constexpr (kField.form == kUserRegisters) {
    sample.user_registers = take_registers(in, attr.sample_regs_user);
  } else if constexpr (kField.form == kInterruptRegisters) {
    sample.interrupt_registers = take_registers(in, attr.sample_regs_intr);
  } else if constexpr (kField.form == kStack) {
    sample.stack = in.take(in.u64());
    sample.stack_filled = sample.stack.empty() ? 0 : in.u64();
  } else {
    static_assert(kField.form == kSized);
    in.take(in.u64());
  }
}

/// Goes through the table at compile time, since this runs for every sample.
inline void Decoder::take_fields(Cursor& in, const Attr& attr, uint64_t wanted, Sample& sample) {
  [&]<size_t... kRows>(std::index_sequence<kRows...>) {
    (take_field<kRows>(in, attr, wanted, sample), ...);
  }(std::make_index_sequence<kSampleFields.size()>());
}

inline void Decoder::require_end(const Cursor& in, const char* what) const {
  if (writer_ == Writer::kKernel && in.left() > 0) reject_leftover(what, in.left());
}

[[gnu::flatten]] void Decoder::decode_sample(std::string_view body, uint16_t misc, Sink& sink) {
  Sample* const found = sample_for(body, sink);
  if (found == nullptr) return;
  Sample& sample = *found;
  sample.misc = misc;
  sample.size = static_cast<uint16_t>(abi::record::kHeaderSize + body.size());
  sample.id = 0;
  const Attr& attr = attrs_[sample.event];
  Cursor in(body, order_, "a SAMPLE record");
  take_fields(in, attr, attr.sample_type, sample);
  require_end(in, "a SAMPLE record");
  sample.spare = static_cast<uint16_t>(in.left());
  sink.on_sample(sample);
}

/// Cuts the sample_id fields off the end of `body`.
Origin Decoder::take_origin(std::string_view& body) {
  Origin origin;
  if (attrs_.empty() || !attrs_[0].has(abi::flag::kSampleIdAll)) return origin;
  const auto tail = [&](size_t size) {
    Cursor in(body, order_, "a side-band record");
    in.require(size, 1);
    in.take(body.size() - size);
    return in;
  };
  if (sample_id_offset_) {
    const size_t after_id = bytes_of_fields(attrs_[0].sample_type, field::kStreamId | field::kCpu);
    const size_t from_end = attrs_[0].samples(field::kIdentifier) ? 8 : 8 + after_id;
    origin.event = find_event(tail(from_end).u64()).value_or(0);
  }
  const Attr& attr = attrs_[origin.event];
  if (!attr.has(abi::flag::kSampleIdAll)) return origin;
  Cursor in = tail(sample_id_size(attr));
  body.remove_suffix(in.left());
  // The fields are in a sample's order, but for IDENTIFIER, which comes last.
  Sample fields{origin};
  take_fields(in, attr, attr.sample_type & field::kSampleId & ~field::kIdentifier, fields);
  if (attr.samples(field::kIdentifier)) fields.id = in.u64();
  return static_cast<const Origin&>(fields);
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
    origin.event = find_event(origin.id).value_or(origin.event);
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
