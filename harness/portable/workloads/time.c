#ifndef PRINTED
/* Workloads that spend time in user mode, asleep or in the kernel. */
#include "portable/workloads/work.h"
#endif

#ifndef WITHOUT_work_spin
/* The shortest of a few turns, each a count and a reading of the clock. */
static long shortest_turn(long turns)
{
	long shortest = 1L << 62;

	for (int i = 0; i < 8; i++) {
		long began = now_ns(CLOCK_MONOTONIC), took;

		count_to(turns);
		took = now_ns(CLOCK_MONOTONIC) - began;
		shortest = took < shortest ? took : shortest;
	}
	return shortest;
}

/* It watches the clock, and so sees how long interrupts, tasks or a hypervisor have stalled it. */
int work_spin(const struct work *work, struct done *done)
{
	long end = now_ns(CLOCK_THREAD_CPUTIME_ID) + work->ms * 1000000, turns = 64, used;
	/* Reading the clock can be a system call, so it is made a small part of a turn. */
	long reading = shortest_turn(0);
	long wanted = 32 * reading < 500 ? 500 : 32 * reading > 2000 ? 2000 : 32 * reading;

	wanted = wanted < 8 * reading ? 8 * reading : wanted;
	while (turns < 1000000 && shortest_turn(turns) < wanted)
		turns *= 2;
	used = now_ns(CLOCK_THREAD_CPUTIME_ID);
	do {
		long last = now_ns(CLOCK_MONOTONIC), stay = end > used ? end - used : 1;

#ifndef WITHOUT_nap_us
		if (work->nap_us && stay > work->nap_us * 1000)
			stay = work->nap_us * 1000;
#endif
		for (long until = last + stay, turn; last < until; last += turn) {
			count_to(turns);
			turn = now_ns(CLOCK_MONOTONIC) - last;
#ifndef WITHOUT_turn_time
			if (turn > reading)
				done->turn_time[64 - __builtin_clzl(turn)] += turn - reading;
#endif
		}
#ifndef WITHOUT_nap_us
		if (work->nap_us)
			short_sleep();
#endif
		used = now_ns(CLOCK_THREAD_CPUTIME_ID);
	} while (used < end);
	return 0;
}
#endif

#ifndef WITHOUT_work_sleep
int work_sleep(const struct work *work, struct done *done)
{
	for (long i = 0; i < work->count; i++) {
		/* What is left of a relative sleep grows by the timer's slack at each signal. */
		long end = now_ns(CLOCK_MONOTONIC) + work->sleep_us * 1000;
		struct timespec until = { end / 1000000000, end % 1000000000 };

		while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
			continue;
	}
	return 0;
}
#endif

#ifndef WITHOUT_read_device
struct device {
	int fd, error;
	void *buffer;
	long bytes;
};

static void read_often(long n, void *state)
{
	struct device *device = state;

	while (n--)
		if (read(device->fd, device->buffer, device->bytes) < 0)
			device->error = errno;
}

static int read_device(const struct work *work, const char *path, long bytes)
{
	struct device device = { .fd = open(path, O_RDONLY | O_CLOEXEC), .bytes = bytes };

	if (device.fd < 0)
		return -1;
	device.buffer =
		mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	repeat_work(work, 1, read_often, &device);
	munmap(device.buffer, bytes);
	close(device.fd);
	errno = device.error;
	return errno ? -1 : 0;
}
#endif

#ifndef WITHOUT_work_zeroes
int work_zeroes(const struct work *work, struct done *done)
{
	return read_device(work, "/dev/zero", 4 << 20);
}
#endif

#ifndef WITHOUT_work_urandom
/* Clearing memory can be one instruction, as with x86's FSRS. A cipher retires many. */
int work_urandom(const struct work *work, struct done *done)
{
	return read_device(work, "/dev/urandom", 256 << 10);
}
#endif
