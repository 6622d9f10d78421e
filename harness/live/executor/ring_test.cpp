#include <gtest/gtest.h>

#include <random>

#include "abi/records/bytes.h"
#include "live/executor/counters.h"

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

TEST(Ring, AnOverwrittenOneGivesItsNewestRecordsInOrder) {
  constexpr size_t kRing = 256, kRecord = 24;
  for (const bool backward : {false, true}) {
    for (size_t records = 0; records < 40; ++records) {
      std::string data(kRing, '\0');
      std::string written;
      uint64_t head = 0;
      for (size_t i = 0; i < records; ++i) {
        const std::string record =
            Packer(std::endian::native).u32(9).u16(0).u16(kRecord).u64(i).u64(~i).bytes();
        const uint64_t at = backward ? head -= kRecord : std::exchange(head, head + kRecord);
        for (size_t byte = 0; byte < kRecord; ++byte) data[(at + byte) % kRing] = record[byte];
        written += record;
      }
      std::string read;
      read_overwritten(data, head, backward, read);
      EXPECT_EQ(read,
                written.substr(written.size() - (std::min(records, kRing / kRecord) * kRecord)));
    }
  }
}

TEST(Ring, AHeadBeyondTheRingIsAnError) {
  std::string read;
  EXPECT_THROW(read_ring(std::string(64, 'x'), 0, 65, read), Malformed);
}

}  // namespace
}  // namespace pmucheck
