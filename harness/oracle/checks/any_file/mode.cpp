// A sample's mode agrees with its address, and with the modes that its event excludes.

#include "oracle/checks/any_file/common.h"
#include "oracle/ledger/causes.h"

namespace pmucheck {
namespace {

constexpr uint64_t kUpperHalf = 1ULL << 63;

class FileMode final : public LoopedCheck<FileMode> {
 public:
  explicit FileMode(const Subject& subject) : LoopedCheck(subject) {}

  void on_mmap(const Mmap& mapping) override {
    if (mapping.pid == Mmap::kKernel && mapping.begin >= kUpperHalf) kernel_is_high_ = true;
  }

  void on_sample(const Sample& sample) override {
    // Where the kernel fills in no registers for a tracepoint, the mode means nothing either.
    if (sample.ip == 0) return;
    Kept& kept = by_mode_[sample.misc & abi::misc::kModeMask][sample.ip >> 63];
    ++kept.samples;
    kept.address = sample.ip;
    if (!sample.callchain.empty() && sample.callchain[0] == abi::kContextKernel)
      ++kernel_chains_[sample.misc & abi::misc::kModeMask];
  }

  Finding finish(const Seen& /*seen*/) override {
    const auto& user = by_mode_[abi::misc::kUser];
    const auto& kernel = by_mode_[abi::misc::kKernel];
    const uint64_t in_user = user[0].samples + user[1].samples;
    const uint64_t in_kernel = kernel[0].samples + kernel[1].samples;
    const uint64_t all = in_user + in_kernel;
    // On s390 and on 32-bit machines, the kernel's addresses are in the lower half too.
    const Kept low = kernel_is_high_ ? kernel[0] : Kept{};
    const uint64_t misplaced = user[1].samples + low.samples;
    const Attr& attr = subject_.attr();
    // perf_tp_event_match() does not look at exclude_user.
    const bool no_user = attr.has(abi::flag::kExcludeUser) && attr.type != abi::type::kTracepoint;
    const uint64_t excluded =
        (attr.has(abi::flag::kExcludeKernel) ? in_kernel : 0) + (no_user ? in_user : 0);
    const JsonValue metrics = {
        {"user", in_user}, {"kernel", in_kernel}, {"misplaced", misplaced}, {"excluded", excluded}};
    Violations found;
    // A PMU can latch the mode apart from the registers that the chain is taken from.
    const uint64_t leaks =
        kernel_chains_[abi::misc::kUser] +
        (attr.has(abi::flag::kExcludeCallchainKernel) ? kernel_chains_[abi::misc::kKernel] : 0);
    if (leaks > 0 && attr.has(abi::flag::kExcludeKernel) && subject_.kind() != Kind::kHardware) {
      found.push_back(
          {"kernel-frames", fmt::format("{} of {} samples of an event that excludes the kernel "
                                        "have its frames in their call chain",
                                        grouped(leaks), grouped(all))});
    }
    if (const double allowed = subject_.limits["misplaced_share"];
        share(misplaced, all) > allowed && !are_few(subject_, misplaced)) {
      const bool of_user = user[1].samples > low.samples;
      found.push_back(
          {"mode-against-address",
           fmt::format("{} of {} samples have an address of the other mode, such as {:#x} in {} "
                       "mode; {} allowed",
                       grouped(misplaced), grouped(all), of_user ? user[1].address : low.address,
                       of_user ? "user" : "kernel", percent(allowed))});
    }
    const double by_skid = subject_.limits["skid_share"];
    const std::string crossing =
        fmt::format("{} of {} samples are of a mode that the event excludes ({} allowed)",
                    grouped(excluded), grouped(all), percent(by_skid));
    const bool beyond_skid = share(excluded, all) > by_skid;
    if (beyond_skid && share(excluded, all) > subject_.limits["most_by_skid"] &&
        (by_skid == 0 || (!are_few(subject_, all) && !skid_can_cross_always())))
      found.push_back({"excluded-mode", crossing});
    if (!found.empty()) return violated(found, metrics);
    if (are_few(subject_, all)) return too_few(all, "samples in user or kernel mode", metrics);
    if (beyond_skid) {
      return undecided("skid cannot be told from a fault: " + crossing, remedy_for_skid(), metrics);
    }
    return holds(fmt::format("the mode agrees with the address in {} of {} samples{}",
                             grouped(all - misplaced), grouped(all),
                             excluded > 0 ? "; by skid, " + crossing : ""),
                 metrics);
  }

 private:
  struct Kept {
    uint64_t samples = 0;
    uint64_t address = 0;
  };

  [[nodiscard]] const char* remedy_for_skid() const {
    return subject_.attr().has(abi::flag::kPreciseMask)
               ? "the event is precise already, so leave out :u and :k and sort by mode afterwards"
               : "record a precise event (:p)";
  }

  /// A loop of system calls leaves the kernel for fewer cycles than an interrupt takes to come.
  [[nodiscard]] bool skid_can_cross_always() const {
    return subject_.run().is_of_a_case() &&
           !stays_in_sampled_mode(subject_, subject_.model.steps());
  }

  bool kernel_is_high_ = false;
  std::array<std::array<Kept, 2>, abi::misc::kModeMask + 1> by_mode_{};  // then by half
  std::array<uint64_t, abi::misc::kModeMask + 1> kernel_chains_{};       // by mode
};

/// 1,000 samples under :u, of which `misplaced` have a kernel address and `excluded` are the
/// kernel's.
std::vector<Capture> plant_in_modes(const Event& event, double misplaced, double excluded) {
  Synthetic made = synthetic_file(event, 1'000'000, abi::flag::kExcludeKernel);
  for (uint64_t i = 0; i < 1000; ++i) {
    Sample& sample = made.sample(i).sample;
    sample.ip = 0x1000 + (is_hit(misplaced + excluded, i) ? kUpperHalf : 0);
    if (is_hit(excluded, i)) sample.misc = abi::misc::kKernel;
  }
  return {made.capture()};
}

}  // namespace

CheckType file_mode_check() {
  return {
      .name = "file-mode",
      .hurts = "this profile's split between user and kernel",
      .invariant =
          "A sample's mode agrees with its address and, but for skid, is not one that its event "
          "excludes.",
      .source = "perf_event_open(2): PERF_RECORD_MISC_CPUMODE_MASK, exclude_user, exclude_kernel.",
      .shapes = {"mode-against-address", "excluded-mode", "kernel-frames"},
      .limits = {{"misplaced_share", kShare, "samples that may have an address of the other mode"},
                 {"skid_share", kShare, "samples that may be of an excluded mode"},
                 {"most_by_skid", kShare,
                  "a run with more of them than skid_share, and up to this share, is not judged"},
                 least_records()},
      .understands = any_run(),
      .lacks =
          [](const Model& model) {
            // A BPF program writes these, with registers of its choice.
            if (model.attr().is_software(abi::software::kBpfOutput))
              return std::string("an event other than bpf-output");
            return lacking_fields(model, abi::sample::kIp, "samples with the field IP");
          },
      .make = make_check<FileMode>,
      .reach = Reach::kAnyEvent,
      .on_every_trace = true,
      .intake = Intake::kOwnSamples,
      .recording_id = "file.mode",
      .faults = {{"give user samples a kernel address", "share", 1e-3, 0.25, kAnyKind,
                  [](const Planting& in) { return plant_in_modes(in.event, in.size, 0); }},
                 {"sample an excluded mode", "share", 1e-3, 1, kAnyKind,
                  [](const Planting& in) { return plant_in_modes(in.event, 0, in.size); }}}};
}

}  // namespace pmucheck
