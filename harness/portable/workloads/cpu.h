#ifndef PRINTED
/* What differs between the architectures: the registers, and the name of a system call's entry. */
#pragma once
#endif

#ifndef WITHOUT_GETPPID_SYMBOL
#if defined(__x86_64__)
#define GETPPID_SYMBOL "__x64_sys_getppid"
#elif defined(__aarch64__)
#define GETPPID_SYMBOL "__arm64_sys_getppid"
#elif defined(__s390x__)
#define GETPPID_SYMBOL "__s390x_sys_getppid"
#else
#define GETPPID_SYMBOL "sys_getppid"
#endif
#endif

#ifndef WITHOUT_NOTED_REGISTERS
/* The general registers and the IP, as asm/perf_regs.h numbers them. */
#if defined(__x86_64__)
#define NOTED_REGISTERS 0xff01ffULL
#elif defined(__aarch64__) || defined(__powerpc64__)
#define NOTED_REGISTERS 0x1ffffffffULL
#elif defined(__s390x__)
#define NOTED_REGISTERS 0x20000ffffULL
#else
#define NOTED_REGISTERS 1ULL
#endif
#endif

#ifndef WITHOUT_work_landmark
/* NOTE_AND_STORE puts each of those registers into the array %1, and then stores to the byte %2. */
#define UP_TO_30                                                                                   \
	"0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30"
#if defined(__x86_64__)
enum { SP_REGISTER = 7, IP_REGISTER = 8 };
#define BASE_REGISTER "r"
#define NOTE_AND_STORE                                                                             \
	"lea 1f(%%rip), %0; mov %0, 64(%1); mov %%rax, (%1); mov %%rbx, 8(%1); mov %%rcx, 16(%1);" \
	"mov %%rdx, 24(%1); mov %%rsi, 32(%1); mov %%rdi, 40(%1); mov %%rbp, 48(%1);"              \
	"mov %%rsp, 56(%1)\n .irp n,8,9,10,11,12,13,14,15\n mov %%r\\n, 64+8*\\n(%1)\n .endr\n"    \
	"1: movb $1, (%2)"
#elif defined(__aarch64__)
enum { SP_REGISTER = 31, IP_REGISTER = 32 };
#define BASE_REGISTER "r"
#define NOTE_AND_STORE                                                                             \
	"mov %0, sp; str %0, [%1, 248]; adr %0, 1f; str %0, [%1, 256]\n .irp n," UP_TO_30          \
	"\n str x\\n, [%1, 8*\\n]\n .endr\n 1: strb wzr, [%2]"
#elif defined(__s390x__)
enum { SP_REGISTER = 15, IP_REGISTER = 33 };
#define BASE_REGISTER "a"
#define NOTE_AND_STORE "larl %0, 1f; stg %0, 264(%1); stmg %%r0, %%r15, 0(%1); 1: mvi 0(%2), 1"
#elif defined(__powerpc64__)
enum { SP_REGISTER = 1, IP_REGISTER = 32 };
#define BASE_REGISTER "b"
#define NOTE_AND_STORE                                                                             \
	"bcl 20, 31, 0f; 0: mflr %0; addi %0, %0, 1f-0b; std %0, 256(%1)\n .irp n," UP_TO_30       \
	",31\n std \\n, 8*\\n(%1)\n .endr\n 1: stb %0, 0(%2)"
#else
enum { SP_REGISTER = 0, IP_REGISTER = 0 };
#endif
#endif
