#ifndef PRINTED
/* A program's descriptors, and what it reads from them. EVENTS and OPENED are printed before. */
#endif

#ifndef WITHOUT_for_each_target
/* An event is opened on each target: a task alone, or up to four CPUs. */
#define for_each_target(t) for (int t = 0; t < targets; t++)

static struct perf_event_attr attrs[OPENED];
static int targets = 1, target_pid, target_cpu[4] = { -1 }, target_flags;
static int fds[OPENED][4], leaders[OPENED];
static __u64 ids[OPENED][4];

static void open_event(int e, int leader)
{
	leaders[e] = leader;
	for_each_target (t) {
		fds[e][t] = open_perf_event(&attrs[e], target_pid, target_cpu[t],
					    leader == e ? -1 : fds[leader][t], target_flags);
		if (fds[e][t] < 0 || ioctl(fds[e][t], PERF_EVENT_IOC_ID, &ids[e][t]))
			err(125, "cannot open event %d", e);
	}
}
#endif

#ifndef WITHOUT_target_each_cpu
static void target_each_cpu(void)
{
	targets = cpus;
	memcpy(target_cpu, cpu_number, sizeof(target_cpu));
}
#endif

#ifndef WITHOUT_read_counts
/* Each is added up over the targets. */
static struct reading {
	long value, enabled, running, lost;
} before[OPENED], after[OPENED];
#define RISE(e, field) (after[e].field - before[e].field)

static void read_counts(int e)
{
	__u64 format = attrs[e].read_format, grouped = format & PERF_FORMAT_GROUP;
	struct reading sum = { 0 };

	for_each_target (t) {
		__u64 words[4 + 3 * OPENED], *at = words + 1, *own = words;
		long bytes = read(fds[grouped ? leaders[e] : e][t], words, sizeof(words));

		/* A pinned event that has found no counter reads as the end of a file. */
		if (bytes == 0 && e >= EVENTS)
			continue;
		if (bytes <= 0)
			skip("cannot read event %d: %s", e,
			     bytes ? strerror(errno) : "it is evicted");
		sum.enabled += format & PERF_FORMAT_TOTAL_TIME_ENABLED ? *at++ : 0;
		sum.running += format & PERF_FORMAT_TOTAL_TIME_RUNNING ? *at++ : 0;
		/* Beside each value stand its id and its lost count, which are bits 2 and 4. */
		if (grouped)
			at = 1 +
			     (own = at + (e - leaders[e]) * (1 + __builtin_popcount(format & 20)));
		sum.value += *own;
		sum.lost += format & 16 ? at[!!(format & PERF_FORMAT_ID)] : 0;
	}
	after[e] = sum;
}
#endif

#ifndef WITHOUT_share_off_pmu
/* The share of the step in which the event was enabled and had no counter. */
static double share_off_pmu(int e)
{
	/* An inherited event is enabled on every CPU at once, and runs only where its task is. */
	double enabled = RISE(e, enabled) / (double)(attrs[leaders[e]].inherit ? targets : 1);
	double off = enabled > 0 ? 1 - RISE(e, running) / enabled : 0;

	return off > LIMIT_unscheduled_share ? off : 0;
}
#endif
