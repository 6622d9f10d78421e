#ifndef PRINTED
/*
 * The ledger predicts the bounds of an undisturbed run, and the printer puts them into main().
 * These functions widen them by the disturbances that only a run can measure.
 */
#endif

#ifndef WITHOUT_expect_count
static void expect_count(int e, double least, double most)
{
#ifndef WITHOUT_needs_counter
	least -= least * share_off_pmu(e) * (1 + LIMIT_throttle_margin);
#endif
	expect(event_names[e], RISE(e, value), least, most);
}
#endif

#ifndef WITHOUT_events_beside
/* A reference that was off the PMU at times gives only the least that occurred. */
static long events_beside(int e)
{
	long own = share_off_pmu(REFERENCE) ? RISE(e, value) : 0;

	return own > RISE(REFERENCE, value) ? own : RISE(REFERENCE, value);
}
#endif

#ifndef WITHOUT_stalled_ns
/* The part of `ns` in which the spin was not seen running in the modes that the event samples. */
static long stalled_ns(int e, long ns, long period)
{
	long *turns = job->done.turn_time, usual = 0;

	while (usual < 62 && turns[usual] < LIMIT_usual_iteration * job->cpu_ns)
		usual++;
	if (usual == 62 || job->cpu_ns <= 0)
		return 0;
	if (attrs[e].exclude_kernel && period > LIMIT_interrupted_iteration * (1L << usual))
		period = LIMIT_interrupted_iteration * (1L << usual);
	for (int n = 0; n < 62 && 1L << n <= period; n++)
		ns -= turns[n];
	return ns > 0 ? ns : 0;
}
#endif

#ifndef WITHOUT_by_chance
/* Each entry of the sampling facility falls into an excluded mode by chance. */
static double by_chance(int e, long events, long period)
{
	double kept = events / (double)period, dropped = RISE(e, value) / (double)period - kept;

	if (dropped <= 0 || !(attrs[e].exclude_kernel || attrs[e].exclude_user))
		return 0;
	return LIMIT_filter_sigmas * square_root(kept * dropped / (kept + dropped));
}
#endif

#ifndef WITHOUT_excused
/* How many of the samples that are due for so many events may be missing for a measured cause. */
static double excused(int e, long events, long period)
{
	long lost = tally.lost > RISE(e, lost) ? tally.lost : RISE(e, lost);
	double missing = tally.was_full || IS_HARDWARE ? lost : 0;
#ifndef WITHOUT_needs_counter
	double uncounted = events > RISE(e, value) ? events - RISE(e, value) : 0;
	double stood_still = tally.throttles || share_off_pmu(e) ? uncounted : 0;

#ifndef WITHOUT_DEAD_TIME
	/* The counter waits for its handler, whose mean time the kernel bounds. AMD runs two. */
	double handler_ns = 1e7 * number_in("/proc/sys/kernel/perf_cpu_time_max_percent") /
			    number_in("/proc/sys/kernel/perf_event_max_sample_rate");

	stood_still +=
		tally.samples[e] * (DEAD_TIME + 2 * handler_ns * events / (RISE(e, running) + 1.));
#endif
#ifndef WITHOUT_counts_the_calls
	/* The reference starts before the event and stops after it. */
	stood_still += labs(RISE(REFERENCE, enabled) - RISE(e, enabled)) * (double)events /
		       (RISE(REFERENCE, running) + 1);
#endif
	missing += (stood_still < uncounted ? stood_still : uncounted) / period;
	missing += stood_still ? tally.throttles + 1 : 0;
#endif
#ifndef WITHOUT_in_batches
	/* A throttle drops the rest of a batch, and lengthens the interval for good. */
	static long ever_throttled;

	if ((ever_throttled += tally.throttles))
		return ANY;
	missing += by_chance(e, events, period);
#endif
#ifndef WITHOUT_by_timer
	double late = stalled_ns(e, events, period) / (double)period;

	missing += late + LIMIT_stall_sigmas * square_root(late) + 1;
	missing += tally.throttles * (1 + tick_ns() / period);
#endif
#ifndef WITHOUT_rearms
	/* The event is off from each overflow until the handler calls IOC_REFRESH. */
	if (tally.samples[e] > 1 && events > RISE(e, value))
		missing += (events - RISE(e, value)) / period + 1;
#endif
#ifndef WITHOUT_attach_bpf
	missing += BPF_RISE(runs) - BPF_RISE(kept);
#endif
	/* The last losses of an inherited event show nowhere. */
	return tally.was_full && (attrs[e].inherit || !(attrs[e].read_format & 16)) ? ANY : missing;
}
#endif

#ifndef WITHOUT_expect_samples
/* `events` is the count from which the bounds follow. */
static void expect_samples(int e, long events, long period, double least, double most)
{
	char what[128];

	snprintf(what, sizeof(what), "samples of %s", EVENTS > 1 ? event_names[e] : "the event");
#ifndef WITHOUT_in_batches
	most += by_chance(e, events, period);
#endif
	expect(what, tally.samples[e], least - excused(e, events, period), most);
}
#endif

#ifndef WITHOUT_certain_samples
static long certain_samples; /* that the known work has given so far */
#endif

#ifndef WITHOUT_expect_wakeup
/* The kernel wakes the reader at every wakeup_events samples, or at each watermark in the ring. */
static void expect_wakeup(int woken, int is_exact)
{
	static long seen;
	long written =
		attrs[0].watermark ? rings[0]->data_head - !!rings[0]->data_head : samples_so_far;
	int is_due = written / attrs[0].wakeup_events > seen;

	seen = written / attrs[0].wakeup_events;
	expect("wake-ups", woken, is_due, is_exact ? is_due : 1);
}
#endif

#ifndef WITHOUT_note_lost_count
static long most_lost;

static void note_lost_count(void)
{
	if (after[0].lost || most_lost)
		expect("the lost count of a read", after[0].lost, most_lost, ANY);
	most_lost = after[0].lost > most_lost ? after[0].lost : most_lost;
}
#endif

#ifndef WITHOUT_expect_times
/* The event was on for `cpu_ns` of CPU time, in up to so many tasks or CPUs at once. */
static void expect_times(int e, long cpu_ns, int at_once, long slept_ns, int may_wait)
{
	long time = RISE(e, enabled) / (attrs[e].inherit && target_pid == child ? targets : 1);
	long awake = now_ns(CLOCK_MONOTONIC) - step_began;

	time = time > RISE(e, running) ? time : RISE(e, running);
	awake -= slept_ns > cpu_ns ? (slept_ns - cpu_ns) * LIMIT_least_certain : 0;
	/* The scheduler's clock and an event's times start and stop apart at each switch. */
	expect("the time of the event", time, job->switches ? 0 : cpu_ns,
	       target_pid != child && at_once ? ANY
					      : at_once * awake * (1 + LIMIT_clock_tolerance));
	expect("its time_running", after[e].running,
	       may_wait ? after[e].value > 0 : after[e].enabled, after[e].enabled);
}
#endif

#ifndef WITHOUT_expect_no_jump
/* A driver that misreads a wrap adds its counter's whole range. */
static void expect_no_jump(int e)
{
	expect(event_names[e], RISE(e, value), -ANY, 2e9 + 10000. * RISE(e, running));
}
#endif

#ifndef WITHOUT_expect_like
/* Two events of one source count alike, unless one of them had to wait. */
static void expect_like(int e, int other, double due, double apart)
{
	char what[256];

	snprintf(what, sizeof(what), "%s, beside %s", event_names[e], event_names[other]);
	if (share_off_pmu(e) || share_off_pmu(other))
		return;
#ifndef WITHOUT_rings
	/* A throttle stops the first event's group, and no other. */
	if (tally.throttles && (leaders[e] || leaders[other]))
		return;
#endif
	expect(what, RISE(e, value), due - apart, due + apart);
}
#endif

#ifndef WITHOUT_expect_turns
/* The rivals are the events from `first` on. They take turns on the PMU every `turn_ns`. */
static void expect_turns(int first, long turn_ns)
{
	struct reading own = after[0], all = { 0 };
	double slowest = ANY, fastest = 0;
	long longest = 0, starved = 0, multiplexed = 0, pinned = attrs[first].pinned;

	for (int e = first; e < OPENED; e++) {
		double pace = after[e].running ? after[e].value / (double)after[e].running : 0;

		all.value += after[e].value, all.running += after[e].running;
		longest = after[e].running > longest ? after[e].running : longest;
		starved += !after[e].running && !after[e].value;
		multiplexed += share_off_pmu(e) > 0;
		if (!after[e].running && after[e].value)
			expect("the count of a rival that never ran", after[e].value, 0, 0);
		if (after[e].running >= 3 * turn_ns) {
			slowest = pace < slowest ? pace : slowest;
			fastest = pace > fastest ? pace : fastest;
		}
	}
	if (pinned) {
		expect("pinned rivals that were multiplexed", multiplexed, 0, 0);
		return;
	}
	if (!longest && !attrs[0].exclusive)
		skip("the PMU is busy");
	starved += EVENTS == 1 && !attrs[0].exclusive && !own.running;
	if (own.enabled / turn_ns >= LIMIT_least_rounds * (OPENED - first + 1))
		expect("events that never had a counter", starved, 0, 0);
	if (fastest)
		expect("the fastest rival's count in a second of time_running", 1e9 * fastest, 0,
		       1e9 * slowest * LIMIT_pace_spread);
	if (attrs[0].exclusive)
		expect("time_running of the exclusive event and a rival", own.running + longest, 0,
		       own.enabled * (1 + LIMIT_tolerance));
	if (attrs[0].pinned) {
		double due = own.running ? own.value * (double)all.running / own.running : 0;

		expect("time_running of the pinned event", own.running,
		       own.enabled * (1 - LIMIT_unscheduled_share), ANY);
		expect("the rivals' count, by the pinned event's pace", all.value,
		       due * (1 - LIMIT_tolerance), due * (1 + LIMIT_tolerance));
	}
	for (int e = 1; e < EVENTS && !leaders[e]; e++)
		if (attrs[e].type == attrs[0].type && attrs[e].config == attrs[0].config)
			expect("the count of a member", after[e].value,
			       own.value * (1 - LIMIT_tolerance),
			       own.value * (1 + LIMIT_tolerance));
}
#endif
