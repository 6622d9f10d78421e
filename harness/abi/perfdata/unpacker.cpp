#include <zstd.h>

#include <new>

#include "abi/perfdata/record_stream.h"

namespace pmucheck::perfdata {

Unpacker::Unpacker()
    : context_(ZSTD_createDCtx(), ZSTD_freeDCtx),
      buffer_(192 << 10, '\0'),
      plain_(buffer_.data(), buffer_.data()) {
  if (!context_) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, kMostWindowLog);
}

void Unpacker::feed(std::string_view packed) {
  packed_ = packed;
  packed_used_ = 0;
  drained_ = false;
}

std::string_view Unpacker::unpack(size_t least) {
  if (drained_) return plain_;
  std::memmove(buffer_.data(), plain_.data(), plain_.size());
  ZSTD_outBuffer out{buffer_.data(), buffer_.size(), plain_.size()};
  ZSTD_inBuffer in{packed_.data(), packed_.size(), packed_used_};
  while (out.pos < least && !drained_) {
    const size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(status) != 0) {
      throw Malformed(std::string("zstd cannot unpack a compressed record: ") +
                      ZSTD_getErrorName(status));
    }
    // With a full buffer, zstd may be holding more back.
    drained_ = in.pos == in.size && out.pos < out.size;
  }
  packed_used_ = in.pos;
  plain_ = {buffer_.data(), out.pos};
  return plain_;
}

}  // namespace pmucheck::perfdata
