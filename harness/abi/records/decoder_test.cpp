// Synthetic records for the decoder's special cases. perfdata's round trips cover every field.

#include "abi/records/decoder.h"

#include <gtest/gtest.h>

namespace pmucheck {
namespace {

struct LastRecords final : Sink {
  void on_sample(const Sample& each) override {
    sample = each;
    branches.assign(each.branches.begin(), each.branches.end());
  }
  void on_switch(const Switch& each) override { change = each; }
  void on_lost(const Lost& each) override { lost = each; }
  Sample sample;
  std::vector<Branch> branches;
  Switch change;
  Lost lost;
};

class DecoderTest : public testing::TestWithParam<std::endian> {
 protected:
  static Packer body() { return Packer(GetParam()); }
  void decode(const std::vector<Event>& events, uint32_t type, const Packer& fields,
              uint16_t misc = 0) {
    Decoder(events, GetParam(), writer_)
        .decode_all(
            body().u32(type).u16(misc).u16(8 + fields.bytes().size()).raw(fields.bytes()).bytes(),
            last_);
  }
  LastRecords last_;
  Writer writer_ = Writer::kTool;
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

TEST_P(DecoderTest, BranchCountersFollowTheStackIfAnyEventOfTheGroupAsksForThem) {
  using namespace abi::sample;
  const Event leader{.attr = {.sample_type = kIdentifier | kBranchStack | kStackUser}, .ids = {1}};
  Event member = leader;
  member.ids = {2};
  member.attr.branch_sample_type = abi::branch::kCounters;
  const Packer fields = body().u64(1).u64(1).u64(5).u64(6).u64(0).u64(1ULL << 40).u64(0);
  EXPECT_NO_THROW(decode({leader, member}, abi::record::kSample, fields));
  member.leader = 1;
  EXPECT_THROW(decode({leader, member}, abi::record::kSample, fields), Malformed);
}

TEST_P(DecoderTest, ABranchSaysWhetherItWasOnTheWrongPath) {
  const Event event{.attr = {.sample_type = abi::sample::kBranchStack}};
  const int spec = GetParam() == std::endian::little ? 24 : 38;
  decode({event}, abi::record::kSample,
         body().u64(2).u64(5).u64(6).u64(1ULL << spec).u64(7).u64(8).u64(3ULL << spec));
  EXPECT_TRUE(last_.branches.at(0).wrong_path);
  EXPECT_FALSE(last_.branches.at(1).wrong_path);
}

TEST_P(DecoderTest, SimdRegistersFollowTheGeneralOnes) {
  const Event event{.attr = {.sample_type = abi::sample::kRegsUser | abi::sample::kStackUser,
                             .sample_regs_user = 1}};
  const auto with_vectors = [&](uint64_t vectors) {
    decode({event}, abi::record::kSample,
           body().u64(2 | 4).u64(9).u64(vectors).u64(2).u64(0).u64(0).u64(~0ULL).u64(~0ULL).u64(0));
  };
  EXPECT_NO_THROW(with_vectors(1));
  EXPECT_THROW(with_vectors(1ULL << 60), Malformed);
}

TEST_P(DecoderTest, TheDropsOfABpfFilterAreToldFromLosses) {
  decode({Event{}}, abi::record::kLostSamples, body().u64(7), abi::misc::kFilteredByBpf);
  EXPECT_TRUE(last_.lost.filtered);
  decode({Event{}}, abi::record::kLostSamples, body().u64(7));
  EXPECT_FALSE(last_.lost.filtered);
}

TEST_P(DecoderTest, ACountThatOutgrowsItsRecordIsMalformed) {
  for (const uint64_t field :
       {abi::sample::kRead, abi::sample::kCallchain, abi::sample::kBranchStack,
        abi::sample::kStackUser, abi::sample::kAux}) {
    const Event event{.attr = {.sample_type = field, .read_format = abi::format::kGroup}};
    EXPECT_THROW(decode({event}, abi::record::kSample, body().u64(1ULL << 61).u64(0)), Malformed);
  }
}

TEST_P(DecoderTest, ASampleOfNoEventIsStrayInAFileAndMalformedLive) {
  const Event event{.attr = {.sample_type = abi::sample::kIdentifier}, .ids = {1}};
  decode({event}, abi::record::kSample, body().u64(2));
  EXPECT_TRUE(last_.sample.stray);
  writer_ = Writer::kKernel;
  EXPECT_THROW(decode({event, event}, abi::record::kSample, body().u64(2)), Malformed);
  EXPECT_THROW(decode({}, abi::record::kSample, body().u64(2)), Malformed);
}

TEST_P(DecoderTest, BytesAfterTheLastFieldAreMalformedIfTheKernelWroteThem) {
  const Event event{.attr = {.sample_type = abi::sample::kIp}};
  using namespace abi::record;
  for (const auto& [type, words] : std::vector<std::pair<uint32_t, size_t>>{{kSample, 1},
                                                                            {kLost, 2},
                                                                            {kThrottle, 3},
                                                                            {kFork, 3},
                                                                            {kSwitch, 0},
                                                                            {kSwitchCpuWide, 1}}) {
    const Packer exact = body().raw(std::string(8 * words, '\0'));
    writer_ = Writer::kKernel;
    EXPECT_NO_THROW(decode({event}, type, exact)) << type;
    EXPECT_THROW(decode({event}, type, Packer(exact).u64(0)), Malformed) << type;
    writer_ = Writer::kTool;
    EXPECT_NO_THROW(decode({event}, type, Packer(exact).u64(0))) << type;
  }
}

TEST_P(DecoderTest, TheCgroupLiesBetweenThePhysicalAddressAndThePageSize) {
  constexpr uint64_t kCgroup = 1 << 21;
  struct Word final : Sink {
    void on_sample(const Sample& sample) override { value = sample.word(kCgroup); }
    uint64_t value = 0;
  } word;
  const Event event{
      .attr = {.sample_type = abi::sample::kPhysAddr | kCgroup | abi::sample::kDataPageSize}};
  Decoder({event}, GetParam(), Writer::kKernel)
      .decode(body().u32(abi::record::kSample).u16(0).u16(32).u64(5).u64(6).u64(7).bytes(), word);
  EXPECT_EQ(word.value, 6U);
}

struct AllSamples final : Sink {
  void on_samples(Samples given) override {
    for (const Sample& sample : given)
      seen.push_back({sample.event, sample.ip, sample.callchain.empty() ? 0 : sample.callchain[0]});
  }
  std::vector<std::array<uint64_t, 3>> seen;
};

TEST_P(DecoderTest, SamplesThatComeTogetherShareNoField) {
  using namespace abi::sample;
  // The two ids are 251 apart, and so meet in the decoder's cache.
  const std::vector<Event> events = {
      {.attr = {.sample_type = kIdentifier | kIp}, .ids = {1}},
      {.attr = {.sample_type = kIdentifier | kCallchain}, .ids = {252}, .leader = 1}};
  Packer records = body();
  std::vector<std::array<uint64_t, 3>> expected;
  for (uint64_t i = 1; i <= 100; ++i) {
    records.u32(abi::record::kSample).u16(0);
    if (i % 3 == 0) {
      records.u16(24).u64(1).u64(i);
      expected.push_back({0, i, 0});
    } else {
      records.u16(32).u64(252).u64(1).u64(i);
      expected.push_back({1, 0, i});
    }
  }
  AllSamples all;
  EXPECT_EQ(Decoder(events, GetParam(), writer_).decode_samples(records.bytes(), all),
            records.bytes().size());
  EXPECT_EQ(all.seen, expected);
}

TEST_P(DecoderTest, DecodingSamplesStopsBeforeAnythingButAWholeSampleOfAnEvent) {
  using abi::record::kSample;
  const Event event{.attr = {.sample_type = abi::sample::kIdentifier | abi::sample::kIp},
                    .ids = {1}};
  const auto header = [](uint32_t type, uint16_t size) {
    return body().u32(type).u16(0).u16(size);
  };
  const std::string good = header(kSample, 24).u64(1).u64(7).bytes();
  for (const Packer& other :
       {header(abi::record::kLost, 24).u64(1).u64(7), header(kSample, 24).u64(2).u64(7),
        header(kSample, 16).u64(1), header(kSample, 0), header(kSample, 56)}) {
    AllSamples all;
    const std::string bytes = body().raw(good).raw(other.bytes()).raw(good).bytes();
    EXPECT_EQ(Decoder({event}, GetParam(), writer_).decode_samples(bytes, all), good.size());
    EXPECT_EQ(all.seen.size(), 1U);
  }
}

TEST_P(DecoderTest, ACountWhoseSizeWrapsIsMalformed) {
  const Event event{.attr = {.sample_type = abi::sample::kCallchain}};
  EXPECT_THROW(decode({event}, abi::record::kSample, body().u64((1ULL << 61) + 1).u64(5)),
               Malformed);
}

INSTANTIATE_TEST_SUITE_P(BothOrders, DecoderTest,
                         testing::Values(std::endian::little, std::endian::big));

}  // namespace
}  // namespace pmucheck
