#include "abi/perfdata/record_stream.h"

#include <fmt/core.h>

namespace pmucheck::perfdata {
namespace {

using abi::record::kHeaderSize;

/// Every record has NULs in its type, and no text has any.
bool could_be_text(std::string_view bytes) { return bytes.find('\0') == std::string_view::npos; }

bool is_compressed(uint32_t type) {
  return type == record::kCompressed || type == record::kCompressed2;
}

void require_sound_size(const RecordHeader& header) {
  if (header.size >= kHeaderSize) return;
  throw Malformed(fmt::format("a record of type {} has the size {}, which is less than its header",
                              header.type, header.size));
}

uint64_t payload_after(std::string_view whole, std::endian order) {
  const uint32_t type = header_of(whole, order).type;
  Cursor in(whole.substr(kHeaderSize), order, "a record with a payload");
  if (type == record::kAuxtrace) return in.u64();
  // simpleperf puts its tracing data inside the record.
  return type == record::kTracingData && in.left() <= 8 ? in.u32() : 0;
}

}  // namespace

std::string_view RecordStream::next_of_any_kind() {
  while (true) {
    if (unpacked_) {
      if (const std::string_view whole = next_unpacked(); !whole.empty()) return whole;
      unpacked_ = false;
    }
    const std::string_view whole = next_stored();
    if (whole.empty()) {
      if (unpacker_ && !unpacker_->buffered().empty() && ending_.partial.empty()) {
        ending_.partial = "its compressed data ends inside a record";
      }
      return {};
    }
    const uint32_t type = header_of(whole, order_).type;
    payload_ = payload_after(whole, order_);
    plain_ = payload_ == 0 && !is_compressed(type);
    if (!is_compressed(type)) return whole;
    Cursor in(whole.substr(kHeaderSize), order_, "a compressed record");
    if (!unpacker_) unpacker_ = std::make_unique<Unpacker>();
    unpacker_->feed(in.take(type == record::kCompressed2 ? in.u64() : in.left()));
    unpacked_ = true;
  }
}

std::string_view RecordStream::next_unpacked() {
  std::string_view bytes = unpacker_->peek(kHeaderSize);
  if (bytes.size() < kHeaderSize) return {};
  const RecordHeader header = header_of(bytes, order_);
  require_sound_size(header);
  if (is_compressed(header.type)) throw Malformed("compressed records are nested");
  bytes = unpacker_->peek(header.size);
  if (bytes.size() < header.size) return {};
  unpacker_->consume(header.size);
  return bytes.substr(0, header.size);
}

std::string_view RecordStream::next_stored() {
  if (!input_.skip(std::exchange(payload_, 0))) return end_inside_record();
  offset_ = input_.offset();
  std::string_view bytes = input_.peek(kHeaderSize);
  if (bytes.empty()) return {};
  // One byte alone could as well be the start of a record.
  if (layout_.pipe && bytes.size() > 1 && could_be_text(bytes.substr(0, kHeaderSize))) {
    pass_over_text();
    return {};
  }
  if (bytes.size() < kHeaderSize) return end_inside_record();
  const RecordHeader header = header_of(bytes, order_);
  // A writer that dies while it ends the file leaves a hole after the records.
  if (!layout_.bounded && !layout_.partial.empty() && header.type == 0 && header.size == 0)
    return {};
  require_sound_size(header);
  bytes = input_.peek(header.size);
  if (bytes.size() < header.size) return end_inside_record();
  input_.consume(header.size);
  return bytes.substr(0, header.size);
}

void RecordStream::pass_over_text() {
  constexpr size_t kMostQuoted = 60;
  const std::string_view start = input_.buffered();
  const std::string quoted = printable(start.substr(0, std::min(start.find('\n', 1), kMostQuoted)));
  for (std::string_view bytes = start; !bytes.empty(); bytes = input_.peek(1)) {
    if (!could_be_text(bytes)) {
      throw Malformed(fmt::format(
          "text ('{}') stands among the records, as when a workload prints into perf's pipe",
          quoted));
    }
    input_.consume(bytes.size());
  }
  ending_.warnings.push_back(
      fmt::format("{} bytes of text follow the last record, at offset {}: '{}'",
                  grouped(input_.offset() - offset_), offset_, quoted));
}

std::string_view RecordStream::end_inside_record() {
  if (layout_.bounded) throw Malformed("a record runs past the end of the data");
  input_.consume(input_.buffered().size());
  ending_.partial = fmt::format("it is cut short inside the record at offset {}", offset_);
  return {};
}

}  // namespace pmucheck::perfdata
