#ifndef PRINTED
/* What a sample says of its place, its task and its time. */
#endif

#ifndef WITHOUT_IN_USER_MODE
#define IN_USER_MODE(s) (((s)->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
#endif

#ifndef WITHOUT_expect_few_flagged
static long judged;

static void expect_few_flagged(const char *what, double share)
{
	if (judged)
		expect(what, flagged, 0, share ? share * judged + 0.999 : 0);
}
#endif

#ifndef WITHOUT_note_address
static void note_address(int e, const struct sample *s)
{
	judged++;
	if (IN_USER_MODE(s) ? attrs[e].exclude_user : attrs[e].exclude_kernel)
		flag("%#llx is in an excluded mode", (unsigned long long)s->ip);
	else if (IN_USER_MODE(s) && !in_code(s->ip))
		flag("%#llx is in no executable mapping", (unsigned long long)s->ip);
	else if (attrs[e].type == PERF_TYPE_HARDWARE && !attrs[e].precise_ip &&
		 s->misc & PERF_RECORD_MISC_EXACT_IP)
		flag("a sample has EXACT_IP, though the event is not precise");
}
#endif

#ifndef WITHOUT_note_exactness
static void note_exactness(int e, const struct sample *s)
{
	judged += e == 0;
	flagged += e == 0 && !(s->misc & PERF_RECORD_MISC_EXACT_IP);
}
#endif

#ifndef WITHOUT_idle_in_user_mode
static long idle_in_user_mode;
#endif

#ifndef WITHOUT_note_origin
static void note_origin(int e, const struct sample *s)
{
	static long last[EVENTS][CPU_SETSIZE];
	long time = s->time, *previous = &last[e][targets > 1 ? s->cpu % CPU_SETSIZE : 0];

	judged++;
#ifndef WITHOUT_idle_in_user_mode
	idle_in_user_mode += !s->tid && IN_USER_MODE(s);
#endif
	if (target_pid == child && (!s->pid || process_of(s->tid) != s->pid))
		flag("pid %u and tid %u are of no task of the workload", s->pid, s->tid);
	else if (!attrs[e].use_clockid || attrs[e].clockid != CLOCK_MONOTONIC)
		return;
	else if (!attrs[e].inherit && time + LIMIT_time_slack < *previous)
		flag("the time %ld comes after %ld", time, *previous);
	else if (time + LIMIT_time_slack < step_began ||
		 time > now_ns(CLOCK_MONOTONIC) + LIMIT_time_slack)
		flag("the time %ld lies outside the run", time);
#ifndef WITHOUT_migrate
	else if (s->tid == child && target_pid == child && migrated_at && time > migrated_at &&
		 s->cpu != confined_to)
		flag("a sample is of CPU %u, and its task is confined to %d", s->cpu, confined_to);
#endif
	*previous = time;
}
#endif

#ifndef WITHOUT_expect_own_streams
static long children_sampled, of_own_stream;

static void note_stream(const struct sample *s)
{
	static char is_sampled[8192];

	children_sampled += !is_sampled[s->tid % 8192];
	is_sampled[s->tid % 8192] = 1;
	of_own_stream += s->stream_id != s->id;
}

/* The kernel can swap a child's event with its parent's at a switch, but not those of many. */
static void expect_own_streams(void)
{
	if (children_sampled >= 4)
		expect("children's samples with their own stream_id", of_own_stream, 1, ANY);
}
#endif

#ifndef WITHOUT_note_id_and_task
static void note_id_and_task(int e, const struct sample *s)
{
	int is_known = 0;

	judged++;
#ifndef WITHOUT_expect_own_streams
	if (e == 0 && s->tid != child)
		note_stream(s);
#endif
	for_each_target (t)
		is_known |= s->id == ids[e][t];
	if (!is_known)
		flag("a sample has the id %llu, which IOC_ID did not give",
		     (unsigned long long)s->id);
	/* A task that has been reaped has the tid -1. */
	else if (target_pid != -1 && ~s->tid && (!s->pid || process_of(s->tid) != s->pid))
		flag("pid %u and tid %u are of no task of the workload", s->pid, s->tid);
	else if (!s->tid && attrs[e].exclude_idle)
		flag("a sample is of the idle task, which is excluded");
}
#endif

#ifndef WITHOUT_note_data_address
static long in_touched_memory;

static void note_data_address(int e, const struct sample *s)
{
	in_touched_memory += s->addr >= (long)job->done.data && s->addr < (long)job->done.data_end;
}
#endif

#ifndef WITHOUT_note_kernel_addresses
static void note_kernel_addresses(int e, const struct sample *s)
{
	judged++;
	/* The architectural LBR gives all ones for an end in a ring that it does not record. */
	for (const struct perf_branch_entry *b = s->branch; b < s->branch + s->branches; b++)
		if ((in_kernel_half(b->from) && ~b->from) || (in_kernel_half(b->to) && ~b->to))
			flag("a branch goes from %#llx to %#llx", (unsigned long long)b->from,
			     (unsigned long long)b->to);
	if (!attrs[e].branch_sample_type && s->ip && (!IN_USER_MODE(s) || in_kernel_half(s->ip)))
		flag("a sample is at %#llx", (unsigned long long)s->ip);
}
#endif

#ifndef WITHOUT_LEADER_COUNT
/* A sample's read has the number of members and both times before the leader's count. */
#define LEADER_COUNT(s) ((long)(s)->read[3])
#endif

#ifndef WITHOUT_note_gap
static long period_in_force, largest_gap, other_periods;

static void note_gap(int e, const struct sample *s)
{
	static long last[4], last_period[4], last_waited[4], throttles_seen;
	int t = 0;

	while (t < targets - 1 && ids[0][t] != s->id)
		t++;
	/* The first sample after IOC_PERIOD may close the old period. */
	if (e == 0 && s->period && tally.samples[0] > 1)
		other_periods += labs(s->period - period_in_force) > PERIOD_SLACK;
	if (e > 0 || !s->read || attrs[0].inherit)
		return;
	/* Taking an event off the PMU drops an overflow whose interrupt is still on its way. */
	if (last[t] && last_period[t] == period_in_force && throttles_seen == tally.throttles &&
	    last_waited[t] == s->read[1] - s->read[2] && LEADER_COUNT(s) - last[t] > largest_gap)
		largest_gap = LEADER_COUNT(s) - last[t];
	last[t] = LEADER_COUNT(s), last_period[t] = period_in_force;
	last_waited[t] = s->read[1] - s->read[2], throttles_seen = tally.throttles;
}
#endif

#ifndef WITHOUT_note_member
static long least_skew = -1, pairs_stuck, pairs_apart;

/* The second count of a group's read is that of its first member. */
static void note_member(int e, const struct sample *s)
{
	static long last[2];
	long member = s->read[4 + __builtin_popcount(attrs[0].read_format & 20)];
	long skew = labs(LEADER_COUNT(s) - member), rise = LEADER_COUNT(s) - last[0];

	least_skew = least_skew < 0 || skew < least_skew ? skew : least_skew;
	pairs_stuck += rise > 0 && member == last[1];
	pairs_apart +=
		labs(member - last[1] - rise) > LIMIT_sample_slack + LIMIT_sample_tolerance * rise;
	last[0] = LEADER_COUNT(s), last[1] = member;
}
#endif

#ifndef WITHOUT_expect_throttling
static long stopped_since, samples_while_stopped;

static void note_throttle(int stops, long time)
{
	if (stops == !!stopped_since)
		flag("a record of %s follows another", stops ? "THROTTLE" : "UNTHROTTLE");
	stopped_since = stops ? time : 0;
	samples_while_stopped = 0;
}

/* The overflow that throttles an event still writes its sample, after the THROTTLE record. */
static void note_throttled_sample(int e, const struct sample *s)
{
	if (stopped_since && ++samples_while_stopped > 1)
		flag("a sample comes %lld ns into a throttle", (long long)s->time - stopped_since);
}

/* The budget is renewed at each tick and at each schedule-in. */
static void expect_throttling(int workloads)
{
	long tick = tick_ns(), hz = (1000000000 + tick / 2) / tick, now = now_ns(CLOCK_MONOTONIC);
	long budget = (needed_number("/proc/sys/kernel/perf_event_max_sample_rate") + hz - 1) / hz;
	long renewals = after[0].enabled / tick + 2 * workloads + 1 + job->switches;
	long stopped = tally.throttled_ns + (stopped_since ? now - stopped_since : 0);

	if (tally.lost)
		skip("records were lost");
	expect("records out of order", flagged, 0, 0);
	expect("samples", tally.samples[0], 0, (budget + LIMIT_extra_per_tick) * renewals);
	expect("throttles", tally.throttles, 0, tally.samples[0] / (budget - (budget > 1)) + 2);
	if (!tally.throttles && !failed)
		skip("the event was never throttled");
	expect("the CPU time of all throttles", stopped - (now - step_began - job->cpu_ns), -ANY,
	       LIMIT_ticks_to_resume * tick * tally.throttles);
}
#endif
