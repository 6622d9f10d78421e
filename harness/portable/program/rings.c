#ifndef PRINTED
/* A program's rings, and its tally of their records. */
#endif

#ifndef WITHOUT_rings
static struct perf_event_mmap_page *rings[4];
static struct {
	long samples[EVENTS], lost, was_full;
#ifndef WITHOUT_throttles
	long throttles, throttled_ns;
#endif
} tally;
#ifndef WITHOUT_lost_so_far
static long lost_so_far;
#endif
#ifndef WITHOUT_samples_so_far
static long samples_so_far;
#endif
#ifndef WITHOUT_each_sample
static void (*each_sample)(int e, const struct sample *s);
#endif
#ifndef WITHOUT_each_throttle
static void (*each_throttle)(int stops, long time);
#endif
#ifndef WITHOUT_throttles
static long throttled_since;
#endif

/* The rings shrink together until they fit RLIMIT_MEMLOCK. */
static void map_rings(long bytes)
{
	for (int t = 0; t < targets;) {
		rings[t] = map_ring(fds[0][t], bytes);
		if (rings[t++])
			continue;
		for (t--; t > 0;)
			munmap(rings[--t], getpagesize() + bytes);
		if ((bytes /= 2) < getpagesize())
			err(125, "cannot map a ring");
	}
}

#ifndef WITHOUT_process_of
/* Gives 0 for a task that is not the workload's. */
static int process_of(int tid)
{
	for (int i = 0; i < job->started && i < 8192; i++)
		if (tid && __atomic_load_n(&job->tids[i], __ATOMIC_ACQUIRE) == tid)
			return job->pids[i];
	return tid == child ? child : 0;
}
#endif

static void tally_record(int t, const struct perf_event_header *record)
{
	const __u64 *words = (const void *)(record + 1);
	int e = EVENTS - 1;

	if (record->type == PERF_RECORD_LOST)
		tally.lost += words[1];
#ifndef WITHOUT_lost_so_far
	lost_so_far += record->type == PERF_RECORD_LOST ? words[1] : 0;
#endif
#ifndef WITHOUT_throttles
	if (record->type == PERF_RECORD_THROTTLE || record->type == PERF_RECORD_UNTHROTTLE) {
		int stops = record->type == PERF_RECORD_THROTTLE;

		tally.throttles += stops;
		tally.throttled_ns += !stops && throttled_since ? words[0] - throttled_since : 0;
		throttled_since = stops ? words[0] : 0;
#ifndef WITHOUT_each_throttle
		each_throttle(stops, words[0]);
#endif
	}
#endif
	if (record->type != PERF_RECORD_SAMPLE)
		return;
	/* A sample begins with its id, its IP, and its pid and tid. */
	while (e > 0 && ids[e][t] != words[0])
		e--;
#ifndef WITHOUT_own_samples_only
	if (!process_of(((const __u32 *)&words[2])[1]))
		return;
#endif
	tally.samples[e]++;
#ifndef WITHOUT_samples_so_far
	samples_so_far++;
#endif
#ifndef WITHOUT_each_sample
	struct sample s;

	if (parse_sample(&attrs[e], record, &s))
		errx(1, "a sample of %d bytes does not fit its attr", record->size);
	each_sample(e, &s);
#endif
}

static void tally_rings(void)
{
	for_each_target (t) {
		struct perf_event_mmap_page *ring = rings[t];
		const struct perf_event_header *record;

		tally.was_full |= ring->data_head - ring->data_tail + 1024 > ring->data_size * 0.9;
#ifndef WITHOUT_undrained
		/* The records are only looked at, and keep their room. */
		static __u64 seen[4];
		__u64 tail = ring->data_tail;

		ring->data_tail = seen[t];
#endif
		while ((record = next_record(ring)))
			tally_record(t, record);
#ifndef WITHOUT_undrained
		seen[t] = ring->data_tail;
		ring->data_tail = tail;
#endif
	}
}
#endif
