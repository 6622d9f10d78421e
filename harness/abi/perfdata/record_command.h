#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/text.h"

namespace pmucheck::perfdata {

/// The options of a `perf record` command line by their long names, each with its last value.
using RecordOptions = std::map<std::string, std::string>;

/// Nothing unless `words` run `perf record`, be it through another program or as in `perf mem
/// record`. The words of its workload are left out.
std::optional<RecordOptions> record_options(const Strings& words);

}  // namespace pmucheck::perfdata
