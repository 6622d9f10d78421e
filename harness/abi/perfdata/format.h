#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// The numbers of perf.data, from tools/perf/Documentation/perf.data-file-format.txt, and the
// limits of this reader.
namespace pmucheck::perfdata {

constexpr uint64_t kMagic = 0x32454c4946524550;     // "PERFILE2" from a little-endian writer
constexpr std::string_view kOldMagic = "PERFFILE";  // the same in both byte orders
constexpr uint64_t kPipeHeaderSize = 16;
constexpr uint64_t kFileHeaderSize = 104;
constexpr uint64_t kSectionSize = 16;  // an offset and a size
constexpr uint64_t kLeastAttrSize = 64;
constexpr size_t kFeatureBits = 256;

/// Records that writers add to the kernel's.
namespace record {
constexpr uint32_t kAttr = 64, kTracingData = 66, kFinishedRound = 68, kAuxtrace = 71,
                   kThreadMap = 73, kEventUpdate = 78, kFeature = 80, kCompressed = 81,
                   kCompressed2 = 83, kSimpleperfEventId = 32774;
constexpr uint32_t kFirstOfWriters = kAttr;
}  // namespace record

namespace feature {
constexpr uint32_t kTracingData = 1, kHostname = 3, kOsRelease = 4, kArch = 6, kNrCpus = 7,
                   kCpuDesc = 8, kCpuId = 9, kCmdline = 11, kEventDesc = 12, kPmuMappings = 16,
                   kGroupDesc = 17, kDirFormat = 24, kCpuPmuCaps = 28, kSimpleperfMetaInfo = 129;
}

constexpr uint64_t kMostEvents = 8192;
constexpr uint64_t kMostIds = 1 << 21;
constexpr uint64_t kMostAttrSize = 4096;
constexpr uint64_t kMostFeatureSize = 32 << 20;
constexpr int kMostWindowLog = 27;  // of zstd; what its highest level takes

}  // namespace pmucheck::perfdata
