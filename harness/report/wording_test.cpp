#include "report/wording.h"

#include <gtest/gtest.h>

namespace pmucheck {
namespace {

// A saved report is always UTF-8, so only a live one can hold such a task name.
TEST(CleanLine, ReplacesBytesThatAreNotUtf8) {
  EXPECT_EQ(clean_line("a\xff-\xe2\x82"), "a\ufffd-\ufffd");
  EXPECT_EQ(clean_line("caf\u00e9\n"), "caf\u00e9\\x0a");
}

}  // namespace
}  // namespace pmucheck
