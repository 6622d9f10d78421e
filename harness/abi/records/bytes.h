#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pmucheck {

/// Bytes that are not what the format says. Whoever knows the offset adds it.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename T>
constexpr T in_order(T value, std::endian order) {
  if (order == std::endian::native) return value;
  if constexpr (sizeof(T) == 8) return __builtin_bswap64(value);
  if constexpr (sizeof(T) == 4) return __builtin_bswap32(value);
  if constexpr (sizeof(T) == 2) return __builtin_bswap16(value);
  return value;
}

/// Takes fields from bytes that are known to hold them. Cursor::words() makes one.
class Words {
 public:
  [[gnu::always_inline]] uint32_t u32() { return number<uint32_t>(); }
  [[gnu::always_inline]] uint64_t u64() { return number<uint64_t>(); }

 private:
  friend class Cursor;
  Words(const char* next, std::endian order) : next_(next), order_(order) {}

  template <typename T>
  [[gnu::always_inline]] T number() {
    T value;
    std::memcpy(&value, next_, sizeof value);
    next_ += sizeof value;
    return in_order(value, order_);
  }

  const char* next_;
  std::endian order_;
};

/// Takes fields from the front of some bytes, never past their end.
class Cursor {
 public:
  /// `what` names the bytes in errors, as in "a SAMPLE record".
  Cursor(std::string_view bytes, std::endian order, const char* what)
      : bytes_(bytes), order_(order), what_(what) {}

  uint16_t u16() { return number<uint16_t>(); }
  uint32_t u32() { return number<uint32_t>(); }
  uint64_t u64() { return number<uint64_t>(); }

  std::string_view take(uint64_t size) {
    require(size, 1);
    const std::string_view taken(bytes_.begin(), bytes_.begin() + size);
    bytes_.remove_prefix(size);
    return taken;
  }
  /// `count` entries of `each` words, for the price of one bounds check.
  Words words(uint64_t count, size_t each = 1) {
    uint64_t size = 0;
    if (__builtin_mul_overflow(count, 8 * each, &size)) too_short(what_);
    return {take(size).begin(), order_};
  }
  /// Text in a field of `size` bytes, up to its first NUL.
  std::string_view text(uint64_t size) {
    const std::string_view field = take(size);
    return field.substr(0, field.find('\0'));
  }
  /// Call this before a count from the input sizes anything.
  void require(uint64_t count, size_t each) const {
    if (count > bytes_.size() / each) too_short(what_);
  }
  [[nodiscard]] size_t left() const { return bytes_.size(); }

 private:
  template <typename T>
  [[gnu::always_inline]] T number() {
    return Words(take(sizeof(T)).begin(), order_).number<T>();
  }
  // Static, so that a cursor's address does not escape and it can live in registers.
  [[noreturn, gnu::cold, gnu::noinline]] static void too_short(const char* what) {
    throw Malformed(std::string(what) + " ends before its fields do");
  }

  std::string_view bytes_;
  std::endian order_;
  const char* what_;
};

/// Appends fields in a byte order.
class Packer {
 public:
  explicit Packer(std::endian order) : order_(order) {}

  Packer& u16(uint64_t value) { return number(static_cast<uint16_t>(value)); }
  Packer& u32(uint64_t value) { return number(static_cast<uint32_t>(value)); }
  Packer& u64(uint64_t value) { return number(value); }
  Packer& raw(std::string_view bytes) {
    bytes_ += bytes;
    return *this;
  }
  /// Text, a NUL, and more NULs up to a multiple of eight.
  Packer& text(std::string_view text) {
    bytes_ += text;
    bytes_.append(padded_size(text) - text.size(), '\0');
    return *this;
  }
  static size_t padded_size(std::string_view text) { return ((text.size() / 8) + 1) * 8; }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  template <typename T>
  Packer& number(T value) {
    value = in_order(value, order_);
    return raw({reinterpret_cast<const char*>(&value), sizeof value});
  }

  std::endian order_;
  std::string bytes_;
};

}  // namespace pmucheck
