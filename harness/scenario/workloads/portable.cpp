// The workloads of portable/workloads, with what each says of itself.

#include "base/error.h"
#include "base/mapping.h"
#include "portable/workloads/cpu.h"
#include "scenario/workloads/functions.h"
#include "scenario/workloads/repeat.h"
#include "scenario/workloads/self.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
PMUCHECK_DECLARE_BOUNDS(brstack_loop);
PMUCHECK_DECLARE_BOUNDS(brstack_outer);
PMUCHECK_DECLARE_BOUNDS(brstack_inner);
PMUCHECK_DECLARE_BOUNDS(brstack_pointed_to);
PMUCHECK_DECLARE_BOUNDS(stacks_trunk);
PMUCHECK_DECLARE_BOUNDS(stacks_bough);
PMUCHECK_DECLARE_BOUNDS(stacks_leaf);
PMUCHECK_DECLARE_BOUNDS(stacks_twig);
// NOLINTEND(bugprone-reserved-identifier)

namespace pmucheck {
namespace {

using PortableWorkload = int (*)(const work*, done*);

done call_portable(PortableWorkload function, const Workload& workload, WorkLog& work_log) {
  const work form = portable_form(workload);
  done account{};
  if (function(&form, &account) != 0) {
    if (errno == ENOTSUP)
      throw Unsupported(fmt::format("the workload {} is written for x86 alone", workload.name),
                        "run it on x86");
    throw_errno("run the workload " + workload.name);
  }
  work_log.caused = static_cast<uint64_t>(account.caused);
  return account;
}

template <PortableWorkload kFunction>
void run_portable(const Workload& workload, WorkLog& work_log) {
  const done account = call_portable(kFunction, workload, work_log);
  if (account.data != nullptr) work_log.add_range("data", account.data, account.data_end);
}

void set_landmark(const Workload& workload, WorkLog& work_log) {
  const landmark mark = call_portable(work_landmark, workload, work_log).landmark;
  Landmark& noted =
      work_log.landmark.emplace(Landmark{.ip = mark.registers[IP_REGISTER],
                                         .address = reinterpret_cast<uintptr_t>(mark.byte),
                                         .physical = mark.physical,
                                         .page_size = page_size(),
                                         .data_page_size = mark.data_page_size,
                                         .cgroup = inode_of(own_cgroup().value_or("")),
                                         .syscall_number = SYS_getppid,
                                         .called = reinterpret_cast<uintptr_t>(&probed_function),
                                         .called_from = mark.called_from,
                                         .has_odd_entry = mark.has_odd_entry != 0,
                                         .register_mask = mark.register_mask,
                                         .stack = mark.registers[SP_REGISTER],
                                         .stack_register = SP_REGISTER,
                                         .stack_room = mark.stack_room,
                                         .pattern_offset = mark.pattern_offset});
  std::ranges::copy(mark.registers, noted.registers.begin());
  std::ranges::copy(mark.pattern, noted.pattern.begin());
  std::ranges::copy(mark.callers, noted.callers.begin());
}

WorkloadType portable(WorkloadType type) {
  type.is_portable = true;
  return type;
}

}  // namespace

WorkloadType page_faults_workload() {
  return portable({.name = "page-faults",
                   .about = "exactly N page faults",
                   .parameters = repeat_parameters("faults", 10'000),
                   .run = run_portable<work_page_faults>,
                   .source = Source::kFault,
                   .names_data = true});
}

WorkloadType stacks_workload() {
  std::vector<Parameter> parameters = repeat_parameters("faults", 700);
  parameters.push_back({"depth", 0, 1000, "how often the middle function calls itself"});
  return portable({.name = "stacks",
                   .about = "exactly N page faults, in three functions with known callers",
                   .parameters = parameters,
                   .run =
                       [](const Workload& workload, WorkLog& work_log) {
                         work_log.add_range(PMUCHECK_BOUNDS(stacks_trunk));
                         work_log.add_range(PMUCHECK_BOUNDS(stacks_bough), "stacks_trunk");
                         work_log.add_range(PMUCHECK_BOUNDS(stacks_leaf), "stacks_bough");
                         work_log.add_range(PMUCHECK_BOUNDS(stacks_twig), "stacks_trunk");
                         call_portable(work_stacks, workload, work_log);
                       },
                   .source = Source::kFault,
                   .names_functions = true});
}

WorkloadType writes_workload() {
  std::vector<Parameter> parameters = repeat_parameters("writes", 1000);
  parameters.push_back({"word", 0, 511, "write so many words above that address"});
  return portable(
      {.name = "writes",
       .about = fmt::format("exactly N writes of 8 bytes to the address {:#x}", kWatchedAddress),
       .parameters = parameters,
       .run = run_portable<work_writes>,
       .source = Source::kWrite,
       .names_data = true});
}

WorkloadType syscalls_workload() {
  return portable({"syscalls", "exactly N calls of getppid(2)", repeat_parameters("calls", 10'000),
                   run_portable<work_syscalls>, Source::kSyscall});
}

WorkloadType calls_workload() {
  return portable(
      {.name = "calls",
       .about = "exactly N calls of the function that the events uprobe and uretprobe watch",
       .parameters = repeat_parameters("calls", 1000),
       .run = run_portable<work_calls>,
       .source = Source::kCall});
}

WorkloadType landmark_workload() {
  return portable(
      {.name = "landmark",
       .about = "one page fault, one getppid(2) and one probed call, with known callers, registers "
                "and stack",
       .parameters = {{"huge", 0, 1, "1 asks for a transparent huge page to fault on"},
                      {"probed", 0, 1,
                       "1 does all of it inside another call of the probed function"}},
       .run = set_landmark,
       .sets_landmark = true});
}

WorkloadType loop_workload() {
  return portable(
      {.name = "loop",
       .about = "a loop of exactly N instructions",
       .parameters = {{"count", 10'000'000, 1'000'000'000'000, "how many instructions"}},
       .run = run_portable<work_loop>,
       .source = Source::kInstruction,
       .mode = Mode::kUser});
}

WorkloadType spin_workload() {
  return portable(
      {.name = "spin",
       .about = "a spin in user mode",
       .parameters = {{"ms", 100, 3'600'000, "how much CPU time"},
                      {"burst", 0, 3'600'000'000, "leave the CPU after each so many microseconds"}},
       .run =
           [](const Workload& workload, WorkLog& work_log) {
             const done account = call_portable(work_spin, workload, work_log);
             work_log.watched_clock = true;
             std::ranges::copy(account.turn_time, work_log.turn_time.begin());
           },
       .mode = Mode::kUser});
}

WorkloadType sleep_workload() {
  return portable({.name = "sleep",
                   .about = "N sleeps",
                   .parameters = {{"count", 10, 1'000'000, "how many sleeps"},
                                  {"us", 5000, 3'600'000'000, "microseconds that each lasts"}},
                   .run =
                       [](const Workload& workload, WorkLog& work_log) {
                         call_portable(work_sleep, workload, work_log);
                         work_log.slept += workload["count"] * workload["us"] * 1000;
                       },
                   .sleeps = true});
}

WorkloadType zeroes_workload() {
  return portable({.name = "zeroes",
                   .about = "N long system calls, each a read of 4 MiB from /dev/zero",
                   .parameters = repeat_parameters("reads", 1000),
                   .run = run_portable<work_zeroes>,
                   .mode = Mode::kKernel});
}

WorkloadType urandom_workload() {
  return portable({.name = "urandom",
                   .about = "N long system calls, each a read of 256 KiB from /dev/urandom",
                   .parameters = repeat_parameters("reads", 1000),
                   .run = run_portable<work_urandom>,
                   .mode = Mode::kKernel});
}

WorkloadType brstack_workload() {
  return portable(
      {.name = "brstack",
       .about = "a loop of calls, returns, and conditional, direct and indirect branches",
       .parameters = repeat_parameters("iterations", 20'000'000),
       .run =
           [](const Workload& workload, WorkLog& work_log) {
             work_log.add_range(PMUCHECK_BOUNDS(brstack_loop));
             work_log.add_range(PMUCHECK_BOUNDS(brstack_outer), "brstack_loop");
             work_log.add_range(PMUCHECK_BOUNDS(brstack_inner), "brstack_outer");
             work_log.add_range(PMUCHECK_BOUNDS(brstack_pointed_to), "brstack_loop", true);
             call_portable(work_brstack, workload, work_log);
           },
       .mode = Mode::kUser,
       .names_functions = true});
}

WorkloadType markers_workload() {
  return portable({.name = "markers",
                   .about = "on x86, instructions that each leave their own address in a register",
                   .parameters = repeat_parameters("passes", 10'000),
                   .run =
                       [](const Workload& workload, WorkLog& work_log) {
                         const done account = call_portable(work_markers, workload, work_log);
                         work_log.add_range("markers", account.code, account.code_end);
                       },
                   .mode = Mode::kUser,
                   .marks_registers = true});
}

WorkloadType accesses_workload() {
  return portable({.name = "accesses",
                   .about = "on x86, instructions that each load or store a word of their own",
                   .parameters = repeat_parameters("passes", 10'000),
                   .run =
                       [](const Workload& workload, WorkLog& work_log) {
                         const done account = call_portable(work_accesses, workload, work_log);
                         work_log.add_range("accesses", account.code, account.code_end);
                         work_log.add_range("words", account.data, account.data_end);
                       },
                   .mode = Mode::kUser,
                   .marks_data = true});
}

}  // namespace pmucheck
