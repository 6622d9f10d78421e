#pragma once

#include <cstdint>
#include <string>

#include "abi/perfdata/description.h"
#include "abi/perfdata/input.h"

namespace pmucheck::perfdata {

/// How the records lie in an input.
struct Layout {
  bool pipe = false;         // the description is among the records, and text may follow them
  bool threads = false;      // more records are in the files data.N beside this one
  bool bounded = false;      // the records are known to end where the input does
  uint64_t data_offset = 0;  // of a file
  uint64_t data_size = 0;
  std::string partial;  // why the header shows that the recording is not whole
};

/// Reads the header, and of a file the attrs and features too. Leaves `input` at the first record.
Layout read_header(Input& input, Description& description);

}  // namespace pmucheck::perfdata
