#include "live/tries/attempt.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cstring>

#include "abi/records/bytes.h"
#include "scenario/workloads/children.h"
#include "scenario/workloads/self.h"

namespace pmucheck {
namespace {

/// The fdinfo of older kernels has no perf_event_attr lines, and so agrees.
Ending compare_fdinfo(const Attr& attr, int fd) {
  const Settings due = {{"perf_event_attr.type:", attr.type},
                        {"perf_event_attr.config:", attr.config},
                        {"perf_event_attr.config1:", attr.config1},
                        {"perf_event_attr.config2:", attr.config2}};
  for (const std::string& line : kernel_lines(fmt::format("/proc/self/fdinfo/{}", fd))) {
    const Strings words = split(line, '\t');
    if (due.contains(words[0]) && parse_integer(words.back()) != due.at(words[0])) return {EINVAL};
  }
  return {};
}

Ending call_ioctl(const Attempt& attempt, int fd) {
  const uint64_t value = attempt.setting("value");
  std::string attr = encode_attr(attempt.attr);
  const auto address = [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); };
  const std::map<std::string, std::pair<unsigned long, uintptr_t>> ioctls = {
      {"refresh", {PERF_EVENT_IOC_REFRESH, value}},
      {"period", {PERF_EVENT_IOC_PERIOD, address(&value)}},
      {"set-output",
       {PERF_EVENT_IOC_SET_OUTPUT,
        attempt.setting("value", static_cast<uint64_t>(attempt.first_fd))}},
      {"own-output", {PERF_EVENT_IOC_SET_OUTPUT, static_cast<uintptr_t>(fd)}},
      {"set-filter", {PERF_EVENT_IOC_SET_FILTER, address("no_such_field == 1")}},
      {"set-bpf", {PERF_EVENT_IOC_SET_BPF, static_cast<uintptr_t>(fd)}},
      {"pause-output", {PERF_EVENT_IOC_PAUSE_OUTPUT, value}},
      {"modify-attributes", {PERF_EVENT_IOC_MODIFY_ATTRIBUTES, address(attr.data())}},
      {"unknown-ioctl", {_IO('$', 0xff), 0}}};
  const auto [request, argument] = ioctls.at(attempt.call.call);
  return Ending::of(ioctl(fd, request, argument) >= 0);
}

Ending call_on(const Attempt& attempt, int fd) {
  const std::string& name = attempt.call.call;
  if (name == "open") return {};
  if (name == "closes-on-exec") return {(fcntl(fd, F_GETFD) & FD_CLOEXEC) != 0 ? 0 : EINVAL};
  if (name == "fdinfo") return compare_fdinfo(attempt.attr, fd);
  if (name == "split-ring") {
    const Mapping ring(3 * page_size(), MAP_SHARED, fd);
    if (!ring) return Ending::unprepared();
    return Ending::of(munmap(ring.data() + page_size(), page_size()) == 0);
  }
  if (name == "join-member") {
    const Fd first = try_open(attempt.member(), attempt.target, fd);
    return Ending::of(first && try_open(attempt.member(), attempt.target, first.get()));
  }
  if (name == "map") {
    const Mapping ring(attempt.setting("pages") * page_size(),
                       attempt.setting("private") != 0 ? MAP_PRIVATE : MAP_SHARED, fd, nullptr,
                       PROT_READ | PROT_WRITE,
                       static_cast<off_t>(attempt.setting("offset") * page_size()));
    return Ending::of(static_cast<bool>(ring));
  }
  if (name == "read") {
    std::string room(std::min<uint64_t>(attempt.setting("value"), page_size()), '\0');
    return Ending::of(read(fd, room.data(), room.size()) >= 0);
  }
  return call_ioctl(attempt, fd);
}

/// Moves a mapping away and back, so that its VMA is opened and closed twice.
bool move_about(const Mapping& ring) {
  const Mapping elsewhere(ring.size(), MAP_PRIVATE | MAP_ANONYMOUS);
  if (!elsewhere) throw_errno("map memory to move a ring to");
  const auto move = [&](void* from, void* to) {
    return mremap(from, ring.size(), ring.size(), MREMAP_MAYMOVE | MREMAP_FIXED, to) == to;
  };
  return move(ring.data(), elsewhere.data()) && move(elsewhere.data(), ring.data());
}

Ending make_one_call(const Attempt& attempt) {
  const Fd copy = attempt.open();
  if (!copy) return attempt.call.call == "open" ? Ending::of(false) : Ending::unprepared();
  const uint64_t pages = attempt.setting("mapped_pages");
  std::optional<Mapping> ring;
  if (pages > 0 && !ring.emplace(pages * page_size(), MAP_SHARED, copy.get()))
    return Ending::unprepared();
  if (ring && attempt.setting("moved") != 0 && !move_about(*ring)) return Ending::unprepared();
  if (attempt.setting("unmapped") != 0) ring.reset();
  return call_on(attempt, copy.get());
}

/// Gives up root, and with `perfmon` keeps that one capability.
bool become_nobody(bool perfmon) {
  if (geteuid() != 0 || prctl(PR_SET_KEEPCAPS, perfmon ? 1 : 0) != 0 || setuid(kNobody) != 0)
    return false;
  constexpr uint32_t kPerfmon = 1U << (kCapPerfmon - 32);
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> sets = {{{}, {kPerfmon, kPerfmon}}};
  return !perfmon || syscall(SYS_capset, &header, sets.data()) == 0;
}

/// Returns in a child that is the first task of the namespace. The caller ends as that child does.
bool enter_new_pid_namespace() {
  if (unshare(CLONE_NEWPID) != 0) return false;
  const pid_t child = fork();
  if (child < 0) throw_task_not_started(errno);
  if (child == 0) return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0;
  int status = 0;
  _exit(waitpid(child, &status, 0) == child && status == 0 ? 0 : 1);
}

/// Null for a call that is one system call.
TriedProgram tried_program(const std::string& name) {
  for (const auto table :
       {programs_on_bpf_attaching, programs_on_bpf_counters, programs_on_bpf_output,
        programs_on_bpf_samples, programs_on_bpf_stacks, programs_on_profilers,
        programs_on_branches, programs_on_cgroups, programs_on_counters, programs_on_counts,
        programs_on_facilities, programs_on_interrupts, programs_on_lives, programs_on_records,
        programs_on_sysfs, programs_on_user_access}) {
    if (const TriedPrograms programs = table(); programs.contains(name)) return programs.at(name);
  }
  return nullptr;
}

Ending run_in_child(TriedProgram program, const Attempt& attempt) {
  struct Shared {
    int error;
    uint64_t result;
    std::optional<uint64_t> measured;
    std::array<char, 240> remark;
  };
  const Mapping memory(sizeof(Shared), MAP_SHARED | MAP_ANONYMOUS);
  if (!memory) throw_errno("share memory with a child");
  Shared& shared = *memory.data<Shared>();
  Children children;
  children.start([&] {
    shared = {0, op::Try::kNotTried};
    if (attempt.setting("as_nobody") != 0 && !become_nobody(attempt.setting("perfmon") != 0))
      return;
    if (attempt.setting("pid_namespace") != 0 && !enter_new_pid_namespace()) return;
    Ending ending;
    try {
      ending = program(attempt);
    } catch (const Malformed& fault) {
      ending = Ending::wrong(fmt::format("the kernel wrote a malformed record: {}", fault.what()));
    }
    shared = {ending.error, ending.result, ending.measured};
    ending.remark.copy(shared.remark.data(), shared.remark.size() - 1);
  });
  children.wait();
  return {shared.error, shared.result, shared.remark.data(), shared.measured};
}

Ending ending_of(const Attempt& attempt) {
  const auto level = kernel_number(attempt.host.sysctl_file("perf_event_paranoid"));
  if (level.value_or(0) < attempt.setting("paranoid")) return Ending::untried();
  if (const TriedProgram program = tried_program(attempt.call.call))
    return run_in_child(program, attempt);
  return attempt.setting("as_nobody") != 0 ? run_in_child(make_one_call, attempt)
                                           : make_one_call(attempt);
}

}  // namespace

uint64_t Attempt::setting(const char* name, uint64_t usual) const {
  const auto found = call.with.find(name);
  return found == call.with.end() ? usual : found->second;
}

Fd Attempt::open() const {
  const int leader = setting("in_group") != 0 ? first_fd : -1;
  return try_open(
      attr, target, static_cast<int>(setting("group_fd", static_cast<uint64_t>(leader))),
      setting("open_flags"), [&](std::string& bytes) {
        constexpr size_t kLongest = 1 << 17;
        const auto size = static_cast<uint32_t>(setting("size", bytes.size()));
        bytes.resize(std::clamp<size_t>(size, bytes.size(), kLongest));
        std::memcpy(bytes.data() + offsetof(perf_event_attr, size), &size, sizeof size);
        bytes.back() = static_cast<char>(setting("last_byte", static_cast<uint8_t>(bytes.back())));
      });
}

Attr Attempt::member() const {
  return {.type = attr.type,
          .config = attr.config,
          .flags = attr.flags & ~abi::flag::kDisabled,
          .config1 = attr.config1,
          .clockid = attr.clockid};
}

Attr Attempt::plain(uint64_t config) const {
  const Pmu* own = host.find_pmu(pmu);
  const bool names_pmu = own != nullptr && own->core && host.machine().core_pmus().size() > 1;
  return {.type = abi::type::kHardware,
          .config = config | (names_pmu ? uint64_t{own->type} << 32 : 0),
          .flags = abi::flag::kExcludeKernel | (attr.flags & abi::flag::kUseClockid),
          .clockid = attr.clockid};
}

int Attempt::settle_on_a_cpu() const {
  const Pmu* own = host.find_pmu(pmu);
  if (target.cpu >= 0) {
    confine_to(0, {static_cast<uint32_t>(target.cpu)});
  } else if (own != nullptr && !own->cpus.empty()) {
    confine_to(0, own->cpus);
  }
  const int cpu = sched_getcpu();
  confine_to(0, {static_cast<uint32_t>(cpu)});
  return cpu;
}

Target Attempt::own_target() const {
  const int cpu = settle_on_a_cpu();
  return target.pid == -1 ? Target{-1, cpu} : Target{};
}

void attempt(const op::Try& call, const Event& first, Target target, int first_fd, const Host& host,
             Mark& mark) {
  Attempt prepared{call, first.attr, first.pmu, target, first_fd, host};
  prepared.attr.flags |= abi::flag::kDisabled;
  apply_settings(prepared.attr, call.with);
  prepared.target.pid =
      static_cast<int>(prepared.setting("pid", static_cast<uint64_t>(target.pid)));
  prepared.target.cpu =
      static_cast<int>(prepared.setting("cpu", static_cast<uint64_t>(target.cpu)));
  Ending ending = ending_of(prepared);
  mark.error = ending.error;
  mark.result = ending.result;
  mark.measured = ending.measured;
  mark.remark = std::move(ending.remark);
}

}  // namespace pmucheck
