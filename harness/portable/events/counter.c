#ifndef PRINTED
/* How a task reads a counter of the PMU without a system call. */
#include "portable/events/events.h"
#endif

#ifndef WITHOUT_read_counter
static sigjmp_buf after_trap;

static void leave_trap(int number)
{
	siglongjmp(after_trap, 1);
}

static int read_counter_or_trap(unsigned int counter, __u64 *value)
{
#if defined(__x86_64__)
	*value = __builtin_ia32_rdpmc(counter);
	return 0;
#elif defined(__aarch64__)
	if (counter == 31) {
		asm volatile("mrs %0, pmccntr_el0" : "=r"(*value));
	} else if (counter < 31) {
		/* The counter's number is part of the instruction, so this jumps into a table. */
		asm volatile(
			"adr %0, 1f; add %0, %0, %1, lsl 3; br %0\n"
			"1: .irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,"
			"23,24,25,26,27,28,29,30\n mrs %0, pmevcntr\\n\\()_el0\n b 2f\n .endr\n 2:"
			: "=&r"(*value)
			: "r"((__u64)counter));
	} else {
		asm volatile("mrs %0, s3_3_c9_c4_0" : "=r"(*value)); /* PMICNTR_EL0 */
	}
	return 0;
#else
	return -1;
#endif
}

/* Gives -1 where the task may not read the counter, for which it gets SIGSEGV or SIGILL. */
int read_counter(unsigned int counter, __u64 *value)
{
	struct sigaction leave = { .sa_handler = leave_trap }, on_segv, on_ill;
	volatile int result = -1;

	sigaction(SIGSEGV, &leave, &on_segv);
	sigaction(SIGILL, &leave, &on_ill);
	if (!sigsetjmp(after_trap, 1))
		result = read_counter_or_trap(counter, value);
	sigaction(SIGSEGV, &on_segv, NULL);
	sigaction(SIGILL, &on_ill, NULL);
	return result;
}
#endif
