// A straight run of instructions, after each of which the registers tell which one it was.

#include "scenario/workloads/markers.h"

#include "base/error.h"
#include "scenario/workloads/repeat.h"

namespace pmucheck {
namespace {

/// The run is far longer than any skid, so a late interrupt cannot come round to the same place.
constexpr uint64_t kMarkers = 4096;

/// Gives the address after the last marker.
[[gnu::noinline]] const char* pass_markers([[maybe_unused]] uint64_t turns) {
#if defined(__x86_64__)
  const char* end = nullptr;
  // Every register has a constant, so the turns are counted on the stack, below its red zone. DEC
  // leaves the carry flag alone.
  asm volatile(
      "mov %1, %%rax; lea -128(%%rsp), %%rsp; push %%rbp; push %%rax; mov $6*%c3, %%ebp\n"
      "mov $32*%c3, %%eax; movq %%rax, %%xmm0; mov $33*%c3, %%eax; movq %%rax, %%xmm1\n"
      "punpcklqdq %%xmm1, %%xmm0\n"
      "mov $62*%c3, %%eax; movq %%rax, %%xmm15; mov $63*%c3, %%eax; movq %%rax, %%xmm1\n"
      "punpcklqdq %%xmm1, %%xmm15\n"
      "mov $2*%c3, %%ecx; mov $1*%c3, %%ebx; mov $3*%c3, %%edx; mov $4*%c3, %%esi; mov $5*%c3, "
      "%%edi\n"
      ".irp n,8,9,10,11,12,13,14,15\n mov $(8+\\n)*%c3, %%r\\n\n .endr\n"
      "stc\n 1: .rept %c2\n lea 0(%%rip), %%rax\n .endr\n decq (%%rsp); jnz 1b\n"
      "pop %%rbp; pop %%rbp; lea 128(%%rsp), %%rsp"
      : "=&a"(end)
      : "m"(turns), "i"(kMarkers), "i"(markers::kFactor)
      : "xmm0", "xmm1", "xmm15", "rcx", "rbx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12",
        "r13", "r14", "r15", "cc");
  return end;
#else
  throw Unsupported("the workload markers is written for x86 alone", "run it on x86");
#endif
}

void run_markers(const Workload& workload, WorkLog& work_log) {
  // The first marker is left out, since the instruction before it is none.
  const char* end = pass_markers(1);
  work_log.add_range("markers", end - ((kMarkers - 1) * markers::kInstructionBytes), end);
  repeat(workload, 32, pass_markers);
}

}  // namespace

WorkloadType markers_workload() {
  return {.name = "markers",
          .about = "on x86, instructions that each leave their own address in a register",
          .parameters = repeat_parameters("passes", 10'000),
          .run = run_markers,
          .mode = Mode::kUser,
          .marks_registers = true};
}

}  // namespace pmucheck
