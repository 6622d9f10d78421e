#pragma once

#include <memory>
#include <string>
#include <string_view>

struct ZSTD_DCtx_s;

namespace pmucheck::perfdata {

/// Unpacks the one zstd stream that runs through a file's compressed records, a buffer at a time.
class Unpacker {
 public:
  Unpacker();

  /// Gives it the next piece of the stream, after peek() has fallen short.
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

}  // namespace pmucheck::perfdata
