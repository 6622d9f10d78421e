#ifndef PRINTED
/* Straight runs of instructions, of which a precise sample can tell each one. */
#include "portable/workloads/x86.h"
#include "portable/workloads/work.h"
#endif

#ifndef WITHOUT_work_markers
/* The run is far longer than any skid, so a late interrupt cannot come round to the same place. */
enum { MARKERS = 4096 };

/* Notes the address after the last marker in *end. */
__attribute__((noinline)) static void pass_markers(long turns, void *end)
{
#if defined(__x86_64__)
	const char *next;

	/*
	 * Every register has a constant, so the turns are counted on the stack, below its red zone.
	 * DEC leaves the carry flag alone.
	 */
	asm volatile("mov %1, %%rax; lea -128(%%rsp), %%rsp; push %%rbp; push %%rax\n"
		     "mov $6*%c3, %%ebp; mov $32*%c3, %%eax; movq %%rax, %%xmm0\n"
		     "mov $33*%c3, %%eax; movq %%rax, %%xmm1; punpcklqdq %%xmm1, %%xmm0\n"
		     "mov $62*%c3, %%eax; movq %%rax, %%xmm15\n"
		     "mov $63*%c3, %%eax; movq %%rax, %%xmm1; punpcklqdq %%xmm1, %%xmm15\n"
		     "mov $1*%c3, %%ebx; mov $2*%c3, %%ecx; mov $3*%c3, %%edx\n"
		     "mov $4*%c3, %%esi; mov $5*%c3, %%edi\n"
		     ".irp n,8,9,10,11,12,13,14,15\n mov $(8+\\n)*%c3, %%r\\n\n .endr\n"
		     "stc\n 1: .rept %c2\n lea 0(%%rip), %%rax\n .endr\n decq (%%rsp); jnz 1b\n"
		     "pop %%rbp; pop %%rbp; lea 128(%%rsp), %%rsp"
		     : "=&a"(next)
		     : "m"(turns), "i"(MARKERS), "i"(MARKER_FACTOR)
		     : "xmm0", "xmm1", "xmm15", "rcx", "rbx", "rdx", "rsi", "rdi", "r8", "r9",
		       "r10", "r11", "r12", "r13", "r14", "r15", "cc");
	*(const char **)end = next;
#endif
}

int work_markers(const struct work *work, struct done *done)
{
	pass_markers(1, &done->code_end);
	if (!done->code_end) {
		errno = ENOTSUP;
		return -1;
	}
	/* The first marker is left out, since the instruction before it is none. */
	done->code = done->code_end - (MARKERS - 1) * INSTRUCTION_BYTES;
	repeat_work(work, 32, pass_markers, &done->code_end);
	return 0;
}
#endif

#ifndef WITHOUT_work_accesses
/* Instruction n touches word n. Those of even numbers load, and the others store. */
enum { ACCESSES = 1024 };
static long accessed_words[ACCESSES] __attribute__((aligned(4096)));

/* Notes the address of the first access in *begin. */
__attribute__((noinline)) static void pass_accesses(long turns, void *begin)
{
#if defined(__x86_64__)
	const char *first;

	/* The base lies below the words, so that each displacement takes four bytes. */
	asm volatile("lea 1f(%%rip), %0; .set .Lplace, 128\n 1: .rept %c3/2\n"
		     "mov .Lplace(%2), %%rax; mov %%rax, .Lplace+8(%2); .set .Lplace, .Lplace+16\n"
		     ".endr\n dec %1; jnz 1b"
		     : "=&d"(first), "+c"(turns)
		     : "S"((unsigned long)accessed_words - 128), "i"(ACCESSES)
		     : "rax", "cc", "memory");
	*(const char **)begin = first;
#endif
}

int work_accesses(const struct work *work, struct done *done)
{
	pass_accesses(1, &done->code);
	if (!done->code) {
		errno = ENOTSUP;
		return -1;
	}
	done->code_end = done->code + ACCESSES * INSTRUCTION_BYTES;
	done->data = (char *)accessed_words;
	done->data_end = (char *)&accessed_words[ACCESSES];
	repeat_work(work, 32, pass_accesses, &done->code);
	return 0;
}
#endif
