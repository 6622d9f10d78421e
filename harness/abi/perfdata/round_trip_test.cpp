// Seeded properties: synthetic records, written in every form and both byte orders, read back as
// they were made.

#include <gmock/gmock.h>
#include <zstd.h>

#include <random>

#include "abi/perfdata/memory_file.h"
#include "abi/perfdata/reader.h"
#include "abi/perfdata/writer.h"

namespace pmucheck::perfdata {
namespace {

using testing::HasSubstr;
namespace bit = abi::sample;

std::string line_of(const Sample& sample) {
  std::string line = fmt::format("sample {} {} {} {} {} {} {} {} {} {}", sample.event, sample.id,
                                 sample.ip, sample.pid, sample.tid, sample.time, sample.addr,
                                 sample.stream_id, sample.cpu, sample.period);
  for (const Count& count : sample.counts) {
    line += fmt::format(" count {} {} {}", count.value, count.id, count.lost);
  }
  for (const uint64_t address : sample.callchain) line += fmt::format(" frame {}", address);
  for (const Branch& branch : sample.branches)
    line += fmt::format(" {}>{}", branch.from, branch.to);
  return line;
}

struct Transcript final : Sink {
  void on_sample(const Sample& sample) override { lines.push_back(line_of(sample)); }
  void on_throttle(const Throttle& throttle) override {
    lines.push_back(
        fmt::format("throttle {} {} {}", throttle.event, throttle.time, throttle.stops));
  }
  void on_lost(const Lost& lost) override {
    lines.push_back(fmt::format("lost {} {}", lost.event, lost.count));
  }
  Strings lines;
};

/// A synthetic recording, encoded from perf_event_open(2) and not by the code under test.
class MadeUp {
 public:
  MadeUp(uint64_t seed, size_t count) : random_(seed) {
    description.order = seed % 2 == 0 ? std::endian::little : std::endian::big;
    description.machine = {.arch = "s390x", .kernel = "6.1.0", .cpu_vendor = "IBM", .cpus = 4};
    for (size_t i = 0, events = 1 + below(3); i < events; ++i) add_random_event(i);
    while (count-- > 0) add_random_record();
  }

  uint64_t below(uint64_t limit) { return random_() % limit; }
  std::string record(uint32_t type, const Packer& body) const {
    return record_bytes(type, 0, body.bytes(), description.order);
  }
  Packer packer() const { return Packer(description.order); }

  std::string pipe(const std::string& data) const {
    std::string bytes = packer().u64(kMagic).u64(kPipeHeaderSize).bytes();
    for (const Event& event : description.events) {
      Packer body = packer().raw(encode_attr(event.attr, description.order));
      for (const uint64_t id : event.ids) body.u64(id);
      bytes += record(record::kAttr, body);
    }
    return bytes + data;
  }

  /// One zstd stream, cut at random into records of both kinds.
  std::string compressed() {
    std::string packed(ZSTD_compressBound(records.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), records.data(), records.size(), 1));
    std::string bytes;
    for (size_t at = 0; at < packed.size();) {
      const std::string piece = packed.substr(at, 1 + below(below(2) == 0 ? 30 : 60'000));
      at += piece.size();
      bytes += below(2) == 0 ? record(record::kCompressed, packer().raw(piece))
                             : record(record::kCompressed2, packer().u64(piece.size()).text(piece));
    }
    return bytes;
  }

  Description description;
  std::string records;
  Strings lines;

 private:
  void add_random_event(size_t index) {
    const Attr attr{.type = abi::type::kRaw,
                    .config = random_(),
                    .sample_period = 1 + below(1000),
                    .sample_type = below(1 << 25) | bit::kIdentifier,
                    .read_format = below(32) & ~abi::format::kGroup,
                    .flags = random_() | abi::flag::kSampleIdAll,
                    .branch_sample_type = below(abi::branch::kCounters) | counters_,
                    .sample_regs_user = below(1 << 12),
                    .sample_regs_intr = below(1 << 12)};
    description.events.push_back({.name = fmt::format("event-{}", index),
                                  .attr = attr,
                                  .ids = {10 + index, 20 + index},
                                  .leader = index < 2 ? 0 : index});
    if (below(2) == 0) description.events.back().attr.read_format |= abi::format::kGroup;
  }

  void add_random_record() {
    const size_t event = below(description.events.size());
    const Attr& attr = description.events[event].attr;
    const uint64_t id = description.events[event].ids[below(2)];
    Packer body = packer();
    const auto with_sample_id = [&] {
      const int words = std::popcount(
          attr.sample_type & (bit::kTid | bit::kTime | bit::kId | bit::kStreamId | bit::kCpu));
      return fill(body, words).u64(id);
    };
    const uint64_t number = random_();
    const uint64_t kind = below(10);
    if (kind == 0) {
      const bool stops = below(2) == 0;
      body.u64(number).u64(id).u64(id);
      records +=
          record(stops ? abi::record::kThrottle : abi::record::kUnthrottle, with_sample_id());
      lines.push_back(fmt::format("throttle {} {} {}", event, number, stops));
    } else if (kind == 1) {
      body.u64(id).u64(number);
      records += record(abi::record::kLost, with_sample_id());
      lines.push_back(fmt::format("lost {} {}", event, number));
    } else if (kind == 2) {
      records += record(below(2) == 0 ? 40 : 5000, fill(body, below(20)));  // of no known type
    } else {
      add_random_sample(event, id);
    }
  }

  Packer& fill(Packer& body, uint64_t words) {
    while (words-- > 0) body.u64(random_());
    return body;
  }
  uint64_t put_if(bool present, Packer& body) {
    const uint64_t value = present ? random_() : 0;
    if (present) body.u64(value);
    return value;
  }

  std::vector<Count> put_read(uint64_t format, Packer& body) {
    const bool group = (format & abi::format::kGroup) != 0;
    std::vector<Count> counts(group ? 1 + below(3) : 1);
    if (group) fill(body.u64(counts.size()), std::popcount(format & 3));
    for (Count& count : counts) {
      count.value = put_if(true, body);
      if (!group) fill(body, std::popcount(format & 3));
      count.id = put_if((format & abi::format::kId) != 0, body);
      count.lost = put_if((format & abi::format::kLost) != 0, body);
    }
    return counts;
  }

  void put_tail(const Attr& attr, Packer& body) {
    const auto registers = [&](uint64_t mask) {
      const uint64_t abi = below(3);
      fill(body.u64(abi), abi == 0 ? 0 : std::popcount(mask));
    };
    const uint64_t words = below(4);
    if (attr.samples(bit::kRegsUser)) registers(attr.sample_regs_user);
    if (attr.samples(bit::kStackUser)) fill(body.u64(words * 8), words == 0 ? 0 : words + 1);
    put_if(attr.samples(bit::kWeight | bit::kWeightStruct), body);
    for (const uint64_t each : {bit::kDataSrc, bit::kTransaction}) put_if(attr.samples(each), body);
    if (attr.samples(bit::kRegsIntr)) registers(attr.sample_regs_intr);
    for (const uint64_t each :
         {bit::kPhysAddr, bit::kCgroup, bit::kDataPageSize, bit::kCodePageSize}) {
      put_if(attr.samples(each), body);
    }
    if (attr.samples(bit::kAux)) fill(body.u64(words * 8), words);
  }

  void add_random_sample(size_t event, uint64_t id) {
    const Attr& attr = description.events[event].attr;
    Sample sample{{.event = event, .id = id}};
    Packer body = packer().u64(id);
    sample.ip = put_if(attr.samples(bit::kIp), body);
    if (attr.samples(bit::kTid))
      body.u32(sample.pid = below(99'999)).u32(sample.tid = below(99'999));
    sample.time = put_if(attr.samples(bit::kTime), body);
    sample.addr = put_if(attr.samples(bit::kAddr), body);
    if (attr.samples(bit::kId)) body.u64(id);
    sample.stream_id = put_if(attr.samples(bit::kStreamId), body);
    if (attr.samples(bit::kCpu)) body.u32(sample.cpu = below(256)).u32(0);
    sample.period = put_if(attr.samples(bit::kPeriod), body);
    std::vector<Count> counts;
    if (attr.samples(bit::kRead)) counts = put_read(attr.read_format, body);
    std::vector<uint64_t> frames(attr.samples(bit::kCallchain) ? below(6) : 0);
    if (attr.samples(bit::kCallchain)) body.u64(frames.size());
    for (uint64_t& frame : frames) frame = put_if(true, body);
    if (attr.samples(bit::kRaw)) fill(body.u32(20).u32(0), 2);
    std::vector<Branch> branches(attr.samples(bit::kBranchStack) ? below(4) : 0);
    if (attr.samples(bit::kBranchStack)) {
      put_if((attr.branch_sample_type & abi::branch::kHwIndex) != 0, body.u64(branches.size()));
    }
    for (Branch& branch : branches) {
      branch = {put_if(true, body), put_if(true, body)};
      fill(body, 1);
    }
    if ((attr.branch_sample_type & abi::branch::kCounters) != 0) fill(body, branches.size());
    put_tail(attr, body);
    sample.counts = counts;
    sample.callchain = frames;
    sample.branches = branches;
    records += record(abi::record::kSample, body);
    lines.push_back(line_of(sample));
  }

  std::mt19937_64 random_;
  // A group has branch counters or not as a whole, and a pipe does not say what is grouped.
  uint64_t counters_ = below(2) * abi::branch::kCounters;
};

struct ReadBack {
  Description description;
  Strings lines;
  Ending ending;
};

ReadBack read_back(const std::string& bytes) {
  const MemoryFile file(bytes);
  Reader reader(file.path());
  Transcript transcript;
  const Ending ending = reader.replay(transcript);
  return {reader.description(), transcript.lines, ending};
}

std::string error_of(const std::string& bytes) {
  try {
    read_back(bytes);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

void expect_whole(const MadeUp& made, const std::string& bytes) {
  const ReadBack read = read_back(bytes);
  EXPECT_EQ(read.lines, made.lines);
  EXPECT_EQ(read.ending.partial, "");
  EXPECT_TRUE(std::ranges::equal(read.description.events, made.description.events, {}, &Event::attr,
                                 &Event::attr));
}

TEST(RoundTrip, EveryFormGivesTheSameRecords) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    MadeUp made(seed, seed < 4 ? 4000 : 30);  // the long ones outgrow every buffer
    for (const std::string& data : {made.records, made.compressed()}) {
      expect_whole(made, perf_data_file(made.description, data));
      expect_whole(made, made.pipe(data));
    }
  }
}

TEST(RoundTrip, AFileKeepsItsDescription) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const MadeUp made(seed, seed % 4);
    const ReadBack read = read_back(perf_data_file(made.description, made.records));
    const auto fields = [](const Event& event) {
      return std::tie(event.name, event.ids, event.leader);
    };
    EXPECT_TRUE(
        std::ranges::equal(read.description.events, made.description.events, {}, fields, fields));
    const Machine& machine = read.description.machine;
    EXPECT_EQ(
        fmt::format("{} {} {} {}", machine.arch, machine.kernel, machine.cpu_vendor, machine.cpus),
        "s390x 6.1.0 IBM 4");
    EXPECT_EQ(read.ending.partial, "");
  }
}

TEST(RoundTrip, AFileCutAnywhereIsPartialOrRefused) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    MadeUp made(seed, 6);
    const std::string data = seed < 2 ? made.records : made.compressed();
    const std::string file = perf_data_file(made.description, data);
    const size_t data_at = file.find(data);
    for (size_t size = 8; size < file.size(); ++size) {
      SCOPED_TRACE(fmt::format("seed {}, size {}", seed, size));
      if (size < data_at) {
        ASSERT_THAT(error_of(file.substr(0, size)), HasSubstr("cut short"));
        continue;
      }
      const ReadBack read = read_back(file.substr(0, size));
      ASSERT_THAT(read.ending.partial, HasSubstr("cut short"));
      Strings expected = made.lines;
      if (size < data_at + data.size())
        expected.resize(std::min(expected.size(), read.lines.size()));
      ASSERT_EQ(read.lines, expected);
    }
  }
}

TEST(RoundTrip, PayloadsAfterARecordArePassedOver) {
  for (uint64_t seed = 0; seed < 2; ++seed) {
    const MadeUp made(seed, 10);
    const std::string payload(300'000, '\x09');
    const std::string data =
        made.record(record::kAuxtrace,
                    made.packer().u64(payload.size()).raw(std::string(32, '\0'))) +
        payload + made.record(record::kTracingData, made.packer().u32(payload.size()).u32(0)) +
        payload + made.records;
    expect_whole(made, perf_data_file(made.description, data));
    expect_whole(made, made.pipe(data));
  }
}

TEST(RoundTrip, A32BitBigEndianWriterHasItsFeaturesRead) {
  const MadeUp made(1, 3);
  std::string file = perf_data_file(made.description, made.records);
  std::swap_ranges(&file[72], &file[76], &file[76]);
  EXPECT_EQ(read_back(file).description.machine.arch, "s390x");
}

TEST(RoundTrip, AnAttrOfAnySizeIsRead) {
  for (const size_t size : {64, 72, 96, 136, 200}) {
    const MadeUp made(size / 8, 0);
    const Attr attr{.type = 1, .config = 2, .sample_period = 3, .config1 = 4};
    std::string bytes = encode_attr(attr, made.description.order);
    bytes.replace(4, 4, made.packer().u32(size).bytes()).resize(size);
    const Event read =
        read_back(made.pipe(made.record(record::kAttr, made.packer().raw(bytes).u64(7))))
            .description.events.back();
    EXPECT_EQ(read.attr, attr);
    EXPECT_EQ(read.ids, std::vector<uint64_t>{7});
    EXPECT_EQ(read.name, "page-faults");
  }
}

TEST(Damage, IsNamedWithItsOffset) {
  const MadeUp made(0, 5);
  const std::string good = made.pipe(made.records);
  const std::string at = fmt::format("at offset {} ", good.size());
  const auto expect = [&](const std::string& tail, const char* cause) {
    EXPECT_THAT(error_of(good + tail), testing::AllOf(HasSubstr(at), HasSubstr(cause)));
  };
  expect(made.packer().u32(9).u16(0).u16(4).bytes(), "less than its header");
  expect(made.record(abi::record::kSample, made.packer().u32(0)), "ends before its fields do");
  expect(made.record(record::kCompressed, made.packer().u64(1).u64(2)), "zstd cannot unpack");
  expect(made.record(record::kCompressed2, made.packer().u64(1ULL << 60)),
         "ends before its fields do");
  expect("Hello, world\n" + made.records, "text ('Hello, world') stands among the records");
}

TEST(Damage, ARecordThatOverrunsTheDataOfAWholeFileIsMalformed) {
  const MadeUp made(0, 5);
  EXPECT_THAT(
      error_of(perf_data_file(made.description, made.records.substr(0, made.records.size() - 1))),
      HasSubstr("runs past the end of the data"));
}

TEST(Damage, NoSizeInTheHeaderIsTrusted) {
  const MadeUp made(0, 5);
  const std::string file = perf_data_file(made.description, made.records);
  Cursor header(std::string_view(file).substr(16), made.description.order, "the header");
  const uint64_t attr_size = header.u64();
  const size_t ids_size_at = header.u64() + attr_size - 8;
  for (const size_t field :
       {size_t{8}, size_t{16}, size_t{24}, size_t{32}, size_t{48}, ids_size_at}) {
    SCOPED_TRACE(field);
    EXPECT_THAT(error_of(std::string(file).replace(field, 8, 8, '\xff')), HasSubstr("at offset"));
  }
}

TEST(Scope, IsTakenFromTheThreadMapOrElseTheCommandLine) {
  MadeUp made(0, 0);
  for (Event& event : made.description.events) event.attr.flags = 0;
  const auto system_wide = [&](const Strings& command, const std::string& records) {
    made.description.command = command;
    return read_back(perf_data_file(made.description, records)).description.system_wide;
  };
  const auto thread_map = [&](uint64_t pid) {
    return made.record(record::kThreadMap, made.packer().u64(1).u64(pid).u64(0).u64(0));
  };
  EXPECT_EQ(system_wide({"perf", "record"}, thread_map(-1)), true);
  EXPECT_EQ(system_wide({"perf", "record", "-a"}, thread_map(100)), false);
  EXPECT_EQ(system_wide({"perf", "record", "-ga"}, ""), true);
  EXPECT_EQ(system_wide({"perf", "record", "-eraw", "--", "ls", "-a"}, ""), false);
}

TEST(Pipe, ADescriptionAfterTheKernelsMappingsIsReadAndTheyAreKept) {
  struct Others final : Sink {
    void on_other(const OtherRecord& other) override { types.push_back(other.type); }
    std::vector<uint32_t> types;
  } others;
  const MadeUp made(0, 0);
  const std::string mapping = made.record(abi::record::kMmap, made.packer().text("[kernel]"));
  const MemoryFile file(made.pipe(
      mapping + made.record(record::kThreadMap, made.packer().u64(1).u64(~0ULL)) + mapping));
  Reader reader(file.path());
  EXPECT_EQ(reader.description().system_wide, true);
  reader.replay(others);
  EXPECT_THAT(others.types, testing::ElementsAre(abi::record::kMmap, abi::record::kMmap));
}

}  // namespace
}  // namespace pmucheck::perfdata
