#include <gtest/gtest.h>

#include "abi/perfdata/description.h"

namespace pmucheck::perfdata {
namespace {

std::string output_named_in(const char* line) {
  RecordOptions options = record_options(split(line, ' ')).value();
  return options["output"];
}

TEST(RecordCommand, FindsTheOutputHoweverItIsWritten) {
  for (const char* line : {"perf record -o x ls", "perf record -ox ls", "perf record -ago x ls",
                           "/usr/bin/perf_6.1 record --output=x", "perf record --outp x -- ls",
                           "taskset -c 0 perf record -F 99 -z3 --call-graph fp -o y -o x ls",
                           "perf record --switch-output -o x ls -o y"})
    EXPECT_EQ(output_named_in(line), "x") << line;
}

TEST(RecordCommand, LeavesTheWorkloadsOptionsAlone) {
  for (const char* line : {"perf record gcc -o x", "perf record -g -- gcc -o x",
                           "perf record -e cpu-clock gcc -o x", "perf record -Ito gcc"})
    EXPECT_EQ(output_named_in(line), "") << line;
}

TEST(RecordCommand, KnowsOtherCommands) {
  for (const char* line : {"perf stat ls", "simpleperf record ls", "perf inject -i record", "ls"})
    EXPECT_FALSE(record_options(split(line, ' '))) << line;
}

}  // namespace
}  // namespace pmucheck::perfdata
