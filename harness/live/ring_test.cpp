#include "live/ring.h"

#include <gtest/gtest.h>

#include <random>

#include "base/error.h"

namespace pmucheck {
namespace {

TEST(Ring, WhatIsWrittenIsReadHoweverItWraps) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    std::mt19937_64 random(seed);
    std::string data(size_t{64} << (seed % 5), '\0');
    std::string written;
    std::string read;
    uint64_t head = seed % 2 == 0 ? random() : UINT64_MAX - 1000;
    for (int round = 0; round < 200; ++round) {
      const uint64_t tail = head;
      for (uint64_t left = random() % (data.size() + 1); left > 0; --left) {
        written += data[head++ % data.size()] = static_cast<char>(random());
      }
      read_ring(data, tail, head, read);
    }
    ASSERT_EQ(read, written) << "seed " << seed;
  }
}

TEST(Ring, AHeadBeyondTheRingIsAnError) {
  std::string read;
  EXPECT_THROW(read_ring(std::string(64, 'x'), 0, 65, read), HarnessError);
}

}  // namespace
}  // namespace pmucheck
