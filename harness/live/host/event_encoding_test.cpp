#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "live/host/hybrid_tree.h"
#include "live/host/open_event.h"

namespace pmucheck {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Attr encoded(const std::string& text) {
  const HybridTree tree;
  tree.put("proc/mounts", "nodev /sys/kernel/tracing tracefs rw 0 0");
  tree.put("sys/kernel/tracing/events/sched/sched_switch/id", "316");
  return encode_event(parse_events(text).at(0), tree.host()).attr;
}

TEST(EventSyntax, AGroupsModifiersReachEachMember) {
  const auto events = parse_events("{cycles:p, cpu/event=1,edge/k}:Su,faults");
  ASSERT_EQ(events.size(), 3U);
  EXPECT_EQ(events[0].modifiers, "pSu");
  EXPECT_EQ(events[1].modifiers, "kSu");
  EXPECT_EQ(events[1].leader, 0U);
  EXPECT_EQ(events[2].leader, 2U);
}

TEST(EventSyntax, IsWrittenBackAsPerfTakesIt) {
  for (const char* text :
       {"{cycles,cycles}:Su", "cpu/event=1,edge/u,r1a8:k", "mem:0x10/8:w:u", "{a:u,b:k}"}) {
    EXPECT_EQ(events_text(parse_events(text)), text);
  }
  EXPECT_EQ(events_text(parse_events("cycles:p:u")), "cycles:pu");
}

TEST(EventSyntax, RefusesWhatIsMalformed) {
  for (const char* text : {"", "{cycles", "cycles}", "{{a}}", "a,,b", "cpu/event=1", "cpu/=1/",
                           "cycles:", "cycles:pppp", "{a,b}:Q", "mem:", "{mem}:u", "mem:0x10/3",
                           "mem:0x10:wx", "a b", "r11111111111111111"}) {
    EXPECT_THROW(parse_events(text), InputError) << text;
  }
}

TEST(EventEncoding, NamesComeFromLibpfm) {
  EXPECT_EQ(encoded("instructions"), (Attr{.type = abi::type::kHardware, .config = 1}));
  EXPECT_EQ(encoded("Page-Faults"), (Attr{.type = abi::type::kSoftware, .config = 2}));
  EXPECT_EQ(encoded("r1a8"), (Attr{.type = abi::type::kRaw, .config = 0x1a8}));
  EXPECT_EQ(encoded("sched:sched_switch"), (Attr{.type = abi::type::kTracepoint, .config = 316}));
  EXPECT_EQ(encoded("mem:0x1000/8:w"),
            (Attr{.type = abi::type::kBreakpoint, .bp_type = 2, .config1 = 0x1000, .config2 = 8}));
}

TEST(EventEncoding, ModifiersMeanWhatTheyDoToPerf) {
  using namespace abi::flag;
  EXPECT_EQ(encoded("cycles:u").flags, kExcludeKernel | kExcludeHv);
  EXPECT_EQ(encoded("cycles:uk").flags, kExcludeHv);
  EXPECT_EQ(encoded("cycles:H").flags, kExcludeGuest);
  EXPECT_EQ(encoded("cycles:ppp").flags, kPreciseMask);
}

TEST(EventEncoding, TermsAndAliasesComeFromSysfs) {
  EXPECT_EQ(encoded("cpu_core/event=0x1c2,edge/").config, 0x1000400c2U);
  EXPECT_EQ(encoded("cpu_core/made_up_loads,ldlat=30/"),
            (Attr{.type = 4, .config = 0xcd, .config1 = 30}));
  EXPECT_EQ(encoded("MADE_UP_LOADS"), (Attr{.type = 4, .config = 0xcd, .config1 = 3}));
}

TEST(EventEncoding, AMistakeNamesTheNearestSpelling) {
  EXPECT_THAT([] { encoded("cylces:u"); },
              ThrowsMessage<InputError>(HasSubstr("did you mean 'cycles'?")));
  EXPECT_THAT([] { encoded("cpu_core/evnt=1/"); },
              ThrowsMessage<InputError>(HasSubstr("did you mean 'event'?")));
  for (const char* text :
       {"read", "ref", "cycles:x", "cpu_core/event=0x1000/", "cpu_core/period=1/"}) {
    EXPECT_THROW(encoded(text), InputError) << text;
  }
}

TEST(EventEncoding, WhatThisMachineLacksIsNoMistake) {
  EXPECT_THROW(encoded("cpum_sf/SF_CYCLES_BASIC/"), Unavailable);
  EXPECT_THROW(encoded("sched:sched_waking"), Unavailable);
}

TEST(Host, ReadsManyCpusWithOneOffline) {
  const Machine machine = HybridTree().host().machine();
  EXPECT_EQ(machine.cpus, 256U);
  ASSERT_EQ(machine.core_pmus().size(), 2U);
  EXPECT_EQ(machine.core_pmus()[1].caps.at("branches"), "32");
}

}  // namespace
}  // namespace pmucheck
