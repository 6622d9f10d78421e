// The fields of a SAMPLE record. All is inline, so that a caller that fixes the byte order gets one
// straight piece of code for it.

#pragma once

#include <algorithm>

#include "abi/records/bytes.h"
#include "abi/records/event.h"
#include "abi/records/fields.h"

namespace pmucheck {

struct ReadTimes {
  uint64_t enabled = 0;
  uint64_t running = 0;
};

/// A depth and so many addresses. The result lies in the cursor's bytes or in `copy`.
inline std::span<const uint64_t> take_callchain(Cursor& in, std::endian order,
                                                std::vector<uint64_t>& copy) {
  const uint64_t depth = in.u64();
  const char* first = in.take(0).data();
  Words addresses = in.words(depth);
  // Few frames of a deep chain are ever read, so it is left in place where that can be done.
  if (order == std::endian::native && reinterpret_cast<uintptr_t>(first) % 8 == 0)
    return {reinterpret_cast<const uint64_t*>(first), static_cast<size_t>(depth)};
  copy.resize(depth);
  for (uint64_t& address : copy) address = addresses.u64();
  return copy;
}

/// Decodes what read(2) and PERF_SAMPLE_READ give, into `counts`.
inline ReadTimes decode_read(Cursor& in, uint64_t read_format, std::vector<Count>& counts) {
  const auto has = [&](uint64_t bit) { return (read_format & bit) != 0; };
  const uint64_t first = in.u64();  // the number of members, or the one value
  const ReadTimes times{has(abi::format::kTimeEnabled) ? in.u64() : 0,
                        has(abi::format::kTimeRunning) ? in.u64() : 0};
  const bool group = has(abi::format::kGroup);
  const bool ids = has(abi::format::kId);
  const bool losses = has(abi::format::kLost);
  const uint64_t members = group ? first : 1;
  Words words = in.words(members, (group ? 1 : 0) + (ids ? 1 : 0) + (losses ? 1 : 0));
  counts.resize(members);
  for (Count& count : counts)
    count = {group ? words.u64() : first, ids ? words.u64() : 0, losses ? words.u64() : 0};
  return times;
}

/// What the spans of a Sample point to.
struct SampleArrays {
  std::vector<Count> counts;
  std::vector<uint64_t> callchain;
  std::vector<Branch> branches;
  std::array<uint64_t, 64> words{};
};

/// How the samples of one event are laid out.
class SampleLayout {
 public:
  explicit SampleLayout(const Event& event)
      : attr_(event.attr),
        head_words_(words_in(attr_.sample_type & mask_of(0, kHeadRows))),
        names_blocked_task_(is_offcpu_event(event)) {}

  [[nodiscard]] const Attr& attr() const { return attr_; }
  /// Every branch stack of a group has the counters, if one of its events asks for them.
  void expect_branch_counters() { has_branch_counters_ = true; }
  [[nodiscard]] bool has_branch_counters() const { return has_branch_counters_; }
  [[nodiscard]] bool sets_the_fields_of(const SampleLayout& other) const {
    return attr_.sample_type == other.attr_.sample_type && !other.names_blocked_task_;
  }

  /// Sets the fields that the attr asks for, and no other. Throws Malformed.
  void take(Cursor& in, Sample& sample, SampleArrays& arrays) const {
    const uint64_t wanted = attr_.sample_type;
    take_head(in.words(head_words_), wanted, sample);
    take_tail<kHeadRows, kSampleFields.size()>(in, wanted, sample, arrays);
  }

  /// The fields of a sample_id are in a sample's order, but for IDENTIFIER, which comes last.
  [[nodiscard]] Origin take_sample_id(Cursor& in, size_t event) const {
    namespace field = abi::sample;
    const uint64_t wanted = attr_.sample_type & field::kSampleId & ~field::kIdentifier;
    Sample fields{{.event = event}};
    take_head(in.words(words_in(wanted)), wanted, fields);
    if (attr_.samples(field::kIdentifier)) fields.id = in.u64();
    return static_cast<const Origin&>(fields);
  }

  static size_t words_in(uint64_t mask) { return static_cast<size_t>(std::popcount(mask)); }

 private:
  /// The fields before READ are one word each, so their size is known from the attr.
  static constexpr size_t kHeadRows =
      std::ranges::find(kSampleFields, FieldForm::kCounts, &SampleField::form) -
      kSampleFields.begin();

  static constexpr uint64_t mask_of(size_t first_row, size_t end_row) {
    uint64_t mask = 0;
    for (size_t row = first_row; row < end_row; ++row) mask |= kSampleFields.at(row).mask;
    return mask;
  }

  template <size_t kRow = 0>
  static void take_head(Words in, uint64_t wanted, Sample& sample) {
    constexpr SampleField kField = kSampleFields[kRow];
    if ((wanted & kField.mask) != 0) {
      if constexpr (kField.form == FieldForm::kTask) {
        sample.pid = in.u32();
        sample.tid = in.u32();
      } else if constexpr (kField.form == FieldForm::kCpu) {
        sample.cpu = in.u32();
        in.u32();
      } else {
        static_assert(kField.form == FieldForm::kWord && kField.word != nullptr);
        sample.*kField.word = in.u64();
      }
    }
    if constexpr (kRow + 1 < kHeadRows) take_head<kRow + 1>(in, wanted, sample);
  }

  /// Few events ask for more than two of these rows, so it finds them by halves.
  template <size_t kFirst, size_t kEnd>
  void take_tail(Cursor& in, uint64_t wanted, Sample& sample, SampleArrays& arrays) const {
    constexpr uint64_t kMask = mask_of(kFirst, kEnd);
    if ((wanted & kMask) == 0) return;
    if constexpr (kFirst + 1 == kEnd) {
      take_field<kFirst>(in, sample, arrays);
    } else {
      take_tail<kFirst, (kFirst + kEnd) / 2>(in, wanted, sample, arrays);
      take_tail<(kFirst + kEnd) / 2, kEnd>(in, wanted, sample, arrays);
    }
  }

  template <size_t kRow>
  void take_field(Cursor& in, Sample& sample, SampleArrays& arrays) const {
    using enum FieldForm;
    constexpr SampleField kField = kSampleFields[kRow];
    if constexpr (kField.form == kWord) {
      // The two forms of the weight are one word.
      if (kField.mask == abi::sample::kWeightStruct && attr_.samples(abi::sample::kWeight)) return;
      arrays.words[std::countr_zero(kField.mask)] = in.u64();
      sample.words = arrays.words;
    } else if constexpr (kField.form == kCounts) {
      const ReadTimes times = decode_read(in, attr_.read_format, arrays.counts);
      const bool has_running = (attr_.read_format & abi::format::kTimeRunning) != 0;
      sample.overran = times.running > times.enabled && times.enabled > 0;
      sample.waited = has_running ? times.enabled - std::min(times.enabled, times.running) : 0;
      sample.enabled = times.enabled;
      sample.counts = arrays.counts;
      if (sample.id == 0 && !sample.counts.empty()) sample.id = sample.counts[0].id;
    } else if constexpr (kField.form == kCallchain) {
      sample.callchain = take_callchain(in, sample.order, arrays.callchain);
    } else if constexpr (kField.form == kRaw) {
      take_raw(in, sample);
    } else if constexpr (kField.form == kBranches) {
      take_branches(in, sample, arrays.branches);
    } else if constexpr (kField.form == kUserRegisters) {
      sample.user_registers = take_registers(in, attr_.sample_regs_user);
    } else if constexpr (kField.form == kInterruptRegisters) {
      sample.interrupt_registers = take_registers(in, attr_.sample_regs_intr);
    } else if constexpr (kField.form == kStack) {
      sample.stack = in.take(in.u64());
      sample.stack_filled = sample.stack.empty() ? 0 : in.u64();
    } else {
      static_assert(kField.form == kSized);
      in.take(in.u64());
    }
  }

  void take_raw(Cursor& in, Sample& sample) const {
    sample.raw = in.take(in.u32());
    // Newer perf names the task that blocked here, and leaves the TID field to chance.
    if (!names_blocked_task_ || sample.raw.size() < 8) return;
    const uint64_t task = Cursor(sample.raw, sample.order, "an off-CPU payload").u64();
    sample.pid = static_cast<uint32_t>(task);
    sample.tid = static_cast<uint32_t>(task >> 32);
  }

  void take_branches(Cursor& in, Sample& sample, std::vector<Branch>& branches) const {
    const uint64_t depth = in.u64();
    // When a PMU gives no stack at all, the kernel writes the 0 without the index.
    if ((attr_.branch_sample_type & abi::branch::kHwIndex) != 0 && in.left() > 0)
      sample.branch_index = in.u64();
    Words words = in.words(depth, 3);
    branches.resize(depth);
    // A big-endian writer lays the bit fields out from the top down.
    const bool is_little = sample.order == std::endian::little;
    for (Branch& branch : branches) {
      branch = {words.u64(), words.u64()};
      const uint64_t flags = words.u64();
      const auto field = [&](int first, int width) {
        return (flags >> (is_little ? first : 64 - first - width)) & ((1U << width) - 1);
      };
      branch.tells_prediction = field(0, 2) != 0;
      branch.mispredicted = field(0, 1) != 0;
      branch.in_transaction = field(2, 2) != 0;
      branch.cycles = static_cast<uint16_t>(field(4, 16));
      branch.type = static_cast<uint8_t>(field(20, 4));
      branch.wrong_path = field(24, 2) == abi::branch::kWrongPath;
    }
    if (has_branch_counters_) in.words(depth);
    sample.branches = branches;
  }

  static Registers take_registers(Cursor& in, uint64_t mask) {
    constexpr uint64_t kHasSimd = 4;
    Registers registers{in.u64()};
    if (registers.abi != 0) registers.values = in.take(8 * words_in(mask));
    if ((registers.abi & kHasSimd) == 0) return registers;
    // The number of vectors and the words in each, then the same of predicates.
    const std::array<uint64_t, 4> sizes = {in.u64(), in.u64(), in.u64(), in.u64()};
    for (const size_t kind : {0U, 2U}) {
      if (sizes.at(kind) == 0) continue;
      in.require(sizes.at(kind + 1), 8);
      in.words(sizes.at(kind), sizes.at(kind + 1));
    }
    return registers;
  }

  Attr attr_;
  size_t head_words_;
  bool names_blocked_task_;
  bool has_branch_counters_ = false;
};

}  // namespace pmucheck
