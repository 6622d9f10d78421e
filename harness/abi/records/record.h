#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace pmucheck {

/// The pid and tid of a task that has been reaped. A CPU's event still sees its last switch.
constexpr uint32_t kReaped = UINT32_MAX;

/// Where and when a record was written. What the attr did not ask for is 0.
struct Origin {
  size_t event = 0;  // index into Run::events
  uint64_t id = 0;
  uint64_t stream_id = 0;
  uint64_t time = 0;
  uint32_t pid = 0;
  uint32_t tid = 0;
  uint32_t cpu = 0;
  uint16_t size = 0;  // of the whole record
};

/// One event's part of a read.
struct Count {
  uint64_t value = 0;
  uint64_t id = 0;
  uint64_t lost = 0;
};

struct Branch {
  uint64_t from = 0;
  uint64_t to = 0;
  bool wrong_path = false;        // speculated, and not taken after all
  bool tells_prediction = false;  // It is marked as predicted, or as mispredicted.
  uint8_t type = 0;               // PERF_BR_*
  bool mispredicted = false;
  bool in_transaction = false;  // or it is the abort of one
  uint16_t cycles = 0;          // since the branch before; 0 if the PMU does not tell
};

struct Registers {
  uint64_t abi = 0;
  std::string_view values;  // a word for each bit of the attr's mask
};

/// The spans hold only while the sample is being delivered.
struct Sample : Origin {
  uint16_t misc = 0;
  uint16_t spare = 0;    // bytes after its last field, in a file
  bool stray = false;    // the file's only event does not list its id
  bool overran = false;  // Its read has a time_running over its time_enabled.
  uint64_t ip = 0;
  uint64_t addr = 0;
  uint64_t period = 0;
  uint64_t waited = 0;  // time enabled less time running, from the counts' read
  uint64_t enabled = 0;
  std::span<const Count> counts;  // the leader first
  std::span<const uint64_t> callchain;
  std::span<const Branch> branches;
  uint64_t branch_index = 0;                // hw_idx
  std::span<const uint64_t> words;          // by the number of their bit in sample_type
  std::endian order = std::endian::native;  // of the bytes below
  std::string_view raw;
  Registers user_registers;
  Registers interrupt_registers;
  std::string_view stack;
  uint64_t stack_filled = 0;  // dyn_size

  /// A field of one word that has no member here.
  [[nodiscard]] uint64_t word(uint64_t field) const { return words[std::countr_zero(field)]; }
};

/// Samples that follow each other, with no other record between them.
using Samples = std::span<const Sample>;

/// Cuts `samples` wherever the event changes, and calls `take(event, samples)` with each part.
template <typename Take>
void for_each_event(Samples samples, Take take) {
  for (auto first = samples.begin(); first != samples.end();) {
    auto end = first + 1;
    while (end != samples.end() && end->event == first->event) ++end;
    take(first->event, Samples(first, end));
    first = end;
  }
}

struct Throttle : Origin {
  bool stops = true;  // false for UNTHROTTLE
};

struct Lost : Origin {
  uint64_t count = 0;
  bool only_samples = false;  // LOST_SAMPLES, not LOST
  bool filtered = false;      // dropped on purpose, by perf's BPF filter
};

struct Switch : Origin {
  bool out = false;
  bool preempted = false;
};

/// FORK or EXIT; pid and tid are the task's.
struct Task : Origin {
  bool exits = false;
  uint32_t parent_tid = 0;
  uint32_t parent_pid = 0;
};

struct Comm : Origin {
  std::string_view name;
  bool execs = false;
};

/// MMAP or MMAP2 of a file. It also comes as an OtherRecord.
struct Mmap {
  static constexpr uint32_t kKernel = UINT32_MAX;  // the pid of perf's records of kernel text
  uint32_t pid = 0;
  uint64_t begin = 0;
  uint64_t length = 0;
  bool is_data = false;
  bool is_anonymous = false;
  std::string_view name{};  // It holds only while the record is being delivered.
};

/// Any other record, and a sample whose id belongs to none of a file's events.
struct OtherRecord : Origin {
  uint32_t type = 0;
  std::span<const uint64_t> callchain{};  // of a file's CALLCHAIN_DEFERRED, while it is delivered
};

/// A record of a live ring that is no sample. The origin is its sample_id, unchanged.
struct RawRecord : Origin {
  uint32_t type = 0;
  uint16_t misc = 0;
  std::string_view fields;  // between the header and the sample_id
  std::endian order = std::endian::native;
};

/// Takes records. Those of one ring come in order; those of different rings in any order.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  virtual void on_sample(const Sample& /*sample*/) {}
  virtual void on_samples(Samples samples) {
    for (const Sample& sample : samples) on_sample(sample);
  }
  virtual void on_throttle(const Throttle& /*throttle*/) {}
  virtual void on_lost(const Lost& /*lost*/) {}
  virtual void on_switch(const Switch& /*change*/) {}
  virtual void on_task(const Task& /*task*/) {}
  virtual void on_comm(const Comm& /*comm*/) {}
  virtual void on_other(const OtherRecord& /*other*/) {}
  virtual void on_mmap(const Mmap& /*mapping*/) {}
  /// Since the last one, perf has copied from each ring at most once.
  virtual void on_round() {}
  /// Comes before the handler of the record's type.
  virtual void on_raw(const RawRecord& /*record*/) {}
};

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
