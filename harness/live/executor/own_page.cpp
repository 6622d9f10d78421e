// What a task reads of its own event without a system call.

#include <linux/perf_event.h>

#include "live/executor/worker.h"
#include "portable/events/events.h"

namespace pmucheck {
namespace {

/// The timer that the page's time_mult and time_shift turn into nanoseconds.
std::optional<uint64_t> read_cpu_timer() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  uint64_t value = 0;
  asm volatile("isb; mrs %0, cntvct_el0" : "=r"(value));
  return value;
#else
  return std::nullopt;
#endif
}

void note_times(const volatile perf_event_mmap_page& shared, Page& page) {
  const auto timer = shared.cap_user_time != 0 ? read_cpu_timer() : std::nullopt;
  if (!timer) return;
  const uint64_t cycles =
      shared.cap_user_time_short != 0
          ? shared.time_cycles + ((*timer - shared.time_cycles) & shared.time_mask)
          : *timer;
  const uint64_t remainder = cycles & ((uint64_t{1} << shared.time_shift) - 1);
  const uint64_t time = ((cycles >> shared.time_shift) * shared.time_mult) +
                        ((remainder * shared.time_mult) >> shared.time_shift);
  page.age = shared.time_offset + time;
  if (shared.cap_user_time_zero != 0) page.clock = shared.time_zero + time;
}

}  // namespace

std::optional<uint64_t> read_pmc(uint32_t counter) {
  __u64 value = 0;
  return read_counter(counter, &value) == 0 ? std::optional<uint64_t>(value) : std::nullopt;
}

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
    note_times(shared, page);
    if (shared.cap_user_rdpmc != 0 && page.index != 0 && kReadsCounters) {
      const auto pmc = read_pmc(static_cast<uint32_t>(page.index - 1));
      const int unused_bits = (64 - shared.pmc_width) % 64;
      page.count += static_cast<uint64_t>(static_cast<int64_t>(pmc.value_or(0) << unused_bits) >>
                                          unused_bits);
      page.by_pmc = pmc.has_value();
      page.pmc_trapped = !pmc;
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (shared.lock == lock) return page;
  }
}

}  // namespace pmucheck
