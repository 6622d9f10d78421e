// Over the workload `markers`, the registers of a precise sample tell which instruction it is of.

#include <cmath>

#include "oracle/checks/ibs_data.h"
#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"
#include "scenario/workloads/markers.h"

namespace pmucheck {
namespace {

class PreciseContent final : public Check {
 public:
  explicit PreciseContent(const Subject& subject)
      : Check(subject), of_record_(subject.limits.word("registers_from") == "record") {}

  void on_sample(const Sample& sample) override {
    if (subject_.model.range_at(sample.time, sample.ip) == nullptr ||
        !subject_.model.may_be_of_workload(sample))
      return;
    ++judged_;
    const std::pair place(sample.time, sample.ip);
    repeated_.unless(std::exchange(last_place_, place) != place, "repeated",
                     "two samples in a row are at {:#x} and have the time {}", sample.ip,
                     sample.time);
    const Attr& attr = subject_.attr();
    const uint64_t wrong_before = found_.total();
    if (attr.samples(abi::sample::kRegsIntr))
      judge_registers(sample, sample.interrupt_registers, attr.sample_regs_intr);
    if (attr.samples(abi::sample::kRegsUser) && found_.total() == wrong_before)
      judge_registers(sample, sample.user_registers, attr.sample_regs_user);
    if (attr.samples(abi::sample::kRaw) && subject_.limits.word("raw_data") == "ibs-op" &&
        found_.total() == wrong_before)
      judge_ibs_data(sample);
    if (subject_.limits.word("raw_data") == "ibs-op" && found_.total() == wrong_before)
      judge_ibs_access(sample);
  }

  Finding finish(const Seen& /*seen*/) override {
    const JsonValue metrics = {{"samples", judged_}, {"wrong", found_.total()}};
    if (const auto finding = repeated_.finding(metrics)) return *finding;
    if (are_few(subject_, judged_)) return too_few(judged_, "samples among the markers", metrics);
    const uint64_t allowed = whole(std::ceil(subject_.limits["wrong_share"] * real(judged_)));
    if (found_.total() > allowed)
      return violated(found_.beyond(allowed, judged_, "samples"), metrics);
    return holds(fmt::format("{} of {} samples have an address or registers that are not their "
                             "instruction's; {} allowed",
                             found_.total(), grouped(judged_), allowed),
                 metrics);
  }

 private:
  /// It notes no more than one fault.
  void judge_registers(const Sample& sample, const Registers& registers, uint64_t mask) {
    using namespace markers;
    const std::array<uint64_t, 64> values = values_of(registers, mask, sample.order);
    const Strings signs =
        sign_if(!subject_.attr().samples(abi::sample::kRegsIntr), "user-registers-alone");
    const auto holds_value = [&](int number, uint64_t due, const char* shape,
                                 uint64_t bits = UINT64_MAX) {
      const bool sound = (mask >> number & 1) == 0 || (values.at(number) & bits) == due;
      found_.unless(sound, {shape, signs},
                    "the sample at {:#x} has {:#x} for register {}, which held {:#x}{}", sample.ip,
                    values.at(number), number, due, bits == UINT64_MAX ? "" : " among its bits");
      return sound;
    };
    for (uint64_t left = kConstants; left != 0; left &= left - 1) {
      if (!holds_value(std::countr_zero(left), std::countr_zero(left) * kFactor, "wrong-registers"))
        return;
    }
    // The stack lies in the user's half and far from page 0, unlike that of a drain or of nobody.
    const uint64_t stack = values.at(kStackPointer);
    if ((mask >> kStackPointer & 1) != 0 && (stack < kFactor || is_in_kernel_half(stack))) {
      found_.unless(false, {"wrong-registers", signs},
                    "the sample at {:#x} has {:#x} for the stack pointer", sample.ip, stack);
      return;
    }
    if (!holds_value(kStackSegment, kUserStackSegment, "wrong-segment") ||
        !holds_value(kFlags, kCarry, "wrong-flags", kCarry) || (mask >> kNextAddress & 1) == 0)
      return;
    // The registers are those after the instruction, and an address that is not exact is the next.
    const uint64_t next = values.at(kNextAddress);
    const bool is_exact = (sample.misc & abi::misc::kExactIp) != 0;
    const bool sound = of_record_ ? next == sample.ip + (is_exact ? kInstructionBytes : 0)
                                  : !is_exact || next != sample.ip;
    found_.unless(sound, {"wrong-address", signs},
                  "a sample {} EXACT_IP is at {:#x}, and its registers are those after the "
                  "instruction at {:#x}",
                  is_exact ? "with" : "without", sample.ip, next - kInstructionBytes);
    // Those of an interrupt are all of one moment, the instruction pointer too.
    if (sound && !of_record_) holds_value(kInstructionPointer, next, "mixed-registers");
  }

  /// No marker loads or stores, and IBS tells that.
  void judge_ibs_access(const Sample& sample) {
    using namespace abi::sample;
    constexpr uint64_t kLoadStoreOrHit = 0x46;
    if ((sample.misc & abi::misc::kExactIp) == 0) return;
    const uint64_t source = subject_.attr().samples(kDataSrc) ? sample.word(kDataSrc) : 0;
    found_.unless(sample.addr == 0 && (source & kLoadStoreOrHit) == 0, "wrong-raw",
                  "the op at {:#x} is no access, and has the ADDR {:#x} and the DATA_SRC {:#x}",
                  sample.ip, sample.addr, source);
  }

  void judge_ibs_data(const Sample& sample) {
    const IbsOpData data(sample);
    if (sample.raw.size() < data.size_due() || data.capabilities() == 0) {
      found_.unless(false, "wrong-raw",
                    "the raw data has {} bytes, and its capabilities {:#x} call for {}",
                    sample.raw.size(), data.capabilities(), data.size_due());
      return;
    }
    found_.unless(data.address() == 0 || data.address() == sample.ip, "wrong-raw",
                  "the sample at {:#x} has {:#x} for the op in its raw data", sample.ip,
                  data.address());
  }

  bool of_record_;
  uint64_t judged_ = 0;
  Mismatches found_;
  std::pair<uint64_t, uint64_t> last_place_;
  Mismatches repeated_;
};

/// In `size` of the samples, register 0 is off by `address` and register 1 by `constant`.
std::vector<Capture> plant_in_markers(const Planting& in, uint64_t address, uint64_t constant) {
  constexpr uint64_t kAt = 0x1007;
  Synthetic made(in.event, 1000, 2 * abi::flag::kPreciseUnit, abi::sample::kRegsUser);
  made.run().events[0].attr.sample_regs_user = 3;
  made.steady(1000, 1000,
              [&](uint64_t i, uint64_t time) {
                const uint64_t hit = is_hit(in.size, i) ? 1 : 0;
                Synthetic::Made& sample = made.sample(time);
                sample.sample.ip = kAt;
                sample.sample.misc |= abi::misc::kExactIp;
                sample.registers = Packer(std::endian::native)
                                       .u64(kAt + markers::kInstructionBytes - (hit * address))
                                       .u64(markers::kFactor + (hit * constant))
                                       .bytes();
              })
      .work->ranges = synthetic_functions();
  return {made.capture()};
}

}  // namespace

CheckType precise_content_check() {
  return {
      .name = "precise-content",
      .hurts = "profiles by instruction, and tools that read a precise sample's registers",
      .invariant =
          "A precise sample has the address of its instruction, and the registers that this left.",
      .source =
          "perf_event_open(2): precise_ip, PERF_RECORD_MISC_EXACT_IP, PERF_SAMPLE_REGS_INTR and "
          "PERF_SAMPLE_REGS_USER.",
      .shapes = {"wrong-address", "wrong-registers", "wrong-flags", "wrong-segment", "wrong-raw",
                 "mixed-registers", "repeated"},
      .limits = {{"wrong_share", kShare, "share of the samples that may be wrong"},
                 {"registers_from",
                  kWord,
                  "whether the PMU records the registers, or its interrupt takes them",
                  {"record", "interrupt"}},
                 raw_data(),
                 least_records()},
      .lacks =
          [](const Model& model) {
            return unless(
                kind_of(model.attr()) == Kind::kHardware &&
                    model.attr().samples(abi::sample::kRegsIntr | abi::sample::kRegsUser) &&
                    model.runs(&WorkloadType::marks_registers),
                "a precise event that samples registers, over the workload markers");
          },
      .make = make_check<PreciseContent>,
      .faults = {
          {"give the next instruction's address", "share", 1e-3, 0.2, kOnHardware,
           [](const Planting& in) { return plant_in_markers(in, markers::kInstructionBytes, 0); }},
          {"change a register", "share", 1e-3, 0.2, kOnHardware,
           [](const Planting& in) { return plant_in_markers(in, 0, 1); }}}};
}

}  // namespace pmucheck
