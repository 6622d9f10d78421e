#pragma once

#include <unordered_map>

#include "abi/records/sample_layout.h"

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
  /// Decodes the samples with which `bytes` begin, faster than decode() would, and gives their
  /// size. It stops before a record of another type, one that is cut off, and a malformed one.
  size_t decode_samples(std::string_view bytes, Sink& sink);

  /// Learns of one more event.
  void add_event(const Event& event);
  /// Learns an id that the events did not list.
  void add_id(uint64_t id, size_t event) {
    event_of_id_[id] = event;
    found_[id % found_.size()] = {};
  }

 private:
  static constexpr size_t kNoEvent = SIZE_MAX;
  struct Found {
    uint64_t id = 0;
    size_t event = kNoEvent;
  };
  /// What a sample's id says.
  struct Owner {
    size_t event = 0;
    uint64_t stray_id = 0;  // if it belongs to no event
  };

  size_t find_event(uint64_t id, size_t otherwise);
  [[nodiscard]] size_t look_up(uint64_t id) const;
  Owner owner_of(Cursor body);
  template <std::endian kOrder>
  size_t take_samples(std::string_view& bytes);
  void decode_sample(std::string_view body, uint16_t misc, Sink& sink);
  void fill(size_t place, Owner owner, uint16_t misc, Cursor body);
  void require_end(const Cursor& in, const char* what) const;
  Origin take_origin(std::string_view& body);
  uint64_t time_in_sample_id(std::string_view body);
  void decode_deferred_chain(std::string_view body, Sink& sink);
  void decode_side_band(uint32_t type, uint16_t misc, std::string_view body, Sink& sink);

  // Enough to spread the cost of a call to each check, and few enough for the L1 cache.
  static constexpr size_t kSamplesAtOnce = 32;

  std::vector<SampleLayout> layouts_;  // by event
  std::vector<size_t> leaders_;
  std::endian order_;
  Writer writer_;
  std::unordered_map<uint64_t, size_t> event_of_id_;
  std::array<Found, 251> found_{};  // caches event_of_id_; a prime, as ids rise by the CPU count
  size_t last_found_ = 0;
  std::optional<size_t> sample_id_offset_;  // of the id in a sample; the same for all events
  std::vector<Sample> samples_;
  std::vector<SampleArrays> arrays_;  // of each of samples_
};

}  // namespace pmucheck
