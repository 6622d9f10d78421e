#include <fmt/core.h>

#include "abi/perfdata/writer.h"

namespace pmucheck::perfdata {
namespace {

constexpr std::string_view kPageFields =
    "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
    "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
    "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
    "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n";
constexpr std::string_view kCommonFields =
    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
    "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
    "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n";

}  // namespace

std::string tracing_data(const Description& description) {
  std::map<uint64_t, Strings> names;  // the system and the tracepoint, by id
  for (const Event& event : description.events) {
    if (event.attr.type != abi::type::kTracepoint) continue;
    const Strings parts = split(split(event.name, '/')[0], ':');
    names[event.attr.config] = parts.size() > 1 ? parts : Strings{"unknown", "tracepoint"};
  }
  if (names.empty()) return "";

  Packer out(description.order);
  const auto word = [&](std::string_view text) -> Packer& { return out.raw(text).raw({"\0", 1}); };
  word("\x17\x08\x44tracing0.6");
  const std::string machine = {description.order == std::endian::big ? '\1' : '\0', sizeof(long)};
  out.raw(machine).u32(4096);
  word("header_page").u64(kPageFields.size()).raw(kPageFields);
  word("header_event").u64(0);
  out.u32(0).u32(names.size());  // the formats of ftrace itself, and the systems
  for (const auto& [id, name] : names) {
    const std::string format = fmt::format("name: {}\nID: {}\nformat:\n{}\n\nprint fmt: \"\"\n",
                                           name[1], id, kCommonFields);
    word(name[0]).u32(1).u64(format.size()).raw(format);
  }
  return out.u32(0).u32(0).u64(0).bytes();  // kallsyms, printk formats and task names
}

}  // namespace pmucheck::perfdata
