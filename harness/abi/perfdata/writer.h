#pragma once

#include "abi/perfdata/description.h"

namespace pmucheck::perfdata {

/// A perf.data file that holds `records`, which are in the description's byte order.
std::string perf_data_file(const Description& description, std::string_view records);

/// One record: a header, and `body`.
std::string record_bytes(uint32_t type, uint16_t misc, std::string_view body, std::endian order);

/// The least TRACING_DATA feature with which perf opens a recording of tracepoints: each has its
/// name, its id and the common fields. Empty if there is no tracepoint.
std::string tracing_data(const Description& description);

}  // namespace pmucheck::perfdata
