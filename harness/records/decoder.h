#pragma once

#include <array>
#include <bit>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "records/bytes.h"
#include "records/event.h"
#include "records/fields.h"

namespace pmucheck {

struct RecordHeader {
  uint32_t type = 0;
  uint16_t misc = 0;
  uint16_t size = 0;
};

[[gnu::always_inline]] inline RecordHeader header_of(std::string_view record, std::endian order) {
  Cursor in(record, order, "a record");
  in.require(abi::record::kHeaderSize, 1);
  return {in.u32(), in.u16(), in.u16()};
}

/// The bytes that end each record of this event, samples aside.
size_t sample_id_size(const Attr& attr);

struct ReadTimes {
  uint64_t enabled = 0;
  uint64_t running = 0;
};

/// Decodes what read(2) and PERF_SAMPLE_READ give, into `counts`.
ReadTimes decode_read(Cursor& in, uint64_t read_format, std::vector<Count>& counts);

/// Who wrote some records.
enum class Writer : uint8_t {
  kKernel,  // each has exactly the fields that its attr asks for
  kTool,    // perf and others pad records, and make some up with no sample_id
};

/// Turns the kernel's records into typed ones, for live rings and files alike.
class Decoder {
 public:
  Decoder(const std::vector<Event>& events, std::endian order, Writer writer);

  /// `record` is one whole record of a kernel's type, header included. Throws Malformed.
  void decode(std::string_view record, Sink& sink);
  /// The same for records that lie end to end.
  void decode_all(std::string_view records, Sink& sink);

  /// Learns of one more event.
  void add_event(const Event& event);
  /// Learns an id that the events did not list.
  void add_id(uint64_t id, size_t event) {
    event_of_id_[id] = event;
    last_found_.reset();
  }

 private:
  std::optional<size_t> find_event(uint64_t id);
  bool look_up(uint64_t id);
  Sample* sample_for(std::string_view body, Sink& sink);
  void decode_sample(std::string_view body, uint16_t misc, Sink& sink);
  template <size_t kRow>
  void take_field(Cursor& in, const Attr& attr, uint64_t wanted, Sample& sample);
  void take_fields(Cursor& in, const Attr& attr, uint64_t wanted, Sample& sample);
  void take_branches(Cursor& in, const Attr& attr, Sample& sample);
  void require_end(const Cursor& in, const char* what) const;
  Origin take_origin(std::string_view& body);
  uint64_t time_in_sample_id(std::string_view body);
  void decode_side_band(uint32_t type, uint16_t misc, std::string_view body, Sink& sink);

  std::vector<Attr> attrs_;
  std::vector<size_t> leaders_;
  std::vector<bool> group_counts_branches_;  // by leader
  // An event's samples all set the same fields, so each reuses one, which saves clearing it.
  std::vector<Sample> samples_;
  std::optional<size_t> offcpu_event_;
  std::endian order_;
  Writer writer_;
  std::unordered_map<uint64_t, size_t> event_of_id_;
  std::optional<std::pair<uint64_t, size_t>> last_found_;
  std::optional<size_t> sample_id_offset_;  // of the id in a sample; the same for all events
  std::vector<Count> counts_;
  std::vector<uint64_t> callchain_;
  std::vector<Branch> branches_;
  std::array<uint64_t, 64> words_{};
};

}  // namespace pmucheck
