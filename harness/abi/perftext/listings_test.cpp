// The parsers, on what a real perf printed.

#include "abi/perftext/listings.h"

#include <gtest/gtest.h>

#include "abi/perftext/stat.h"
#include "base/file.h"

namespace pmucheck {
namespace {

std::string printed(const char* name) {
  return read_text_file(Path(PMUCHECK_SOURCE_DIR) / "fixtures/perf-text" / name, 1 << 20);
}

TEST(PerfText, ScriptHasItsSamplesFramesAndRecords) {
  const ScriptListing listing = parse_script(printed("script.txt"));
  ASSERT_EQ(listing.entries.size(), 4U);
  EXPECT_EQ(listing.entries[0].time, 29'343'037'475'805U);
  EXPECT_EQ(listing.entries[0].after, (Strings{"400", "page-faults:"}));
  ASSERT_EQ(listing.entries[2].frames.size(), 7U);
  EXPECT_EQ(listing.entries[2].frames[1].symbol, "stacks_trunk+0x6f");
  EXPECT_EQ(listing.entries[2].frames[1].object, "/bin/pmucheck");
  EXPECT_EQ(listing.records.at("SWITCH OUT preempt"), 3U);
}

TEST(PerfText, ReportHasAGroupsTableAndItsStatistics) {
  const ReportListing listing = parse_report(printed("report.txt"));
  ASSERT_EQ(listing.tables.size(), 1U);
  const ReportTable& table = listing.tables[0];
  EXPECT_EQ(table.events, (Strings{"page-faults", "minor-faults"}));
  EXPECT_EQ(table.event_count, 1600U);
  ASSERT_EQ(table.rows.size(), 2U);
  EXPECT_EQ(table.rows[1].cells, (Strings{"50.00% 50.00%", "1 1", "[.] stacks_twig"}));
  EXPECT_EQ(table.rows[1].paths.size(), 1U);
  EXPECT_EQ(listing.stats.at(0).second.at("SAMPLE"), 4U);
}

TEST(PerfText, StatHasItsIntervalsAndItsSummary) {
  const StatTable table = parse_stat_table(printed("stat-intervals.txt"));
  ASSERT_EQ(table.rows.size(), 8U);
  EXPECT_EQ(table.rows[1].time, 20'080'221U);
  EXPECT_EQ(table.rows[1].reading.value, 11'790'000U);
  EXPECT_EQ(table.rows[6].time, std::nullopt);
  EXPECT_EQ(table.rows[6].reading.value, 185U);
  EXPECT_EQ(table.elapsed, 49'956'962U);
}

}  // namespace
}  // namespace pmucheck
