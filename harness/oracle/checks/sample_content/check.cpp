// The workload `landmark` causes one event in a known state, so each field has one right value.

#include "abi/records/bytes.h"
#include "abi/records/fields.h"
#include "oracle/checks/sample_content/chain.h"
#include "oracle/examine/synthetic.h"

namespace pmucheck {
namespace {

class SampleContent final : public Check {
 public:
  explicit SampleContent(const Subject& subject)
      : Check(subject),
        model_(subject.model),
        attr_(subject.attr()),
        source_(source_of(subject.run().events[model_.event()])),
        matches_(model_.steps().size()) {}

  void on_sample(const Sample& sample) override {
    const Step& step = model_.step_at(sample.time);
    if (step.work == nullptr || !step.work->landmark ||
        (model_.run().system_wide && sample.tid != model_.run().pid))
      return;
    const Landmark& landmark = *step.work->landmark;
    if (landmark.page_size == 0) return;
    if (source_ == Source::kFault && sample.ip != landmark.ip) return;
    ++matches_[step.index];
    judge_origin(sample, step);
    if (source_ == Source::kFault) judge_fault(sample, landmark);
    if (source_ == Source::kCall)
      equal("ip", sample.ip, attr_.config == 0 ? landmark.called : landmark.called_from);
    if (attr_.samples(abi::sample::kRegsUser) && attr_.sample_regs_user == landmark.register_mask)
      judge_registers(abi::sample::kRegsUser, sample.user_registers, sample, landmark);
    if (attr_.samples(abi::sample::kRaw)) judge_raw(sample, landmark);
    if (landmark.cgroup != 0) word(sample, abi::sample::kCgroup, landmark.cgroup);
    if (landmark.cgroup == 0) unknown_ |= abi::sample::kCgroup;
    for (const uint64_t unused :
         {abi::sample::kWeight, abi::sample::kWeightStruct, abi::sample::kTransaction})
      word(sample, unused, 0);
    constexpr uint64_t kMemOp = 0x1f, kNotAvailable = 1;
    if (attr_.samples(abi::sample::kDataSrc))
      equal("data_src's mem_op", sample.word(abi::sample::kDataSrc) & kMemOp, kNotAvailable);
    if (attr_.samples(abi::sample::kCallchain) &&
        !judge_landmark_chain(subject_, sample, landmark, found_))
      not_unwound_ = true;
  }

  Finding finish(const Seen& seen) override {
    uint64_t landmarks = 0;
    Strings missing;
    for (const Step& step : model_.steps()) {
      if (!step.is_sampled() || !step.work->landmark) continue;
      if (step.work->landmark->ip == 0)
        return undecided("the workload does not know this CPU's registers",
                         "add them to portable/workloads/cpu.h");
      ++landmarks;
      const std::string reason =
          fmt::format("{} has {} samples with the time and the address of its one event",
                      step.description, matches_[step.index]);
      found_.unless(matches_[step.index] <= 1, "sample-missing", "{}", reason);
      if (matches_[step.index] == 0) missing.push_back(reason);
    }
    for (const std::string& reason : missing)
      found_.add(settle(Ledger(subject_).recorded(missing.size(), 0)), "sample-missing", reason);
    const JsonValue metrics = {
        {"landmarks", landmarks}, {"wrong", found_.total()}, {"lost", seen.lost}};
    if (const auto finding = found_.finding(metrics)) return *finding;
    if (landmarks == 0)
      return undecided("the event is disabled at every landmark", "enable it for one", metrics);
    if (attr_.samples(unknown_ & abi::sample::kCgroup))
      return undecided(
          "the task does not know its cgroup, since perf_event is not on a mounted cgroup2 "
          "hierarchy",
          "mount cgroup2", metrics);
    if (attr_.samples(unknown_ & abi::sample::kDataPageSize))
      return undecided("the task was not given a huge page",
                       "set /sys/kernel/mm/transparent_hugepage/enabled to madvise", metrics);
    if (not_unwound_)
      return undecided("this kernel does not unwind user stacks", "use a kernel that does",
                       metrics);
    return holds(
        fmt::format("each of {} samples has what the task knew of itself: {}", landmarks,
                    join(names_in(kSampleFields, attr_.sample_type & compared_fields()), ", ")),
        metrics);
  }

 private:
  /// The fields that the task knows at this kind of event.
  [[nodiscard]] uint64_t compared_fields() const {
    using namespace abi::sample;
    uint64_t fields = kTid | kTime | kCpu | kId | kIdentifier | kPeriod | kCallchain | kCgroup |
                      kWeight | kWeightStruct | kTransaction | kDataSrc;
    if (!attr_.has(abi::flag::kInherit)) fields |= kStreamId;
    if (source_ != Source::kSyscall) fields |= kIp;
    if (source_ != Source::kSyscall || attr_.type == abi::type::kTracepoint) fields |= kRaw;
    if (source_ == Source::kFault)
      fields |= kAddr | kPhysAddr | kDataPageSize | kCodePageSize | kStackUser;
    return fields | registers_compared_;
  }

  void equal(std::string_view field, uint64_t value, uint64_t due) {
    // On arm64 before commit 84c5e23edecd, a fault's address was rounded down to its page.
    const bool is_rounded = field.find("addr") != std::string_view::npos && value < due &&
                            (value ^ due) < 0x10000 && value % 4096 == 0;
    found_.unless(value == due, {"wrong-field", sign_if(is_rounded, "rounded-to-page")},
                  "a sample's {} is {:#x}, and must be {:#x}", field, value, due);
  }
  void word(const Sample& sample, uint64_t field, uint64_t due) {
    if (attr_.samples(field)) equal(names_in(kSampleFields, field).at(0), sample.word(field), due);
  }

  void judge_origin(const Sample& sample, const Step& step) {
    const Run& run = model_.run();
    const uint64_t slack = whole(subject_.limits["time_slack"]);
    equal("pid", sample.pid, run.pid);
    equal("tid", sample.tid, run.pid);
    if (step.in_force.cpu) equal("cpu", sample.cpu, *step.in_force.cpu);
    if (run.events[model_.event()].ids.size() == 1)
      equal("id", sample.id, run.events[model_.event()].ids[0]);
    if (attr_.samples(abi::sample::kStreamId) && !attr_.has(abi::flag::kInherit))
      equal("stream_id", sample.stream_id, sample.id);
    if (attr_.samples(abi::sample::kPeriod)) equal("period", sample.period, 1);
    if (attr_.type != abi::type::kTracepoint)
      equal("mode", sample.misc & abi::misc::kModeMask,
            source_ == Source::kSyscall ? abi::misc::kKernel : abi::misc::kUser);
    equal("size modulo 8", sample.size % 8, 0);
    found_.unless(sample.time + slack >= step.begin && sample.time <= step.end + slack,
                  "wrong-field", "a sample's time is {}, in a step from {} to {} on the same clock",
                  sample.time, step.begin, step.end);
  }

  void judge_fault(const Sample& sample, const Landmark& landmark) {
    const uint64_t unknown =
        subject_.limits.word("fault_address") == "page" ? landmark.address % landmark.page_size : 0;
    if (attr_.samples(abi::sample::kAddr)) equal("addr", sample.addr, landmark.address - unknown);
    // page-faults fires before the page is there, and minor-faults after.
    const bool present = attr_.is_software(abi::software::kMinorFaults);
    if (landmark.data_page_size != 0)
      word(sample, abi::sample::kDataPageSize, present ? landmark.data_page_size : 0);
    if (landmark.data_page_size == 0) unknown_ |= abi::sample::kDataPageSize;
    if (!present || landmark.physical != 0) {
      word(sample, abi::sample::kPhysAddr, present ? landmark.physical - unknown : 0);
    } else if (attr_.samples(abi::sample::kPhysAddr)) {
      equal("phys_addr within its page", sample.word(abi::sample::kPhysAddr) % landmark.page_size,
            (landmark.address % landmark.page_size) - unknown);
    }
    if (attr_.samples(abi::sample::kCodePageSize)) {
      const uint64_t size = sample.word(abi::sample::kCodePageSize);
      if (size < landmark.page_size || !std::has_single_bit(size))
        equal("code_page_size", size, landmark.page_size);
    }
    if (attr_.samples(abi::sample::kRegsIntr) && attr_.sample_regs_intr == landmark.register_mask)
      judge_registers(abi::sample::kRegsIntr, sample.interrupt_registers, sample, landmark);
    if (attr_.samples(abi::sample::kStackUser)) judge_stack(sample, landmark);
  }

  void judge_registers(uint64_t which, const Registers& registers, const Sample& sample,
                       const Landmark& landmark) {
    constexpr uint64_t kAbi64 = 2;
    const std::string field = names_in(kSampleFields, which).at(0);
    registers_compared_ |= which;
    found_.unless(registers.abi == kAbi64, "wrong-registers", "{} of a 64-bit task has the abi {}",
                  field, registers.abi);
    Cursor in(registers.values, sample.order, "the registers");
    for (uint64_t mask = landmark.register_mask; mask != 0; mask &= mask - 1) {
      const auto number = static_cast<size_t>(std::countr_zero(mask));
      const uint64_t value = in.left() > 0 ? in.u64() : 0;
      const uint64_t due = number < landmark.registers.size() ? landmark.registers[number] : 0;
      // At the calls after the fault, only the stack pointer is known to lie within a page of it.
      const bool sound = source_ == Source::kFault ? value == due
                                                   : number != landmark.stack_register ||
                                                         due - value < landmark.page_size;
      found_.unless(sound, "wrong-registers", "{} has {:#x} for register {}, which held {:#x}",
                    field, value, number, due);
    }
  }

  void judge_stack(const Sample& sample, const Landmark& landmark) {
    const uint64_t end = landmark.pattern_offset + sizeof landmark.pattern;
    // perf_sample_ustack_size() shortens a dump if the record would pass 64 KiB, and at TASK_SIZE,
    // which is a power of two or one page under it.
    const uint64_t top = landmark.stack + sample.stack.size();
    const bool is_at_task_size =
        sample.stack.size() >= landmark.stack_room &&
        (std::has_single_bit(top) || std::has_single_bit(top + landmark.page_size));
    const bool is_shortened = sample.stack.size() < attr_.sample_stack_user &&
                              (sample.size > UINT16_MAX - 8 || is_at_task_size);
    found_.unless(is_shortened || sample.stack.size() == attr_.sample_stack_user, "wrong-stack",
                  "the stack dump has {} bytes, and {} were asked for", sample.stack.size(),
                  attr_.sample_stack_user);
    found_.unless(sample.stack_filled >= std::min<uint64_t>(end, sample.stack.size()) &&
                      sample.stack_filled <= sample.stack.size(),
                  "wrong-stack",
                  "the stack dump's dyn_size is {} of {}, and the innermost frame alone has {}",
                  sample.stack_filled, sample.stack.size(), end);
    found_.unless(sample.stack_filled <= landmark.stack_room, "wrong-stack",
                  "the stack dump's dyn_size is {}, and the stack ends after {} bytes",
                  sample.stack_filled, landmark.stack_room);
    if (landmark.pattern_offset > sample.stack.size() || end > sample.stack.size()) return;
    Cursor in(sample.stack.substr(landmark.pattern_offset), sample.order, "the stack dump");
    for (const uint64_t due : landmark.pattern) {
      const uint64_t offset = sample.stack.size() - in.left();
      const uint64_t value = in.u64();
      found_.unless(value == due, "wrong-stack",
                    "the stack dump has {:#x} at sp + {}, where the stack held {:#x}", value,
                    offset, due);
    }
  }

  void judge_raw(const Sample& sample, const Landmark& landmark) {
    Cursor in(sample.raw, sample.order, "the raw data");
    if (source_ == Source::kFault) {
      equal("raw size", sample.raw.size(), 4);
      equal("raw data", in.u32(), 0);
    } else if (attr_.type == abi::type::kTracepoint) {
      equal("raw common_type", in.u16(), attr_.config);
      in.take(6);
      // Real-time kernels have had one more common field.
      const uint64_t number = in.u32();
      if (number != landmark.syscall_number &&
          (in.left() < 4 || in.u32() != landmark.syscall_number))
        equal("raw system call number", number, landmark.syscall_number);
    } else if (source_ == Source::kCall) {
      // The common fields, the function's address, and for a uretprobe its return address.
      uint64_t last = 0;
      while (in.left() >= 8) last = in.u64();
      equal("last word of raw data", last,
            attr_.config == 0 ? landmark.called : landmark.called_from);
    }
  }

  const Model& model_;
  const Attr& attr_;
  Source source_;
  std::vector<uint64_t> matches_;  // by step
  Mismatches found_;
  bool not_unwound_ = false;
  uint64_t unknown_ = 0;  // fields that this machine keeps the task from knowing
  uint64_t registers_compared_ = 0;
};

/// A fault whose stack dump begins `shift` bytes too high, and whose chain lacks `dropped` callers.
std::vector<Capture> plant_at_landmark(Event event, uint64_t shift, uint64_t dropped) {
  const Landmark landmark{.ip = 0x1000,
                          .page_size = 4096,
                          .stack_room = 4096,
                          .pattern = {1, 2, 3, 4, 5, 6, 7, 8},
                          .callers = {10, 11, 12, 13, 14, 15, 16, 17, 18, 19}};
  event.attr.sample_stack_user = sizeof landmark.pattern;
  Synthetic made(event, 1, 0, abi::sample::kStackUser | abi::sample::kCallchain);
  made.work(0, 1000, 1).work->landmark = landmark;
  Synthetic::Made& sample = made.sample(500);
  sample.sample.ip = landmark.ip;
  sample.sample.stack_filled = sizeof landmark.pattern;
  sample.stack =
      std::string(reinterpret_cast<const char*>(landmark.pattern.data()), sizeof landmark.pattern)
          .substr(shift) +
      std::string(shift, '\0');
  sample.callchain = {abi::kContextUser, landmark.ip, landmark.callers[0]};
  sample.callchain.insert(sample.callchain.end(), landmark.callers.begin() + 1 + dropped,
                          landmark.callers.end());
  return {made.capture()};
}

}  // namespace

CheckType sample_content_check() {
  return {
      .name = "sample-content",
      .hurts = "tools that unwind stacks or read a sample's fields",
      .invariant = "Every field of a sample holds what the task knows that it held at the event.",
      .source = "perf_event_open(2), PERF_RECORD_SAMPLE.",
      .shapes = {"sample-missing", "wrong-field", "wrong-registers", "wrong-stack",
                 "wrong-callchain", "entry-caller-missing", "trampoline-shown"},
      .limits = {{"time_slack", kNanoseconds, "how far a sample's time may lie outside its step"},
                 threshold("extra_frames", kCount,
                           "entries of a call chain between the address and its caller"),
                 {"fault_address",
                  kWord,
                  "how much of its address a page fault reports",
                  {"exact", "page"}},
                 {"user_frames",
                  kWord,
                  "whether the kernel has to unwind user stacks",
                  {"required", "optional"}},
                 {"entry_caller",
                  kWord,
                  "whether a chain from a function's first instruction has to show its caller",
                  {"required", "optional"}}},
      .understands = {passive_operations() | operations<op::Disable>()},
      .lacks =
          [](const Model& model) {
            const Source source = source_of(model.run().events[model.event()]);
            const bool in_kernel = source == Source::kSyscall && !model.attr().probe.empty();
            return unless(model.runs(&WorkloadType::sets_landmark) && model.has_fixed_period() &&
                              model.attr().sample_period == 1 &&
                              (source == Source::kFault || source == Source::kSyscall ||
                               source == Source::kCall) &&
                              !model.attr().has(in_kernel ? abi::flag::kExcludeKernel
                                                          : abi::flag::kExcludeUser),
                          "the workload landmark, and 'period: 1' on its page fault, its system "
                          "call or a probe, in the mode that it occurs in");
          },
      .make = make_check<SampleContent>,
      .faults = {
          {"move the stack dump", "bytes", 1, 1, kOnSoftware,
           [](const Planting& in) { return plant_at_landmark(in.event, whole(in.size), 0); }},
          {"leave out callers", "frames", 1, 1, kOnSoftware,
           [](const Planting& in) { return plant_at_landmark(in.event, 0, whole(in.size)); }}}};
}

}  // namespace pmucheck
