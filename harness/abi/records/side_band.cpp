#include <algorithm>

#include "abi/records/abi.h"
#include "abi/records/bytes.h"
#include "abi/records/record.h"

namespace pmucheck {
namespace {

std::vector<SideBandLayout> make_layouts() {
  using namespace abi::record;
  using Fields = std::vector<SideBandLayout::Field>;
  const Fields task = {{"pid", 4}, {"ppid", 4}, {"tid", 4}, {"ptid", 4}, {"time", 8}};
  const Fields mapping = {{"pid", 4}, {"tid", 4}, {"addr", 8}, {"len", 8}, {"pgoff", 8}};
  Fields mapping2 = mapping;
  mapping2.insert(
      mapping2.end(),
      {{"maj", 4}, {"min", 4}, {"ino", 8}, {"ino_generation", 8}, {"prot", 4}, {"flags", 4}});
  Fields namespaces = {{"pid", 4}, {"tid", 4}, {"nr_namespaces", 8}};
  for (const char* inode : {"net", "uts", "ipc", "pid namespace", "user", "mnt", "cgroup"})
    namespaces.insert(namespaces.end(), {{"dev", 8}, {inode, 8}});
  return {{kMmap, "MMAP", mapping, true},
          {kMmap2, "MMAP2", mapping2, true},
          {kComm, "COMM", {{"pid", 4}, {"tid", 4}}, true},
          {kFork, "FORK", task},
          {kExit, "EXIT", task},
          {kNamespaces, "NAMESPACES", namespaces},
          {kCgroup, "CGROUP", {{"id", 8}}, true},
          {kSwitchCpuWide, "SWITCH_CPU_WIDE", {{"next_prev_pid", 4}, {"next_prev_tid", 4}}}};
}

}  // namespace

const SideBandLayout* side_band_layout(uint32_t type) {
  static const std::vector<SideBandLayout> layouts = make_layouts();
  const auto found = std::ranges::find(layouts, type, &SideBandLayout::type);
  return found == layouts.end() ? nullptr : &*found;
}

SideBandFields decode_side_band_fields(const RawRecord& record) {
  const SideBandLayout& layout = *side_band_layout(record.type);
  Cursor in(record.fields, record.order, "a side-band record");
  SideBandFields decoded;
  for (const SideBandLayout::Field& field : layout.fields)
    decoded.values.push_back(field.bytes == 4 ? in.u32() : in.u64());
  if (layout.ends_in_text) {
    const size_t room = in.left();
    decoded.text = in.text(room);
    if (decoded.text.size() == room || room % 8 != 0)
      throw Malformed(std::string("the name in a record of type ") + layout.name +
                      " is not ended and padded");
  }
  if (record.type == abi::record::kMmap2 && (record.misc & abi::misc::kBuildId) != 0) {
    constexpr size_t kSizeAt = 32, kIdAt = 36, kLongest = 20;
    decoded.build_id = record.fields.substr(
        kIdAt, std::min<size_t>(static_cast<uint8_t>(record.fields[kSizeAt]), kLongest));
  }
  return decoded;
}

}  // namespace pmucheck
