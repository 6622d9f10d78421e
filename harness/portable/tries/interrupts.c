#ifndef PRINTED
/* Programs on when a PMU's interrupts come, and on what the kernel does if they come too often. */
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_try_sample_after_flood
/* The period is so short that interrupts come more than a period late. */
IN_CHILD(try_sample_after_flood)
{
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);
	struct work calls = { .ms = 10, .ticks = 5 };

	if (event.fd < 0)
		return NOT_PREPARED;
	enable_fd(event.fd);
	run_work(work_syscalls, calls);
	if (!take_samples(&event))
		return NOT_TRIED;
	enable_for(event.fd, work_syscalls, calls);
	return has_found(take_samples(&event), "the number of samples after a flood");
}
#endif

#ifndef WITHOUT_try_poll_running
/* The task polls while the event runs, so no context switch has drained what the PMU holds. */
IN_CHILD(try_poll_running)
{
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);
	unsigned long instructions = has_setting(a, "value") ? setting_of(a, "value") : 500000;
	unsigned long samples;
	int woke;

	if (event.fd < 0)
		return NOT_PREPARED;
	enable_fd(event.fd);
	run_loop(instructions / 2);
	woke = poll(&(struct pollfd){ event.fd, POLLIN }, 1, 0) > 0;
	disable_fd(event.fd);
	samples = take_samples(&event);
	if (samples < 3UL * a->attr.wakeup_events)
		return NOT_TRIED;
	return woke ? ENDS_WITH(0) : went_wrong("poll(2) does not wake after %lu samples", samples);
}
#endif

#ifndef WITHOUT_own_context_switches
static long own_context_switches(void)
{
	struct rusage usage = {};

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}
#endif

#ifndef WITHOUT_try_count_undrained
/* Empties the ring, and gives the number of bytes that it held. */
static unsigned long take_bytes(struct perf_event_mmap_page *ring)
{
	__u64 head, tail;

	if (!ring)
		return 0;
	head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	tail = __atomic_exchange_n(&ring->data_tail, head, __ATOMIC_SEQ_CST);
	return head - tail;
}

/* A context switch drains the PMU's buffer too, so this waits for a loop that has none. */
IN_CHILD(try_count_undrained)
{
	enum { LEAST_SAMPLES = 8 };
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);

	if (event.fd < 0)
		return NOT_PREPARED;
	for (int turn = 0; turn < 20; turn++) {
		unsigned long before = count_of(event.fd).value, early, all;
		long switches = own_context_switches();

		enable_fd(event.fd);
		run_loop(setting_of(a, "value"));
		early = take_bytes(event.ring);
		disable_fd(event.fd);
		all = early + take_bytes(event.ring);
		if (own_context_switches() == switches && all &&
		    count_of(event.fd).value - before >= LEAST_SAMPLES * a->attr.sample_period)
			return has_found(100 * early / all,
					 "the percentage of the records that come before the stop");
	}
	return NOT_TRIED;
}
#endif

#ifndef WITHOUT_try_count_interrupts
static unsigned long interrupts_in_row(const char *name)
{
	FILE *file = fopen("/proc/interrupts", "re");
	unsigned long sum = 0, count;
	char first[32];

	while (file && fscanf(file, " %31[^:\n]", first) == 1) {
		if (name && !strcmp(first, name) && fgetc(file) == ':')
			while (fscanf(file, "%*[ ]%lu", &count) == 1)
				sum += count;
		if (fscanf(file, "%*[^\n]") == EOF)
			break;
	}
	if (file)
		fclose(file);
	return sum;
}

/* The call's text names a row of /proc/interrupts. */
IN_CHILD(try_count_interrupts)
{
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);
	unsigned long before, samples;

	if (event.fd < 0)
		return NOT_PREPARED;
	before = interrupts_in_row(a->text);
	enable_for(event.fd, work_brstack, (struct work){ .ms = 10 });
	samples = take_samples(&event);
	if (!samples)
		return NOT_TRIED;
	return has_found(100 * (interrupts_in_row(a->text) - before) / samples,
			 "the rise of that row of /proc/interrupts, in percent of the samples,");
}
#endif

#ifndef WITHOUT_try_count_throttles
IN_CHILD(try_count_throttles)
{
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);

	if (event.fd < 0)
		return NOT_PREPARED;
	enable_for(event.fd, work_brstack, (struct work){ .ms = 10, .ticks = 5 });
	if (!count_of(event.fd).running)
		return NOT_TRIED;
	return has_found(take_records(&event).of[PERF_RECORD_THROTTLE],
			 "the number of THROTTLE records");
}
#endif

#ifndef WITHOUT_await_record
/* Spins until the ring has a record of this type. With is_last, no UNTHROTTLE may follow it. */
static int await_record(struct own_event *event, int type, int is_last)
{
	long deadline = now_ns(CLOCK_MONOTONIC) + 300000000;

	for (; now_ns(CLOCK_MONOTONIC) < deadline; run_loop(5000)) {
		struct record_counts records = take_records(event);

		if (records.of[type] > (is_last ? records.of[PERF_RECORD_UNTHROTTLE] : 0))
			return 1;
	}
	return 0;
}
#endif

#ifndef WITHOUT_try_outlast_throttle
/* The task keeps its CPU, so it is the tick that has to start the event again. */
IN_CHILD(try_outlast_throttle)
{
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);

	if (event.fd < 0)
		return NOT_PREPARED;
	enable_fd(event.fd);
	/* A context switch starts the event too, so a sample that follows one proves nothing. */
	for (long round = 0, earlier = -1; round < 8 && earlier != own_context_switches();
	     round++) {
		earlier = own_context_switches();
		if (!await_record(&event, PERF_RECORD_THROTTLE, 0))
			return round ? ENDS_WITH(0) : NOT_TRIED;
		take_records(&event);
		if (!await_record(&event, PERF_RECORD_SAMPLE, 0) && !has_waited(event.fd))
			return went_wrong("no sample comes within 300 ms of a throttle");
	}
	return ENDS_WITH(0);
}
#endif

#ifndef WITHOUT_try_change_throttled
/* IOC_PERIOD has to start an event that the core has stopped, and that the next tick would start.
 */
IN_CHILD(try_change_throttled)
{
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);

	if (event.fd < 0)
		return NOT_PREPARED;
	enable_fd(event.fd);
	if (!await_record(&event, PERF_RECORD_THROTTLE, 1))
		return NOT_TRIED;
	if (ioctl(event.fd, PERF_EVENT_IOC_PERIOD, &a->attr.sample_period))
		return ENDS_WITH(errno);
	short_sleep();
	take_records(&event);
	enable_for(event.fd, work_brstack, (struct work){ .ms = 10, .ticks = 3 });
	return has_found(take_samples(&event),
			 "the number of samples after IOC_PERIOD on a throttled event");
}
#endif

#ifndef WITHOUT_try_time_samples
/* Samples that one drain delivers each have their own time. A preemption can lengthen a turn. */
IN_CHILD(try_time_samples)
{
	enum { LEAST_SAMPLES = 8, MOST_SAMPLES = 1 << 14 };
	static unsigned long gaps[MOST_SAMPLES];
	long most = -1;

	for (int turn = 0; turn < 3; turn++) {
		struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);
		unsigned long elapsed, last = 0, samples = 0;
		struct sample sample;
		long percent;

		if (event.fd < 0)
			return NOT_PREPARED;
		enable_fd(event.fd);
		elapsed = now_ns(CLOCK_MONOTONIC);
		run_loop(setting_of(a, "value"));
		elapsed = now_ns(CLOCK_MONOTONIC) - elapsed;
		disable_fd(event.fd);
		for (; samples < MOST_SAMPLES && take_sample(&event, &sample); last = sample.time)
			gaps[samples++] = sample.time > last ? sample.time - last : 0;
		if (samples < LEAST_SAMPLES)
			continue;
		/* The first sample follows none. */
		qsort(gaps + 1, samples - 1, sizeof(*gaps), compare_numbers);
		percent = 100 * gaps[1 + (samples - 1) / 2] * samples / elapsed;
		most = percent > most ? percent : most;
	}
	if (most < 0)
		return NOT_TRIED;
	return has_found(most, "the median time between two samples, in percent of the mean,");
}
#endif
