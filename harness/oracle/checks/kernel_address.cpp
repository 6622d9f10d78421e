// An event that asks for user mode alone is told no address of the kernel's.

#include "oracle/checks/ibs_data.h"
#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"
#include "portable/workloads/cpu.h"

namespace pmucheck {
namespace {

class KernelAddress final : public Check {
 public:
  explicit KernelAddress(const Subject& subject) : Check(subject) {}

  void on_sample(const Sample& sample) override {
    if (subject_.attr().samples(abi::sample::kBranchStack)) {
      for (const Branch& branch : sample.branches) judge(branch);
      return;
    }
    ++addresses_;
    const bool skidded = (sample.misc & abi::misc::kModeMask) == abi::misc::kKernel;
    skidded_ += skidded ? 1 : 0;
    found_.unless(sample.ip == 0 || !(skidded || is_in_kernel_half(sample.ip)),
                  {"kernel-ip", sign_if(skidded, "after-skid")}, "a sample is at {:#x}", sample.ip);
    if (!skidded) judge_fields(sample);
  }

  Finding finish(const Seen& seen) override {
    const JsonValue metrics = {{"samples", seen.samples},
                               {"addresses", addresses_},
                               {"in_kernel_mode", skidded_},
                               {"leaked", found_.total()}};
    const char* things = subject_.attr().samples(abi::sample::kBranchStack) ? "entries" : "samples";
    if (found_.total() > 0) return violated(found_.beyond(0, addresses_, things), metrics);
    if (real(addresses_) < subject_.limits["least_samples"])
      return too_few(addresses_, things, metrics);
    return holds(
        fmt::format("none of {} {} has an address of the kernel's{}", grouped(addresses_), things,
                    skidded_ > 0 ? fmt::format(", though {} skidded into it", skidded_) : ""),
        metrics);
  }

 private:
  /// The PMU can have latched a user's instruction, and interrupted the kernel.
  void judge_fields(const Sample& sample) {
    const Attr& attr = subject_.attr();
    const auto require = [&](uint64_t address, const char* shape, const char* field) {
      found_.unless(!is_in_kernel_half(address), shape, "the sample at {:#x} has {:#x} as its {}",
                    sample.ip, address, field);
    };
    // A task can put any number into a register, but its stack is its own.
    for (const auto& values :
         {values_of(sample.interrupt_registers, attr.sample_regs_intr, sample.order),
          values_of(sample.user_registers, attr.sample_regs_user, sample.order)})
      require(values.at(SP_REGISTER), "kernel-registers", "stack pointer");
    if (subject_.limits.word("raw_data") != "ibs-op") return;
    require(IbsOpData(sample).branch_target(), "kernel-raw", "branch target");
    require(IbsOpData(sample).data_address(), "kernel-raw", "data address");
  }

  void judge(const Branch& branch) {
    if (branch.from == 0 && branch.to == 0) return;
    ++addresses_;
    // The architectural LBR gives all ones for an end in a ring that it does not record.
    const auto leaks = [](uint64_t end) { return is_in_kernel_half(end) && end != UINT64_MAX; };
    if (!leaks(branch.from) && !leaks(branch.to)) return;
    found_.add({"kernel-branch", sign_if(!is_in_kernel_half(branch.to), "return-to-user")}, [&] {
      return fmt::format("a branch goes from {:#x} to {:#x}", branch.from, branch.to);
    });
  }

  uint64_t addresses_ = 0;
  uint64_t skidded_ = 0;
  Mismatches found_;
};

std::vector<Capture> plant_leaks(const Planting& in, bool in_branches) {
  constexpr uint64_t kUser = 0x1000, kKernel = 0xffff'ffff'8100'0000;
  Synthetic made(in.event, 1000, 0, in_branches ? abi::sample::kBranchStack : 0);
  made.steady(1000, 1000, [&](uint64_t i, uint64_t time) {
    Synthetic::Made& sample = made.sample(time);
    sample.sample.ip = is_hit(in.size, i) ? kKernel : kUser;
    sample.branches = {{sample.sample.ip, kUser}};
  });
  return {made.capture()};
}

}  // namespace

CheckType kernel_address_check() {
  return {.name = "kernel-address",
          .hurts = "the randomisation of the kernel's addresses, which any user can then undo",
          .invariant =
              "With exclude_kernel and a user-only branch filter, no address in a sample is in "
              "the kernel.",
          .source =
              "perf_event_open(2): exclude_kernel and PERF_SAMPLE_BRANCH_USER are what "
              "perf_event_paranoid 2 leaves to any user.",
          .shapes = {"kernel-ip", "kernel-branch", "kernel-registers", "kernel-raw"},
          .limits = {raw_data(), threshold("least_samples", kCount,
                                           "fewer samples or entries than this are not judged")},
          .lacks =
              [](const Model& model) {
                return unless(model.attr().has(abi::flag::kExcludeKernel) &&
                                  (model.attr().branch_sample_type & abi::branch::kKernel) == 0,
                              "an event with :u, and no k in its 'branch_filter'");
              },
          .make = make_check<KernelAddress>,
          .faults = {{"leak addresses", "share", 1e-3, 0.01, kAnyKind,
                      [](const Planting& in) { return plant_leaks(in, false); }},
                     {"leak branches", "share", 1e-3, 0.01, kOnHardware,
                      [](const Planting& in) { return plant_leaks(in, true); }}}};
}

}  // namespace pmucheck
