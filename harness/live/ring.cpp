#include "live/ring.h"

#include <linux/perf_event.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>

#include "base/error.h"

namespace pmucheck {

void read_ring(std::string_view data, uint64_t tail, uint64_t head, std::string& out) {
  if (head - tail > data.size()) {
    throw HarnessError(
        fmt::format("the kernel claims {} bytes in a ring of {}", head - tail, data.size()));
  }
  const std::string_view first = data.substr(tail % data.size(), head - tail);
  out += first;
  out += data.substr(0, head - tail - first.size());
}

std::optional<Ring> Ring::map(int fd, size_t bytes) {
  const size_t pages = std::bit_ceil(std::max<size_t>(bytes / page_size(), 1));
  Mapping mapping((pages + 1) * page_size(), MAP_SHARED, fd);
  if (mapping) return Ring(fd, std::move(mapping));
  if (errno != EPERM && errno != ENOMEM) throw_errno("map a ring");
  return std::nullopt;
}

void Ring::drain(std::string& out) {
  auto& header = *mapping_.data<perf_event_mmap_page>();
  const uint64_t head = std::atomic_ref(header.data_head).load(std::memory_order_acquire);
  read_ring({mapping_.data() + page_size(), mapping_.size() - page_size()}, header.data_tail, head,
            out);
  std::atomic_ref(header.data_tail).store(head, std::memory_order_release);
}

}  // namespace pmucheck
