#include "base/text.h"

#include <gtest/gtest.h>

namespace pmucheck {
namespace {

TEST(Text, NumbersReadAsPeopleWriteThem) {
  for (const char* text : {"10000", "10_000", "1e4", "1E4", "0x2710", "10000.0"})
    EXPECT_EQ(parse_count(text), 10'000U) << text;
  for (const char* text : {"2%", "2 %", "0.02", "2e-2"})
    EXPECT_EQ(parse_number(text), 0.02) << text;
  for (const char* text : {"", "-1", "1.5", "2%", "1,000", "nan", "1e30", "ten"})
    EXPECT_FALSE(parse_count(text)) << text;
}

TEST(Text, ForeignTextStaysText) {
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b"), "a\\x1b[2J\\x0a\\x9b");
  EXPECT_EQ(shell_line({"a-b", "it's $(x)", ""}), "a-b 'it'\\''s $(x)' ''");
}

}  // namespace
}  // namespace pmucheck
