// The few instructions whose effect on the CPU is known exactly, for each architecture.

#pragma once

#include <cstdint>

namespace pmucheck {

/// As asm/perf_regs.h numbers them.
struct RegisterNumbers {
  int stack;
  int ip;
  uint64_t mask;  // of those two, and the general registers
};

// PMUCHECK_STORE puts each register of the mask into the array %1, and then stores to the byte %2.

#if defined(__x86_64__)

constexpr RegisterNumbers kRegisters = {7, 8, 0xff01ff};
constexpr const char* kGetppidSymbol = "__x64_sys_getppid";
#define PMUCHECK_STORE                                                                       \
  "lea 1f(%%rip), %0; mov %0, 64(%1); mov %%rax, (%1); mov %%rbx, 8(%1); mov %%rcx, 16(%1);" \
  "mov %%rdx, 24(%1); mov %%rsi, 32(%1); mov %%rdi, 40(%1); mov %%rbp, 48(%1); mov %%rsp, "  \
  "56(%1)\n"                                                                                 \
  ".irp n,8,9,10,11,12,13,14,15\n mov %%r\\n, 64+8*\\n(%1)\n .endr\n 1: movb $1, (%2)"

#elif defined(__aarch64__)

constexpr RegisterNumbers kRegisters = {31, 32, 0x1ffffffff};
constexpr const char* kGetppidSymbol = "__arm64_sys_getppid";
#define PMUCHECK_STORE                                                                      \
  "mov %0, sp; str %0, [%1, 248]; adr %0, 1f; str %0, [%1, 256]\n .irp n," PMUCHECK_0_TO_30 \
  "\n str x\\n, [%1, 8*\\n]\n .endr\n 1: strb wzr, [%2]"

#elif defined(__s390x__)

constexpr RegisterNumbers kRegisters = {15, 33, 0x20000ffff};
constexpr const char* kGetppidSymbol = "__s390x_sys_getppid";
#define PMUCHECK_BASE "a"
#define PMUCHECK_STORE "larl %0, 1f; stg %0, 264(%1); stmg %%r0, %%r15, 0(%1); 1: mvi 0(%2), 1"

#elif defined(__powerpc64__)

constexpr RegisterNumbers kRegisters = {1, 32, 0x1ffffffff};
constexpr const char* kGetppidSymbol = "sys_getppid";
#define PMUCHECK_BASE "b"
#define PMUCHECK_CLOBBERED , "lr", "xer"
#define PMUCHECK_STORE                                                                         \
  "bcl 20, 31, 0f; 0: mflr %0; addi %0, %0, 1f-0b; std %0, 256(%1)\n .irp n," PMUCHECK_0_TO_30 \
  ",31\n std \\n, 8*\\n(%1)\n .endr\n 1: stb %0, 0(%2)"

#else

constexpr RegisterNumbers kRegisters = {0, 0, 1};
constexpr const char* kGetppidSymbol = "sys_getppid";

#endif

#define PMUCHECK_0_TO_30 \
  "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30"
#ifndef PMUCHECK_BASE
#define PMUCHECK_BASE "r"  // the constraint of a register that can hold an address
#endif
#ifndef PMUCHECK_CLOBBERED
#define PMUCHECK_CLOBBERED
#endif

/// Stores to `byte`, and notes the registers at that instruction if the CPU is listed above.
[[gnu::always_inline]] inline void store_noting([[maybe_unused]] uint64_t* registers, char* byte) {
#ifdef PMUCHECK_STORE
  uint64_t scratch = 0;
  asm volatile(PMUCHECK_STORE
               : "=&" PMUCHECK_BASE(scratch)
               : PMUCHECK_BASE(registers), PMUCHECK_BASE(byte)
               : "memory" PMUCHECK_CLOBBERED);
#else
  *byte = 1;
#endif
}

}  // namespace pmucheck
