#ifndef PRINTED
/* The workloads. Each returns 0, or -1 with errno set. */
#pragma once

#include "portable/system.h"
#endif

#ifndef WITHOUT_work
struct work {
	long count;
#ifndef WITHOUT_ms
	long ms; /* of CPU time, in place of a count */
#endif
#ifndef WITHOUT_ticks
	long ticks; /* It goes on for at least so many of the kernel's ticks. */
#endif
#ifndef WITHOUT_nap_us
	long nap_us; /* It leaves the CPU after each so many microseconds. */
#endif
#ifndef WITHOUT_uneven
	long uneven; /* Each stay between two naps is from half to all of that. */
#endif
#ifndef WITHOUT_gap_us
	long gap_us; /* It spins for so long after each event. */
#endif
#ifndef WITHOUT_sleep_us
	long sleep_us;
#endif
#ifndef WITHOUT_word
	long word;
#endif
#ifndef WITHOUT_depth
	long depth;
#endif
#ifndef WITHOUT_work_landmark
	long huge_page, inside_probe;
#endif
};

#ifndef WITHOUT_work_landmark
/* The state of a task at one page fault, which a system call and a function call follow. */
struct landmark {
	char *byte;
	unsigned long physical, data_page_size; /* Each is 0 if the task cannot know it. */
	unsigned long register_mask, registers[34];
	unsigned long pattern_offset, pattern[8]; /* on the stack */
	unsigned long stack_room, callers[10], called_from, has_odd_entry;
};
#endif

/* What a workload says of itself. */
struct done {
	long caused;
#ifndef WITHOUT_data_end
	const char *data, *data_end;
#endif
#ifndef WITHOUT_code_end
	const char *code, *code_end;
#endif
#ifndef WITHOUT_turn_time
	long turn_time[64]; /* the time in turns that took under 2^n ns, and at least half that */
#endif
#ifndef WITHOUT_work_landmark
	struct landmark landmark;
#endif
};
#endif

#ifndef WITHOUT_run_loop
/* Retires two instructions a turn, and gives their number; 0 on a CPU that is not listed. */
static inline long run_loop(long turns)
{
	long left = turns;

	if (turns == 0)
		return 0;
#if defined(__x86_64__)
	asm volatile("1: dec %0; jnz 1b" : "+r"(left) : : "cc");
#elif defined(__aarch64__)
	asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(left) : : "cc");
#elif defined(__s390x__)
	asm volatile("1: aghi %0, -1; jne 1b" : "+r"(left) : : "cc");
#elif defined(__powerpc64__)
	asm volatile("1: addic. %0, %0, -1; bne 1b" : "+r"(left) : : "cc", "xer");
#endif
	return 2 * (turns - left);
}
#endif

#ifndef WITHOUT_FUNCTION
/* A function in a section of its own, whose bounds the linker names. */
#if defined(__clang__)
#define OPAQUE noinline
#else
#define OPAQUE noipa
#endif
#define FUNCTION(name, ...)                                                                        \
	extern const char __start_##name##_code[], __stop_##name##_code[];                         \
	__attribute__((OPAQUE, section(#name "_code"))) void name(__VA_ARGS__)
#endif

#ifndef WITHOUT_WATCHED_ADDRESS
#define WATCHED_ADDRESS 0x70000000UL
#endif

#ifndef WITHOUT_fresh_pages
/* Pages whose first touch is a page fault. They are given back and used again. */
enum { FRESH_PAGES = 64 };
struct fresh_pages {
	char *memory;
	long used, page_size;
};
#endif

#ifndef PRINTED
#ifdef __cplusplus
extern "C" {
#endif
long now_ns(clockid_t clock);
long tick_ns(void);
void count_to(long turns);
void short_sleep(void);
long repeat_work(const struct work *work, long batch, void (*some)(long, void *), void *state);

int map_fresh_pages(struct fresh_pages *pages);
char *next_fresh_page(struct fresh_pages *pages);
void unmap_fresh_pages(struct fresh_pages *pages);

/* The function that uprobes watch. It calls inside_probed_function, if that is set. */
unsigned long probed_function(void);
extern void (*volatile inside_probed_function)(void);

int work_page_faults(const struct work *work, struct done *done);
int work_stacks(const struct work *work, struct done *done);
int work_writes(const struct work *work, struct done *done);
int work_syscalls(const struct work *work, struct done *done);
int work_calls(const struct work *work, struct done *done);
int work_loop(const struct work *work, struct done *done);
int work_spin(const struct work *work, struct done *done);
int work_sleep(const struct work *work, struct done *done);
int work_zeroes(const struct work *work, struct done *done);
int work_urandom(const struct work *work, struct done *done);
int work_brstack(const struct work *work, struct done *done);
int work_landmark(const struct work *work, struct done *done);
int work_markers(const struct work *work, struct done *done);
int work_accesses(const struct work *work, struct done *done);
#ifdef __cplusplus
}
#endif
#endif
