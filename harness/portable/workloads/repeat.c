#ifndef PRINTED
/* How a workload goes on for a count or for a time. */
#include "portable/workloads/work.h"
#endif

#ifndef WITHOUT_now_ns
long now_ns(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}
#endif

#ifndef WITHOUT_tick_ns
long tick_ns(void)
{
	struct timespec tick;

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return tick.tv_nsec;
}
#endif

#ifndef WITHOUT_count_to
/* Spins between two readings of the clock, which are slow under emulation. */
void count_to(long turns)
{
	for (long i = 0; i < turns; i++)
		asm volatile("");
}
#endif

#ifndef WITHOUT_short_sleep
/* It is long enough that the timer does not expire before the task is scheduled out. */
void short_sleep(void)
{
	clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){ 0, 200000 }, NULL);
}
#endif

#ifndef WITHOUT_spin_for
/*
 * Reading the clock can be a system call, and skid carries an overflow from just before each into
 * the kernel, so a long spin reads it only a few times. *per_us is the pace as last seen, which is
 * slow to trust a coarse clock or an interruption.
 */
static void spin_for(long ns, long *per_us)
{
	long time = now_ns(CLOCK_MONOTONIC);

	for (long until = time + ns; time < until;) {
		long turns = 400 + (ns < 50000 ? 0 : (until - time) * *per_us / 1000);
		long least = *per_us / 2, most = 4 * *per_us + 100, took, pace;

		count_to(turns);
		took = now_ns(CLOCK_MONOTONIC) - time;
		took += took == 0;
		pace = turns * 1000 / took;
		*per_us = pace < least ? least : pace > most ? most : pace;
		time += took;
	}
}
#endif

#ifndef WITHOUT_repeat_work
/* Calls some(n, state), which does a thing n times, until the work is done. Gives the sum of n. */
long repeat_work(const struct work *work, long batch, void (*some)(long, void *), void *state)
{
	long sum = 0;
#ifndef WITHOUT_gap_us
	long per_us = 0;
#endif
#ifndef WITHOUT_ms
	long length = work->ms * 1000000, used = 0;
	long began = length ? now_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
#ifndef WITHOUT_nap_us
	long awake_until = 0, stays = 0;
#endif
#ifndef WITHOUT_ticks

	if (length && work->ticks && length < work->ticks * tick_ns())
		length = work->ticks * tick_ns();
#endif

	while (used < length) {
		long until = length, n;

#ifndef WITHOUT_nap_us
		if (work->nap_us && used >= awake_until) {
			if (stays++)
				short_sleep();
			awake_until = used + work->nap_us * 1000;
#ifndef WITHOUT_uneven
			/* Multiples of the golden ratio fall into step with no period. */
			if (work->uneven)
				awake_until -= work->nap_us * (stays * 618 % 1000) / 2;
#endif
		}
		if (work->nap_us && awake_until < length)
			until = awake_until;
#endif
		/* On a slow CPU a whole batch would overrun the time. */
		n = (sum ? (until - used) / (used / sum + 1) : 0) + 1 + batch / 64;
		n = n < batch ? n : batch;
#ifndef WITHOUT_gap_us
		n = work->gap_us ? 1 : n;
#endif
		some(n, state);
		sum += n;
#ifndef WITHOUT_gap_us
		if (work->gap_us)
			spin_for(work->gap_us * 1000, &per_us);
#endif
		used = now_ns(CLOCK_THREAD_CPUTIME_ID) - began;
	}
	if (length)
		return sum;
#endif
#ifndef WITHOUT_gap_us
	for (; work->gap_us && sum < work->count; sum++) {
		some(1, state);
		spin_for(work->gap_us * 1000, &per_us);
	}
#endif
	if (sum < work->count)
		some(work->count, state);
	return work->count;
}
#endif
