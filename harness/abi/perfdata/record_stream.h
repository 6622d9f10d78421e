#pragma once

#include "abi/perfdata/description.h"
#include "abi/perfdata/format.h"
#include "abi/perfdata/input.h"
#include "abi/records/decoder.h"

struct ZSTD_DCtx_s;

namespace pmucheck::perfdata {

/// How the records lie in an input.
struct Layout {
  bool pipe = false;         // the description is among the records, and text may follow them
  bool threads = false;      // more records are in the files data.N beside this one
  bool bounded = false;      // the records are known to end where the input does
  uint64_t data_offset = 0;  // of a file
  uint64_t data_size = 0;
  std::string partial;  // why the header shows that the recording is not whole
};

/// Reads the header, and of a file the attrs and features too. Leaves `input` at the first record.
Layout read_header(Input& input, Description& description);

/// Unpacks the one zstd stream that runs through a file's compressed records, a buffer at a time.
class Unpacker {
 public:
  Unpacker();

  /// Takes the next piece of the stream, after peek() has fallen short.
  void feed(std::string_view packed);
  /// The unpacked bytes: at least `least` (up to 64 KiB), unless that takes another piece.
  /// Throws Malformed.
  std::string_view peek(size_t least) { return plain_.size() >= least ? plain_ : unpack(least); }
  void consume(size_t size) { plain_.remove_prefix(size); }
  [[nodiscard]] std::string_view buffered() const { return plain_; }

 private:
  std::string_view unpack(size_t least);

  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
  std::string packed_;
  size_t packed_used_ = 0;
  bool drained_ = true;
  std::string buffer_;
  std::string_view plain_;
};

/// How a recording ended.
struct Ending {
  std::string partial;  // why it is not whole; empty if it is
  Strings warnings;
  bool size_wraps = false;  // It is partial since the kernel gave a sample a size that wrapped.
};

/// Cuts an input into records. It unpacks compressed ones, and passes over the payloads that
/// follow a record without counting in its size.
class RecordStream {
 public:
  RecordStream(Input input, std::endian order, Layout layout)
      : input_(std::move(input)), order_(order), layout_(std::move(layout)) {}

  /// The next whole record, which holds until the next call; empty at the end. Throws Malformed.
  std::string_view next() {
    const std::string_view bytes = input_.buffered();
    if (plain_ && bytes.size() >= abi::record::kHeaderSize) {
      const RecordHeader header = header_of(bytes, order_);
      if (header.type < record::kFirstOfWriters && header.size >= abi::record::kHeaderSize &&
          header.size <= bytes.size()) {
        offset_ = input_.offset();
        input_.consume(header.size);
        return bytes.substr(0, header.size);
      }
    }
    return next_of_any_kind();
  }

  /// The records that next() would give, as far as they are buffered; the last may be cut off.
  [[nodiscard]] std::string_view ahead() const {
    if (unpacked_) return unpacker_->buffered();
    return plain_ ? input_.buffered() : std::string_view();
  }
  /// Drops whole records from the front of ahead().
  void consume(size_t size) { unpacked_ ? unpacker_->consume(size) : input_.consume(size); }

  /// Runs `read`, and rejects what it finds malformed, at the offset of the last record.
  template <typename Read>
  void reading(Read read) const {
    try {
      read();
    } catch (const Malformed& error) {
      input_.reject(offset_,
                    error.what() + std::string(unpacked_ ? " (inside a compressed record)" : ""));
    }
  }
  /// Of the last record, or of the compressed one that held it.
  [[nodiscard]] uint64_t offset() const { return offset_; }
  /// Known once next() has come to the end.
  [[nodiscard]] const Ending& ending() const { return ending_; }

 private:
  std::string_view next_of_any_kind();
  std::string_view next_stored();
  std::string_view next_unpacked();
  void pass_over_text();
  std::string_view end_inside_record();

  Input input_;
  std::endian order_;
  Layout layout_;
  std::unique_ptr<Unpacker> unpacker_;
  bool plain_ = true;      // nothing waits to be unpacked or passed over
  bool unpacked_ = false;  // the last record came out of a compressed one
  uint64_t payload_ = 0;   // the bytes that follow the last record
  uint64_t offset_ = 0;    // of the last record, or of the one that held it
  Ending ending_;
};

}  // namespace pmucheck::perfdata
