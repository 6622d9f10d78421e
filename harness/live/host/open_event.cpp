#include "live/host/open_event.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <ranges>

#include "abi/records/fields.h"
#include "scenario/operation.h"
#include "scenario/workloads/self.h"

namespace pmucheck {
namespace {

[[noreturn]] void explain_denial(const Event& event, Target target, const Host& host) {
  // The kernel itself answers a null attr with EFAULT, or with EACCES at paranoid level 3.
  if (syscall(SYS_perf_event_open, nullptr, 0, -1, -1, 0) < 0 && errno == EPERM) {
    throw Unavailable("a seccomp filter refuses perf_event_open",
                      "allow that system call; for a container, add CAP_PERFMON or --security-opt "
                      "seccomp=unconfined");
  }
  if (may_monitor()) {
    throw Unavailable(
        fmt::format("permission to open {} is denied, though this process is privileged",
                    event.name),
        "look for a denial by SELinux, AppArmor or lockdown");
  }
  const std::string text = read_kernel_file(host.sysctl_file("perf_event_paranoid")).value_or("2");
  const uint64_t level = parse_integer(text).value_or(0);  // -1 forbids no more than 0
  const auto forbids = [&](const char* what, int needed) {
    return Unavailable(
        fmt::format("kernel.perf_event_paranoid is {}, which forbids {}", text, what),
        fmt::format("run as root or with CAP_PERFMON, or: sysctl kernel.perf_event_paranoid={}",
                    needed));
  };
  const bool in_kernel = !event.attr.has(abi::flag::kExcludeKernel) ||
                         (event.attr.branch_sample_type & abi::branch::kKernel) != 0;
  if (!event.attr.probe.empty() || event.attr.has(abi::flag::kNamespaces))
    throw Unavailable("probes and namespace records need a privileged user", "run as root");
  if (level >= 1 && (target.pid < 0 || target.is_cgroup)) throw forbids("CPU-wide events", 0);
  if (level >= 2 && in_kernel) throw forbids("events in kernel mode", 1);
  if (level >= 3) throw forbids("all events", 2);
  for (const SampleField& field : kSampleFields) {
    Attr without = event.attr;
    without.sample_type &= ~field.mask;
    if (level >= 2 && event.attr.samples(field.mask) && try_open(without, target))
      throw forbids(fmt::format("the sample field {}", field.name).c_str(), 1);
  }
  throw Unavailable(
      fmt::format("permission to open {} is denied", event.name),
      "run as root or with CAP_PERFMON, and look for a denial by SELinux, AppArmor or lockdown");
}

struct Suspect {
  std::string what;
  std::string remedy;
  void (*remove)(Attr& attr);
};

/// Looks for an attr bit or a sample field that is newer than the kernel, or not built into it.
void blame_a_row(const Event& event, Target target) {
  Attr attr = event.attr;
  const auto take_away = [&](uint64_t& bits, uint64_t mask, const char* what,
                             std::string_view name) {
    if ((bits & mask) == 0) return;
    bits &= ~mask;
    if (try_open(attr, target))
      throw Unsupported(fmt::format("the kernel or its PMU refuses the {} {}", what, name),
                        "use a kernel that has it");
  };
  take_away(attr.read_format, abi::format::kLost, "read format", "lost");
  // The newest bits are removed first. blame_a_feature() has messages for the older ones.
  for (const AttrBit& bit : kAttrBits | std::views::reverse) {
    if (bit.mask > abi::flag::kUseClockid && bit.mask != abi::flag::kSigtrap &&
        !attr.has(abi::flag::kSigtrap))
      take_away(attr.flags, bit.mask, "attr bit", bit.name);
  }
  for (const SampleField& field : kSampleFields | std::views::reverse) {
    if (field.mask > abi::sample::kBranchStack && field.by_name)
      take_away(attr.sample_type, field.mask, "sample field", field.name);
  }
}

/// One errno stands for many causes, so features are taken away until the event opens.
void blame_a_feature(const Event& event, Target target, const Host& host) {
  using namespace abi::flag;
  const std::vector<Suspect> suspects = {
      {"precise sampling (:p)",
       host.find_pmu("ibs_op") != nullptr
           ? "judge IBS by the cases precise.*.system-wide and precise.user.ibs: it takes cycles "
             "up to :pp, with no :u or branch stack, and a task's only since Linux 6.2"
           : "run on a PMU with PEBS or IBS",
       [](Attr& attr) { attr.flags &= ~kPreciseMask; }},
      {"branch stacks with this filter", "run on a PMU with LBR, BRBE or BHRB that has the filter",
       [](Attr& attr) {
         attr.sample_type &= ~abi::sample::kBranchStack;
         attr.branch_sample_type = 0;
       }},
      {"call chains", "run on a PMU that records them",
       [](Attr& attr) { attr.sample_type &= ~abi::sample::kCallchain; }},
      {"counts in the samples of an inherited event", "use a kernel that has this, such as 6.12",
       [](Attr& attr) { attr.flags &= attr.samples(abi::sample::kRead) ? ~kInherit : ~0ULL; }},
      {"sigtrap", "use a kernel that has this, such as 5.13",
       [](Attr& attr) {
         attr.flags &= ~(kSigtrap | kRemoveOnExec);
         attr.sig_data = 0;
       }},
      {"leaving out a mode (:u, :k)", "run on a PMU that can tell modes apart",
       [](Attr& attr) { attr.flags &= ~(kExcludeUser | kExcludeKernel | kExcludeHv); }},
      {"sampling", "run on a PMU that has overflow interrupts",
       [](Attr& attr) { attr.sample_period = 0; }}};
  Attr attr = event.attr;
  if (!attr.has(kFreq) && attr.sample_period > 0 && attr.sample_period < kLongPeriod) {
    attr.sample_period = kLongPeriod;
    if (try_open(attr, target)) {
      throw PeriodRefused(
          fmt::format("the PMU refuses a period of {}", grouped(event.attr.sample_period)),
          "use a longer period");
    }
  }
  for (const Suspect& suspect : suspects) {
    suspect.remove(attr);
    if (try_open(attr, target)) {
      throw Unsupported(fmt::format("the kernel or its PMU refuses {}", suspect.what),
                        suspect.remedy);
    }
  }
}

}  // namespace

Fd try_open(const Attr& attr, Target target, int leader, unsigned long flags,
            const std::function<void(std::string&)>& change) {
  constexpr unsigned long kPidIsCgroup = 4, kCloseOnExec = 8;
  Attr opened = attr;
  if (!attr.probe.empty()) opened.config1 = reinterpret_cast<uintptr_t>(attr.probe.c_str());
  std::string bytes = encode_attr(opened);
  if (change) change(bytes);
  return Fd(
      static_cast<int>(syscall(SYS_perf_event_open, bytes.data(), target.pid, target.cpu, leader,
                               flags | kCloseOnExec | (target.is_cgroup ? kPidIsCgroup : 0))));
}

Fd open_event(const Event& event, Target target, int leader, const Host& host) {
  Fd fd = try_open(event.attr, target, leader);
  if (fd) return fd;
  const int error = errno;
  if (error == EMFILE || error == ENFILE || error == ENOMEM || error == ESRCH)
    throw_errno("open " + event.name);
  if (error == ENOSYS) {
    throw Unavailable("there is no perf_event_open here",
                      "use a kernel with CONFIG_PERF_EVENTS, outside a sandbox such as gVisor");
  }
  if (const uint64_t limit = host.max_sample_rate(); error == EINVAL && limit > 0 &&
                                                     event.attr.has(abi::flag::kFreq) &&
                                                     event.attr.sample_period > limit)
    throw Unavailable(over_rate_limit(event.attr.sample_period, limit), kRaiseRateLimit);
  blame_the_facilities(event, error, host);
  const bool no_pmu = kind_of(event.attr) == Kind::kHardware &&
                      host.machine().core_pmus().empty() && event.attr.type <= abi::type::kRaw;
  if (no_pmu) {
    throw Unavailable(kNoPmu, kFindAPmu);
  }
  if (error == EACCES || error == EPERM) explain_denial(event, target, host);
  if (error == EBUSY || (error == ENOSPC && event.attr.type != abi::type::kBreakpoint)) {
    throw Unavailable("the PMU is busy: another user holds it", kFreeThePmu);
  }
  if (leader >= 0 && try_open(event.attr, target)) {
    throw Unavailable(fmt::format("{} opens alone, but not in its group", event.name),
                      "use fewer members, or run on a PMU with more counters");
  }
  blame_a_row(event, target);
  blame_a_feature(event, target, host);
  if (event.attr.type == abi::type::kBreakpoint) {
    throw Unavailable(
        fmt::format("the kernel has no hardware breakpoint to give ({})", errno_text(error)),
        "run on a machine that has them, with CONFIG_HAVE_HW_BREAKPOINT and no debugger");
  }
  throw Unsupported(
      fmt::format("the kernel refuses {} ({})", split(event.name, ':')[0], errno_text(error)),
      "run on a machine whose PMU has the event; 'pmucheck probe' lists what this one has");
}

bool can_read_losses() {
  static const bool can =
      static_cast<bool>(try_open({.type = abi::type::kSoftware,
                                  .config = abi::software::kDummy,
                                  .read_format = abi::format::kLost,
                                  .flags = abi::flag::kDisabled | abi::flag::kExcludeKernel},
                                 {}));
  return can;
}

}  // namespace pmucheck
