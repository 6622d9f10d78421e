#pragma once

#include <bit>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "abi/records/abi.h"

namespace pmucheck {

/// perf_event_attr, free of byte order. Bit n of `flags` is the header's n-th bit field.
struct Attr {
  uint32_t type = 0;
  uint64_t config = 0;
  uint64_t sample_period = 0;  // the frequency, under flag::kFreq
  uint64_t sample_type = 0;
  uint64_t read_format = 0;
  uint64_t flags = 0;
  uint32_t wakeup = 0;  // events, or bytes under flag::kWatermark
  uint32_t bp_type = 0;
  uint64_t config1 = 0;  // also bp_addr
  uint64_t config2 = 0;  // also bp_len
  uint64_t branch_sample_type = 0;
  uint64_t sample_regs_user = 0;
  uint32_t sample_stack_user = 0;
  uint32_t clockid = 0;
  uint64_t sample_regs_intr = 0;
  uint32_t aux_watermark = 0;
  uint32_t sample_max_stack = 0;
  uint32_t aux_sample_size = 0;
  uint32_t aux_action = 0;
  uint64_t sig_data = 0;
  uint64_t config3 = 0;
  /// The function of a kprobe or the file of a uprobe, which config1 points to during the open.
  std::string probe{};

  [[nodiscard]] bool has(uint64_t flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool samples(uint64_t field) const { return (sample_type & field) != 0; }
  [[nodiscard]] bool is_software(uint64_t which) const {
    return type == abi::type::kSoftware && config == which;
  }
  bool operator==(const Attr&) const = default;
};

/// The bytes of the attr, as perf_event_open(2) takes them and as perf.data holds them.
std::string encode_attr(const Attr& attr, std::endian order = std::endian::native);
/// Takes an attr of any size; fields that it lacks are 0.
Attr decode_attr(std::string_view bytes, std::endian order);

/// Values by the names that perf_event_attr gives its fields and bits.
using Settings = std::map<std::string, uint64_t>;
std::vector<std::string> attr_setting_names();
/// Sets those fields and bits, and passes over any other name.
void apply_settings(Attr& attr, const Settings& settings);

/// How an event counts, which decides what may be expected of it.
enum class Kind : uint8_t {
  kHardware,  // a PMU's counter, with skid and throttling
  kClock,     // cpu-clock and task-clock, sampled by a timer
  kSoftware,  // counted one by one in the kernel: faults, breakpoints, tracepoints
};
Kind kind_of(const Attr& attr);
std::string kind_name(Kind kind);

/// A BPF program on a tracepoint or a probe runs at each hit, before any event counts it. On every
/// other event it runs at an overflow.
inline bool is_traced(const Attr& attr) {
  return attr.type == abi::type::kTracepoint || !attr.probe.empty();
}
/// False for the members of a group that are only read, and for the dummy event.
bool takes_samples(const Attr& attr);
/// perf gives the members that it only reads a period of 0, and simpleperf one of 2^62.
bool only_counts(const Attr& attr);
/// The events between two samples, for a fixed period or a clock; else 0.
uint64_t period_in_effect(const Attr& attr);

/// perf_prepare_sample() adds REGS_INTR after it has cut the stack dump to the size of a record.
bool sample_size_can_wrap(const Attr& attr);
/// The most that a sample's fields take beside its stack dump, and so the most that a size wraps
/// to.
constexpr uint64_t kMostBesideDump = 1536;

/// Whether two attrs count the same source in the same modes.
bool count_the_same(const Attr& left, const Attr& right);
/// Whether two attrs count the same, and sample it in the same way.
bool sample_the_same(const Attr& left, const Attr& right);

/// The kinds of branch that `attr` asks for, as in "any_call", without privilege levels.
std::string branch_filter_of(const Attr& attr);

}  // namespace pmucheck
