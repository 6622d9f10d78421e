#ifndef PRINTED
/* What frequency mode makes of the rate and of the periods. */
#endif

#ifndef WITHOUT_expect_rate
enum { MOST_TIMES = 1 << 18 };
static long times[MOST_TIMES], timed, last_period;

static void note_time(int e, const struct sample *s)
{
	if (e == 0 && timed < MOST_TIMES && (target_pid == child || s->tid == child))
		times[timed++] = s->time, last_period = s->period;
}

static int by_size(const void *left, const void *right)
{
	return (*(long *)left > *(long *)right) - (*(long *)left < *(long *)right);
}

/* The rate is that of the median interval, once the kernel has had time to adjust the period. */
static void expect_rate(double asked)
{
	long wall = now_ns(CLOCK_MONOTONIC) - step_began, n = 0;
	double on_cpu = 1 - (wall - job->cpu_ns) / ((1 - LIMIT_settling) * wall), rate;
	double least = asked * (1 - LIMIT_tolerance), most = asked * (1 + LIMIT_tolerance);

	qsort(times, timed, sizeof(long), by_size);
	for (int i = 1; i < timed; i++)
		if (times[i] > times[i - 1] && times[i] >= step_began + LIMIT_settling * wall)
			times[n++] = times[i] - times[i - 1];
	qsort(times, n, sizeof(long), by_size);
	rate = n ? 1e9 / times[n / 2] : 0;
#ifndef WITHOUT_in_batches
	/* Samples that come in batches have no intervals. */
	rate = 1e9 * timed / job->cpu_ns;
#endif
	timed = 0;
	/* The kernel goes by the wall clock, and makes up for time off the CPU. */
	if (job->switches)
		most = on_cpu > 0 ? most / on_cpu : ANY;
	if (tally.throttles || tally.lost || (job->switches && job->switches >= n / 2 && n) ||
	    (job->switches && on_cpu <= 0))
		least = 0;
	/* A software event's period is a whole number, and it can be too rare for the rate. */
	if (!IS_HARDWARE && last_period)
		most += most / last_period;
	if (!IS_HARDWARE && RISE(0, value) * 1e9 < asked * job->cpu_ns)
		least = 0;
	if (job->cpu_ns * asked >= 1e9 * LIMIT_least_samples)
		expect("samples in a second", rate, least, most);
}
#endif

#ifndef WITHOUT_expect_no_outlier
static double period_sum, largest_period;

static void note_period(int e, const struct sample *s)
{
	if (e > 0)
		return;
	period_sum += s->period;
	largest_period = s->period > largest_period ? s->period : largest_period;
}

static void expect_no_outlier(void)
{
	if (tally.samples[0] >= LIMIT_least_samples)
		expect("the largest period", largest_period, 1, LIMIT_largest_share * period_sum);
}
#endif

#ifndef WITHOUT_expect_weights
/* Each task has its own instance of an inherited event, on each CPU. */
static struct instance {
	long id, tid, value, period, claimed, counted, samples, ahead, most_ahead, changes;
} instances[4096];
static long period_changes;

static void note_weight(int e, const struct sample *s)
{
	long tid = attrs[0].inherit ? s->tid : 0, skid = IS_HARDWARE ? LIMIT_skid : 0;
	struct instance *of = instances;

	while (of < instances + 4095 && of->id && (of->id != s->id || of->tid != tid))
		of++;
	if (e > 0 || !s->read || of == instances + 4095)
		return;
	/* IOC_PERIOD disturbs two samples, and a period under the skid says nothing. */
	if (of->changes < 2 * period_changes) {
		of->changes++;
	} else if (!skid || (s->period > skid && (!of->period || of->period > skid))) {
		of->samples++;
		of->claimed += s->period;
		of->counted += LEADER_COUNT(s) - of->value;
		of->ahead += (long)s->period - (LEADER_COUNT(s) - of->value);
		of->ahead = of->ahead < -2 * (long)s->period ? -2 * s->period : of->ahead;
		of->most_ahead = of->ahead > of->most_ahead ? of->ahead : of->most_ahead;
	}
	of->id = s->id, of->tid = tid, of->value = LEADER_COUNT(s), of->period = s->period;
}

static void expect_weights(void)
{
	if (tally.lost)
		skip("records were lost");
	for (struct instance *of = instances; of->id; of++) {
		double apart = LIMIT_tolerance * of->counted,
		       period = of->claimed / (of->samples + 1e-9);
		/* A tick that restarts the event can drop an overflow whose interrupt is masked. */
		double dropped = after[0].running / tick_ns() * LIMIT_maskable_skid / (period + 1);

		if (!of->samples)
			continue;
		dropped += dropped ? LIMIT_stall_sigmas * square_root(dropped) + 1 : 0;
		expect("the sum of the periods, by the count", of->claimed,
		       of->counted - apart - (IS_HARDWARE ? LIMIT_skid + dropped * period : 0),
		       of->counted + apart);
		if (IS_HARDWARE && attrs[0].exclude_kernel && !attrs[0].precise_ip)
			expect("the lead of the periods", of->most_ahead, 0, LIMIT_most_skid);
	}
}
#endif
