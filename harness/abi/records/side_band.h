#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abi/records/record.h"

namespace pmucheck {

/// The fields of a side-band record, in the order of perf_event_open(2).
struct SideBandLayout {
  struct Field {
    const char* name;
    size_t bytes;
  };
  uint32_t type;
  const char* name;  // after PERF_RECORD_
  std::vector<Field> fields;
  bool ends_in_text = false;
};

/// Null for a type that has no row.
const SideBandLayout* side_band_layout(uint32_t type);

struct SideBandFields {
  std::vector<uint64_t> values;
  std::string_view text;
  std::string_view build_id;  // which takes the place of MMAP2's device and inode
};

/// The record's type must have a layout. Throws Malformed.
SideBandFields decode_side_band_fields(const RawRecord& record);

}  // namespace pmucheck
