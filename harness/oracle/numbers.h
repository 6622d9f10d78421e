#pragma once

#include <cstdint>

namespace pmucheck {

inline double real(uint64_t number) { return static_cast<double>(number); }
/// Rounded down, and held to what fits.
inline uint64_t whole(double number) {
  if (number >= 0x1p63) return uint64_t{1} << 63;
  return number > 0 ? static_cast<uint64_t>(number) : 0;
}
inline double share(uint64_t part, uint64_t all) { return all == 0 ? 0 : real(part) / real(all); }
inline uint64_t distance(uint64_t a, uint64_t b) { return a > b ? a - b : b - a; }
/// How far `a` is above `b`, or 0.
inline uint64_t above(uint64_t a, uint64_t b) { return a > b ? a - b : 0; }
/// The sum, or the largest number if the sum does not fit.
inline uint64_t plus(uint64_t a, uint64_t b) { return a + b < a ? UINT64_MAX : a + b; }

}  // namespace pmucheck
