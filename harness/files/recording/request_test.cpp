#include "files/recording/request.h"

#include <gmock/gmock.h>

namespace pmucheck {
namespace {

using namespace abi::flag;
using testing::ElementsAre;
using testing::HasSubstr;

Event opened(const char* name, uint64_t flags = 0, uint64_t frequency = 4000) {
  Attr attr{.sample_period = frequency, .flags = flags | kFreq | kMmap2};
  const std::map<std::string, uint64_t> software = {{"cpu-clock", abi::software::kCpuClock},
                                                    {"task-clock", abi::software::kTaskClock},
                                                    {"page-faults", abi::software::kPageFaults},
                                                    {"dummy", abi::software::kDummy}};
  if (software.contains(name)) {
    attr.type = abi::type::kSoftware;
    attr.config = software.at(name);
  }
  return {.name = name, .attr = attr};
}

/// The share that was substituted of each event; -1 where that is not known.
std::vector<double> substituted(const char* line, const std::vector<Event>& events) {
  const Request request(split(line, ' '), events);
  std::vector<double> shares;
  for (size_t event = 0; event < events.size(); ++event) {
    const Shortfall shortfall = request.substitution(event);
    shares.push_back(shortfall.state == Shortfall::State::kInapplicable ? -1 : shortfall.share);
  }
  return shares;
}

TEST(Request, SeesAClockInPlaceOfCycles) {
  for (const char* line : {"perf record ls", "perf record -e cycles:pp", "perf record -ecpu-cycles",
                           "perf record --event=cycles/name=mine/", "perf record ls -e task-clock"})
    EXPECT_THAT(substituted(line, {opened("task-clock")}), ElementsAre(1)) << line;
  EXPECT_THAT(substituted("perf record -e cpu-clock -e cycles",
                          {opened("cpu-clock"), opened("cpu-clock"), opened("dummy")}),
              ElementsAre(0, 1, -1));
}

TEST(Request, TakesWhatWasAskedForAsSuch) {
  EXPECT_THAT(substituted("perf record", {opened("cycles")}), ElementsAre(0));
  EXPECT_THAT(
      substituted("perf record -e software/config=0,freq=99/", {opened("cpu-clock", 0, 99)}),
      ElementsAre(0));
  for (const char* line :
       {"perf record -e {cycles,page-faults}:u", "perf record --all-user -e cycles,faults",
        "perf record -e cpu/event=0x3c,umask=0/u,faults:uH"}) {
    EXPECT_THAT(substituted(line, {opened("cycles", kExcludeKernel),
                                   opened("page-faults", kExcludeKernel)}),
                ElementsAre(0, 0))
        << line;
  }
}

TEST(Request, SeesTheKernelLeftOutOnEachPmuOfAHybridCpu) {
  const std::vector events = {opened("cpu_atom/cycles/u", kExcludeKernel),
                              opened("cpu_core/cycles/u", kExcludeKernel)};
  EXPECT_THAT(substituted("perf record -e cycles", events), ElementsAre(1, 1));
  EXPECT_THAT(Request({"perf", "record"}, events).substitution(0).text, HasSubstr("privilege"));
}

TEST(Request, SeesALowerFrequencyOrPrecision) {
  EXPECT_THAT(substituted("perf record -F 8000", {opened("cycles", 0, 2000)}), ElementsAre(0.75));
  EXPECT_THAT(substituted("perf record", {opened("cycles", 0, 2000)}), ElementsAre(0.5));
  EXPECT_THAT(substituted("perf record -F max", {opened("cycles", 0, 2000)}), ElementsAre(0));
  EXPECT_THAT(substituted("perf record -e cycles:pp", {opened("cycles", kPreciseUnit)}),
              ElementsAre(1));
  EXPECT_THAT(substituted("perf record -e cycles:P", {opened("cycles")}), ElementsAre(0));
}

TEST(Request, KnowsNothingWithoutTheArguments) {
  for (const char* line : {"/usr/bin/perf", "simpleperf record", "perf mem record ls"})
    EXPECT_THAT(substituted(line, {opened("cpu-clock")}), ElementsAre(-1)) << line;
}

}  // namespace
}  // namespace pmucheck
