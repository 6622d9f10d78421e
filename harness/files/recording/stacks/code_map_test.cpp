#include "files/recording/stacks/code_map.h"

#include <gtest/gtest.h>

namespace pmucheck {
namespace {

Mmap code(uint32_t pid, uint64_t begin, uint64_t end, const char* name) {
  return {.pid = pid, .begin = begin, .length = end - begin, .name = name};
}

Task life(uint32_t pid, uint32_t parent, uint64_t time, bool exits) {
  return {{.time = time, .pid = pid, .tid = pid}, exits, parent, parent};
}

std::string name_at(const CodeMap& map, uint32_t pid, uint64_t address) {
  const CodeMap::Object* object = map.code_at(pid, address);
  return object == nullptr ? "" : *object->name;
}

TEST(CodeMap, LetsANewMappingReplaceOnlyWhatItCovers) {
  CodeMap map;
  map.add(code(1, 10, 50, "old"));
  map.add(code(1, 20, 30, "inner"));
  map.add(code(1, 45, 60, "edge"));
  const std::map<uint64_t, std::string> names = {{9, ""},     {19, "old"},  {20, "inner"},
                                                 {30, "old"}, {45, "edge"}, {60, ""}};
  for (const auto& [address, name] : names) EXPECT_EQ(name_at(map, 1, address), name) << address;
}

TEST(CodeMap, TellsAStaticProgramFromTheShellThatExecutedIt) {
  CodeMap map;
  map.add(code(1, 10, 20, "/bin/sh"));
  map.add(code(1, 20, 30, "/lib/ld64.so.2"));
  map.add(code(1, 30, 40, "/bin/busybox"));
  map.add(code(1, 40, 50, "[vdso]"));
  EXPECT_EQ(map.at(1, 10)->role, CodeMap::Role::kDynamicProgram);
  EXPECT_EQ(map.at(1, 30)->role, CodeMap::Role::kStaticProgram);
}

TEST(CodeMap, KeepsADeadParentForAsLongAsItsChildLives) {
  CodeMap map;
  map.add(life(2, 1, 5, false));
  map.add(code(1, 10, 20, "daemon"));
  map.add(life(1, 0, 6, true));
  map.forget_the_dead();
  EXPECT_EQ(name_at(map, 2, 10), "daemon");
  map.add(life(2, 1, 7, true));
  map.forget_the_dead();
  EXPECT_EQ(name_at(map, 1, 10), "");
}

}  // namespace
}  // namespace pmucheck
