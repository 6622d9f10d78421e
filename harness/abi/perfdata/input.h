#pragma once

#include <limits>
#include <memory>

#include "abi/records/bytes.h"
#include "base/file.h"

namespace pmucheck::perfdata {

/// The bytes of a file or a pipe, through a buffer of fixed size.
class Input {
 public:
  static constexpr uint64_t kNoEnd = std::numeric_limits<uint64_t>::max();

  /// "-" is standard input. Throws InputError.
  explicit Input(const Path& path);

  /// What is buffered from offset() on. It holds until the next peek() or skip().
  [[nodiscard]] std::string_view buffered() const { return buffered_; }
  /// Gives buffered(), after reading until that has `least` bytes (up to 64 KiB) or the input has
  /// ended.
  std::string_view peek(size_t least);
  /// Drops bytes that are buffered.
  void consume(size_t size) { buffered_.remove_prefix(size); }
  /// Drops any number of bytes; false if the input ends first.
  bool skip(uint64_t size);
  [[nodiscard]] uint64_t offset() const { return read_to_ - buffered_.size(); }

  /// Copies a pipe to a temporary file, for size(), read_at() and select(). Call it at offset 0.
  void make_seekable();
  [[nodiscard]] uint64_t size() const { return size_.value_or(0); }
  /// Nothing if the file ends first, so a wrong `size` allocates nothing.
  [[nodiscard]] std::optional<std::string> read_at(uint64_t offset, uint64_t size) const;
  /// Goes on from `begin`, and lets the input end at `end`.
  void select(uint64_t begin, uint64_t end);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Throws the InputError for damage at `offset`.
  [[noreturn]] void reject(uint64_t offset, const std::string& cause) const;
  /// Runs `read`, and rejects what it finds malformed.
  template <typename Read>
  void reading_at(uint64_t offset, Read read) const {
    try {
      read();
    } catch (const Malformed& error) {
      reject(offset, error.what());
    }
  }

 private:
  size_t read_some(char* to, size_t most, uint64_t offset) const;

  std::string name_;
  Fd file_;
  std::optional<uint64_t> size_;    // absent for a pipe
  std::unique_ptr<char[]> buffer_;  // NOLINT(*-avoid-c-arrays): a vector would clear it first
  std::string_view buffered_;
  uint64_t read_to_ = 0;
  uint64_t end_ = kNoEnd;
};

}  // namespace pmucheck::perfdata
