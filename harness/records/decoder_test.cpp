// Synthetic records for the decoder's special cases. perfdata's round trips cover every field.

#include "records/decoder.h"

#include <gtest/gtest.h>

namespace pmucheck {
namespace {

struct LastRecords final : Sink {
  void on_sample(const Sample& each) override { sample = each; }
  void on_switch(const Switch& each) override { change = each; }
  Sample sample;
  Switch change;
};

class DecoderTest : public testing::TestWithParam<std::endian> {
 protected:
  static Packer body() { return Packer(GetParam()); }
  void decode(const std::vector<Event>& events, uint32_t type, const Packer& fields,
              uint16_t misc = 0) {
    Decoder(events, GetParam())
        .decode_all(
            body().u32(type).u16(misc).u16(8 + fields.bytes().size()).raw(fields.bytes()).bytes(),
            last_);
  }
  LastRecords last_;
};

TEST_P(DecoderTest, AnOffcpuSampleTakesItsTaskFromThePayload) {
  Event event{.name = "offcpu-time",
              .attr = {.type = abi::type::kSoftware,
                       .config = abi::software::kBpfOutput,
                       .sample_type = abi::sample::kTid | abi::sample::kRaw}};
  const Packer fields = body().u32(1).u32(2).u32(12).u64((uint64_t{44} << 32) | 33).u32(0);
  decode({event}, abi::record::kSample, fields);
  EXPECT_EQ(std::pair(last_.sample.pid, last_.sample.tid), std::pair(33U, 44U));
  event.name = "bpf-output";
  decode({event}, abi::record::kSample, fields);
  EXPECT_EQ(last_.sample.tid, 2U);
}

TEST_P(DecoderTest, AnAbsentBranchStackHasNoIndex) {
  const Event event{.attr = {.sample_type = abi::sample::kIp | abi::sample::kBranchStack,
                             .branch_sample_type = abi::branch::kHwIndex}};
  decode({event}, abi::record::kSample, body().u64(5).u64(0));
  EXPECT_EQ(last_.sample.ip, 5U);
}

TEST_P(DecoderTest, ASwitchTakesItsTaskFromTheEndOfTheRecord) {
  const Event event{.attr = {.sample_type = abi::sample::kTid | abi::sample::kTime,
                             .flags = abi::flag::kSampleIdAll}};
  decode({event}, abi::record::kSwitchCpuWide, body().u32(8).u32(9).u32(3).u32(4).u64(77),
         abi::misc::kSwitchOut);
  EXPECT_EQ(last_.change.tid, 4U);
  EXPECT_EQ(last_.change.time, 77U);
  EXPECT_TRUE(last_.change.out && !last_.change.preempted);
}

TEST_P(DecoderTest, ACountThatOutgrowsItsRecordIsMalformed) {
  for (const uint64_t field :
       {abi::sample::kRead, abi::sample::kCallchain, abi::sample::kBranchStack,
        abi::sample::kStackUser, abi::sample::kAux}) {
    const Event event{.attr = {.sample_type = field, .read_format = abi::format::kGroup}};
    EXPECT_THROW(decode({event}, abi::record::kSample, body().u64(1ULL << 61).u64(0)), Malformed);
  }
}

TEST_P(DecoderTest, ASampleOfNoEventIsMalformed) {
  const Event event{.attr = {.sample_type = abi::sample::kIdentifier}, .ids = {1}};
  EXPECT_THROW(decode({event, event}, abi::record::kSample, body().u64(2)), Malformed);
  EXPECT_THROW(decode({}, abi::record::kSample, body().u64(2)), Malformed);
}

INSTANTIATE_TEST_SUITE_P(BothOrders, DecoderTest,
                         testing::Values(std::endian::little, std::endian::big));

}  // namespace
}  // namespace pmucheck
