#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/mapping.h"

namespace pmucheck {

/// Appends to `out` the bytes from `tail` to `head`, which count on past the end of `data`.
void read_ring(std::string_view data, uint64_t tail, uint64_t head, std::string& out);

/// Appends the whole records that an overwritten ring still holds, the oldest first.
void read_overwritten(std::string_view data, uint64_t head, bool backward, std::string& out);

/// The ring that an event writes its records to.
class Ring {
 public:
  /// A ring of about `bytes`; nothing if locked memory is short.
  static std::optional<Ring> map(int fd, size_t bytes, bool overwrites);

  /// Moves the records that have been written to the end of `out`.
  void drain(std::string& out);
  /// Copies those of a ring that overwrites, which nothing may be writing to.
  void snapshot(bool backward, std::string& out) const;
  /// The most bytes that it has held since the last call.
  uint64_t take_peak();
  [[nodiscard]] size_t size() const { return mapping_.size() - page_size(); }
  [[nodiscard]] int fd() const { return fd_; }

 private:
  Ring(int fd, Mapping mapping) : fd_(fd), mapping_(std::move(mapping)) {}

  int fd_;
  Mapping mapping_;
  uint64_t peak_ = 0;
};

}  // namespace pmucheck
