#include <linux/perf_event.h>

#include "live/executor/worker.h"

namespace pmucheck {
namespace {

/// Nothing where a task cannot read the PMU by default.
std::optional<uint64_t> read_pmc([[maybe_unused]] uint32_t counter) {
#if defined(__x86_64__)
  return __builtin_ia32_rdpmc(static_cast<int>(counter));
#else
  return std::nullopt;
#endif
}

}  // namespace

Page read_own_page(const Mapping& mapping) {
  const volatile perf_event_mmap_page& shared = *mapping.data<perf_event_mmap_page>();
  for (;;) {
    const uint32_t lock = shared.lock;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    Page page{.version = shared.version,
              .compat_version = shared.compat_version,
              .index = shared.index,
              .count = static_cast<uint64_t>(shared.offset),
              .enabled = shared.time_enabled,
              .running = shared.time_running,
              .capabilities =
                  static_cast<uint64_t>(shared.cap_bit0 | (shared.cap_bit0_is_deprecated << 1) |
                                        (shared.cap_user_rdpmc << 2)),
              .size = shared.size,
              .data_offset = shared.data_offset,
              .data_size = shared.data_size,
              .page_size = page_size()};
    const auto pmc = shared.cap_user_rdpmc != 0 && page.index != 0
                         ? read_pmc(static_cast<uint32_t>(page.index - 1))
                         : std::nullopt;
    if (pmc) {
      const int unused_bits = (64 - shared.pmc_width) % 64;
      page.count += static_cast<uint64_t>(static_cast<int64_t>(*pmc << unused_bits) >> unused_bits);
      page.by_pmc = true;
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (shared.lock == lock) return page;
  }
}

}  // namespace pmucheck
