// Every input goes through each parser of what perf prints in a run through it.

#include "abi/perftext/listings.h"
#include "abi/perftext/stat.h"
#include "base/error.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmucheck;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  parse_script(text);
  parse_report(text);
  parse_perf_help(text);
  parse_build_options(text);
  try {
    parse_stat_table(text);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
