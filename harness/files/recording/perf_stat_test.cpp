// The lines here are synthetic, in the forms that perf stat prints.

#include "files/recording/perf_stat.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace pmucheck {
namespace {

Reading stat_reading(const std::string& text) { return parse_perf_stat(text, "f").at(0).reading; }

std::string stat_error(const std::string& text, const std::vector<Event>& events = {}) {
  try {
    Strings warnings;
    match_counts(parse_perf_stat(text, "f"), events, "perf.data", warnings);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(PerfStat, ACountReadsTheSameInEveryLocale) {
  for (const std::string number :
       {"1234567", "1,234,567", "1.234.567", "1 234 567", "1'234'567", "1\u202f234\u202f567",
        "1\u00a0234\u00a0567", "1\u2019234\u2019567", "12,34,567"}) {
    EXPECT_EQ(stat_reading("   " + number + "      cycles:u   #  1,2 GHz\r\n").value, 1234567U)
        << number;
    EXPECT_EQ(read_counts(number).at(0).reading.value, 1234567U) << number;
  }
  EXPECT_EQ(stat_reading("120.024 cycles").value, 120024U);
  EXPECT_EQ(read_counts("1e4").at(0).reading.value, 10000U);
}

TEST(PerfStat, AClockIsInNanoseconds) {
  for (
      const char* line :
      {"1,234.56 msec task-clock # 1 CPUs", "1.234,56 msec task-clock",
       "1234.560000 task-clock (msec)", "1,234,560,000 task-clock",
       "1234.56,msec,task-clock,5,100.00,,", "1234,56,msec,task-clock,5,100,00",
       "1234,56;msec;task-clock;5;100,00",
       R"({"counter-value" : "1234,560000", "unit" : "msec", "event" : "task-clock", "pcnt-running" : 100,00, )"}) {
    EXPECT_EQ(stat_reading(line).value, 1'234'560'000U) << line;
    EXPECT_EQ(parse_perf_stat(line, "f")[0].event, "task-clock") << line;
  }
}

TEST(PerfStat, AMultiplexedCountSaysSo) {
  for (const char* line :
       {"100 cycles # 3 GHz ( +- 0.1% ) (50.00%)", "100 cycles [50,00%]",
        "100,,cycles,0.1%,7,50.00,,",
        R"({"counter-value" : "100.000000", "event" : "cycles", "pcnt-running" : 50.00})"}) {
    EXPECT_EQ(stat_reading(line).running, 5000U) << line;
  }
  EXPECT_EQ(stat_reading("100 cycles ( +- 0.10% )").enabled, 0U);
}

TEST(PerfStat, WhatTheWorkloadPrintedIsNoCount) {
  EXPECT_EQ(
      stat_reading("1.5 cycles\nS0 done\n Performance counter stats for 'x':\n 7 cycles\n").value,
      7U);
}

TEST(PerfStat, EachEventGetsItsOwnCount) {
  const Attr user{.sample_period = 10, .flags = abi::flag::kExcludeKernel};
  const std::vector<Event> events = {
      {.name = "cpu_atom/cycles:Pu/", .attr = user},
      {.name = "cpu-cycles", .pmu = "cpu_core", .attr = user},
      {.name = "cpu/event=1,umask=2,period=10/", .attr = {.type = 4, .sample_period = 10}}};
  Strings warnings;
  const auto counts = match_counts(
      parse_perf_stat("1,,cpu_core/cycles/\n2,,cpu_core/cycles/u\n3,,cpu_atom/cycles/u\n"
                      "4,,cpu/event=1,umask=2/,9,100.00\n",
                      "f"),
      events, "perf.data", warnings);
  EXPECT_EQ(std::tuple(counts.at(0).reading.value, counts.at(1).reading.value,
                       counts.at(2).reading.value),
            std::tuple(3, 2, 4));
  EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST(PerfStat, WhatIsUnclearIsRefusedWithItsLine) {
  using testing::HasSubstr;
  const std::vector<Event> cycles = {{.name = "cycles", .attr = {.sample_period = 10}}};
  EXPECT_THAT(stat_error("\n12.5 cycles"), HasSubstr("f:2: '12.5' is not a whole count"));
  EXPECT_THAT(stat_error("1,2345,6 cycles"), HasSubstr("not a whole count"));
  EXPECT_THAT(stat_error("99999999999999999999 cycles"), HasSubstr("not a whole count"));
  for (const char* split : {"CPU0  12 cycles", "1.001234567  12 cycles", "1.001234567,12,,cycles",
                            R"({"cpu" : "0", "counter-value" : "1", "event" : "cycles"})"}) {
    EXPECT_THAT(stat_error(split), HasSubstr("save totals")) << split;
  }
  EXPECT_THAT(stat_error("hello"), HasSubstr("holds no count"));
  EXPECT_THAT(stat_error("<not counted> cycles", cycles), HasSubstr("was not counted"));
  EXPECT_THAT(stat_error("1 cycles\n2 cycles", cycles),
              HasSubstr("f:2: cycles has another count at f:1"));
  EXPECT_THAT(stat_error("1 instructions", cycles), HasSubstr("the same -e"));
}

}  // namespace
}  // namespace pmucheck
