#include "abi/records/attr.h"

#include "abi/records/bytes.h"
#include "abi/records/fields.h"
#include "base/text.h"

namespace pmucheck {
namespace {

constexpr size_t kAttrSize = 136;

/// Big-endian compilers lay bit fields out from the top bit down. This function is its own inverse.
uint64_t flags_in_order(uint64_t flags, std::endian order) {
  if (order == std::endian::little) return flags;
  // precise_ip is the one field of two bits, and those keep their order.
  const uint64_t precise = flags & abi::flag::kPreciseMask;
  uint64_t mirrored = 0;
  for (int bit = 0; bit < 64; ++bit) mirrored |= ((flags >> bit) & 1) << (63 - bit);
  constexpr int kMove = 32;  // from bits 15-16 to bits 47-48
  constexpr uint64_t kBoth = abi::flag::kPreciseMask | (abi::flag::kPreciseMask << kMove);
  return (mirrored & ~kBoth) | (precise << kMove) | ((flags >> kMove) & abi::flag::kPreciseMask);
}

}  // namespace

std::string encode_attr(const Attr& attr, std::endian order) {
  Packer out(order);
  out.u32(attr.type).u32(kAttrSize).u64(attr.config).u64(attr.sample_period);
  out.u64(attr.sample_type).u64(attr.read_format).u64(flags_in_order(attr.flags, order));
  out.u32(attr.wakeup).u32(attr.bp_type).u64(attr.config1).u64(attr.config2);
  out.u64(attr.branch_sample_type).u64(attr.sample_regs_user);
  out.u32(attr.sample_stack_user).u32(attr.clockid).u64(attr.sample_regs_intr);
  out.u32(attr.aux_watermark).u16(attr.sample_max_stack).u16(0);
  out.u32(attr.aux_sample_size).u32(attr.aux_action).u64(attr.sig_data).u64(attr.config3);
  return out.bytes();
}

Attr decode_attr(std::string_view bytes, std::endian order) {
  std::string whole(bytes.substr(0, kAttrSize));
  whole.resize(kAttrSize);
  Cursor in(whole, order, "an attr");
  Attr attr;
  attr.type = in.u32();
  in.u32();
  attr.config = in.u64();
  attr.sample_period = in.u64();
  attr.sample_type = in.u64();
  attr.read_format = in.u64();
  attr.flags = flags_in_order(in.u64(), order);
  attr.wakeup = in.u32();
  attr.bp_type = in.u32();
  attr.config1 = in.u64();
  attr.config2 = in.u64();
  attr.branch_sample_type = in.u64();
  attr.sample_regs_user = in.u64();
  attr.sample_stack_user = in.u32();
  attr.clockid = in.u32();
  attr.sample_regs_intr = in.u64();
  attr.aux_watermark = in.u32();
  attr.sample_max_stack = in.u16();
  in.u16();
  attr.aux_sample_size = in.u32();
  attr.aux_action = in.u32();
  attr.sig_data = in.u64();
  attr.config3 = in.u64();
  return attr;
}

std::vector<std::string> attr_setting_names() {
  std::vector<std::string> names = names_in(kAttrBits, ~0ULL);
  for (const AttrField& field : kAttrFields) names.emplace_back(field.name);
  return names;
}

void apply_settings(Attr& attr, const Settings& settings) {
  for (const auto& [name, value] : settings) {
    for (const AttrField& field : kAttrFields) {
      if (field.name != name) continue;
      if (field.wide != nullptr) attr.*field.wide = value;
      if (field.narrow != nullptr) attr.*field.narrow = static_cast<uint32_t>(value);
    }
    for (const AttrBit& bit : kAttrBits) {
      if (bit.name == name)
        attr.flags = (attr.flags & ~bit.mask) | ((value << std::countr_zero(bit.mask)) & bit.mask);
    }
  }
}

Kind kind_of(const Attr& attr) {
  if (attr.is_software(abi::software::kCpuClock) || attr.is_software(abi::software::kTaskClock)) {
    return Kind::kClock;
  }
  const bool software = attr.type == abi::type::kSoftware || attr.type == abi::type::kTracepoint ||
                        attr.type == abi::type::kBreakpoint || !attr.probe.empty();
  return software ? Kind::kSoftware : Kind::kHardware;
}

std::string kind_name(Kind kind) {
  if (kind == Kind::kHardware) return "hardware";
  return kind == Kind::kClock ? "clock" : "software";
}

bool only_counts(const Attr& attr) {
  return attr.sample_period == 0 || attr.sample_period >= uint64_t{1} << 62;
}

bool takes_samples(const Attr& attr) {
  return !only_counts(attr) && !attr.is_software(abi::software::kDummy);
}

uint64_t period_in_effect(const Attr& attr) {
  if (attr.sample_period == 0) return 0;
  const Kind kind = kind_of(attr);
  if (attr.has(abi::flag::kFreq))
    return kind == Kind::kClock ? 1'000'000'000 / attr.sample_period : 0;
  // With PERIOD in its samples, an event that the kernel counts by itself samples every time.
  return kind == Kind::kSoftware && attr.samples(abi::sample::kPeriod) ? 1 : attr.sample_period;
}

bool sample_size_can_wrap(const Attr& attr) {
  return attr.samples(abi::sample::kRegsIntr) &&
         attr.sample_stack_user + kMostBesideDump > UINT16_MAX;
}

bool sample_the_same(const Attr& left, const Attr& right) {
  return count_the_same(left, right) && left.sample_period == right.sample_period &&
         left.sample_type == right.sample_type &&
         left.has(abi::flag::kFreq) == right.has(abi::flag::kFreq);
}

bool count_the_same(const Attr& left, const Attr& right) {
  constexpr uint64_t kModes =
      abi::flag::kExcludeUser | abi::flag::kExcludeKernel | abi::flag::kExcludeIdle;
  return left.type == right.type && left.config == right.config && left.config1 == right.config1 &&
         left.config2 == right.config2 && left.config3 == right.config3 &&
         left.bp_type == right.bp_type && left.probe == right.probe &&
         (left.flags & kModes) == (right.flags & kModes);
}

std::string branch_filter_of(const Attr& attr) {
  return join(names_in(kBranchFilters, attr.branch_sample_type & abi::branch::kKinds), ",");
}

}  // namespace pmucheck
