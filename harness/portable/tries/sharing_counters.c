#ifndef PRINTED
/* Programs on how a driver hands out its counters. */
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_try_add_members
#ifndef WITHOUT_setting_general_counters
/* The general counters that this CPU itself reports; 0 if it does not. */
static int general_counters(const struct attempt *a)
{
#if defined(__aarch64__)
	/* While an event with the format bit rdpmc runs, only a counter that is absent traps. */
	struct own_event readable __cleanup(close_own) = open_own(member_attr(a), 0, -1, -1);
	__u64 value;

	/* Number 31 is the cycle counter. */
	for (int counter = 0; counter < 31; counter++)
		if (read_counter(counter, &value))
			return counter;
#elif defined(__x86_64__)
	unsigned int eax, ebx, ecx, edx;

	/* The first leaf is Intel's, and the second AMD's. */
	if (__get_cpuid(0xa, &eax, &ebx, &ecx, &edx) && eax)
		return eax >> 8 & 0xff;
	if (__get_cpuid(0x80000022, &eax, &ebx, &ecx, &edx) && eax & 1)
		return ebx & 0xf;
#endif
	return 0;
}
#endif

#ifndef WITHOUT_setting_runs
/* A group that fits an empty PMU runs on one. */
static struct ending run_whole_group(const struct attempt *a, int leader)
{
	if (!pmu_is_free(a, settle_on_a_cpu(a)))
		return NOT_TRIED;
	enable_fd(leader);
	return count_of(leader).running ? ENDS_WITH(0)
					: went_wrong("the group opens, and does not run");
}
#endif

/*
 * With "distinct", each member has a config1 of its own. The last "others" of them have the raw
 * code "other_config". The members stay open until the process ends.
 */
IN_CHILD(try_add_members)
{
	struct perf_event_attr leading = a->attr, member = member_attr(a);
	unsigned long wanted = setting_of(a, "value");
	int leader;

#ifndef WITHOUT_setting_general_counters
	if (setting_of(a, "general_counters")) {
		int counters;

		settle_on_a_cpu(a);
		counters = general_counters(a);
		if (!counters)
			return NOT_TRIED;
		wanted += counters - 1;
	}
#endif
#ifndef WITHOUT_setting_software_leader
	if (setting_of(a, "software_leader")) {
		leading = dummy_beside(&member);
		leading.disabled = 1;
		member.sample_period = a->attr.sample_period;
	}
#endif
	if (member.precise_ip)
		member.sample_period = a->attr.sample_period;
	member.disabled = setting_of(a, "members_disabled") != 0;
#ifndef WITHOUT_setting_runs
	if (setting_of(a, "runs"))
		leading.read_format =
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
#endif
	leader = open_at_target(a, &leading, -1);
	if (leader < 0)
		return NOT_PREPARED;
	for (unsigned long added = 0; added < wanted; added++) {
		member.config1 += setting_of(a, "distinct");
		if (added + setting_of(a, "others") >= wanted)
			member.config = setting_of(a, "other_config");
		if (open_at_target(a, &member, leader) < 0)
			return ENDS_WITH(errno);
	}
#ifndef WITHOUT_setting_runs
	if (setting_of(a, "runs"))
		return run_whole_group(a, leader);
#endif
	return ENDS_WITH(0);
}
#endif

#ifndef WITHOUT_pin_until_full
/* Opens pinned copies on this task until one finds no counter, and leaves that one last. */
static void pin_until_full(struct own_events *pinned, struct perf_event_attr attr, int most)
{
	attr.disabled = 0;
	attr.pinned = 1;
	while (pinned->count < most &&
	       count_of(add_own(pinned, open_own(attr, 0, -1, -1))->fd).enabled)
		continue;
}
#endif

#ifndef WITHOUT_count_until_full
static int count_until_full(struct perf_event_attr attr)
{
	struct own_events pinned __cleanup(close_each) = {};

	pin_until_full(&pinned, attr, MOST_COUNTERS);
	return pinned.count;
}
#endif

#ifndef WITHOUT_try_fill_group
/* The largest group that opens is held against the number of events that run side by side. */
IN_CHILD(try_fill_group)
{
	struct own_events group __cleanup(close_each) = {};
	int fitting, leader = -1;

	if (!pmu_is_free(a, settle_on_a_cpu(a)))
		return NOT_TRIED;
	fitting = count_until_full(member_attr(a)) - 1;
	while (group.count < MOST_COUNTERS &&
	       add_own(&group, open_own(member_attr(a), 0, -1, leader))->fd >= 0)
		leader = group.each[0].fd;
	return has_found(
		abs(group.count - 1 - fitting),
		"the difference between the largest group (%d) and the most events that run "
		"at once (%d)",
		group.count - 1, fitting);
}
#endif

#ifndef WITHOUT_try_sample_on_each
/* Pinned copies take every counter that they can, and each is to sample what it counts. */
IN_CHILD(try_sample_on_each)
{
	enum { LEAST_PERIODS = 8, MOST_SAMPLERS = 12 };
	struct own_events pinned __cleanup(close_each) = {};
	long worst = -1;

	settle_on_a_cpu(a);
	pin_until_full(&pinned, a->attr, MOST_SAMPLERS);
	run_work(work_brstack, (struct work){ .ms = 10 });
	for (int i = 0; i < pinned.count; i++)
		disable_fd(pinned.each[i].fd);
	for (int i = 0; i < pinned.count; i++) {
		unsigned long due = count_of(pinned.each[i].fd).value / a->attr.sample_period;
		struct record_counts records = take_records(&pinned.each[i]);
		long miss;

		if (due < LEAST_PERIODS || records.of[PERF_RECORD_THROTTLE])
			continue;
		miss = 100 * difference_of(records.of[PERF_RECORD_SAMPLE], due) / due;
		worst = miss > worst ? miss : worst;
	}
	if (worst < 0)
		return NOT_TRIED;
	return has_found(worst,
			 "the most by which one event's samples miss its count, in percent,");
}
#endif

#ifndef WITHOUT_try_mix_widths
/* The copy takes two counters. It comes after one, two and three events that take one. */
IN_CHILD(try_mix_widths)
{
	struct perf_event_attr narrow = plain_attr(a, PERF_COUNT_HW_INSTRUCTIONS);
	int before, after;

	if (!pmu_is_free(a, settle_on_a_cpu(a)))
		return NOT_TRIED;
	before = count_until_full(narrow);
	for (int first = 1; first <= 3; first++) {
		struct own_events mixed __cleanup(close_each) = {};

		while (mixed.count < first)
			add_own(&mixed, open_own(narrow, 0, -1, -1));
		if (add_own(&mixed, open_own(member_attr(a), 0, -1, -1))->fd < 0)
			return NOT_PREPARED;
	}
	after = count_until_full(narrow);
	return has_found(before > after ? before - after : 0,
			 "the number of counters that the CPU has lost");
}
#endif

#ifndef WITHOUT_try_compare_members
/* The members of a group start and stop together, at each switch too. */
IN_CHILD(try_compare_members)
{
	int leader, member;

	settle_on_a_cpu(a);
	leader = open_own(a->attr, 0, -1, -1).fd;
	member = open_own(member_attr(a), 0, -1, leader).fd;
	if (leader < 0 || member < 0)
		return NOT_PREPARED;
	enable_for(leader, work_sleep, (struct work){ .count = 10, .sleep_us = 200 });
	return has_found(difference_of(count_of(leader).value, count_of(member).value),
			 "the difference between the counts of two like members");
}
#endif

#ifndef WITHOUT_try_run_on_each_cpu
static int runs_when_enabled(int fd)
{
	unsigned long before = count_of(fd).running;

	enable_for(fd, work_loop, (struct work){ .count = 20000 });
	return count_of(fd).running > before;
}

/*
 * An event that follows this task can wait for a busy PMU, unless one that is bound to the CPU then
 * runs.
 */
IN_CHILD(try_run_on_each_cpu)
{
	struct own_event following __cleanup(close_own) = open_own(a->attr, 0, -1, -1);
	struct cpu_mask mask;
	int count;

	if (following.fd < 0)
		return NOT_PREPARED;
	count = mask_of_pmu(a, a->pmu, &mask);
	if (!count)
		count = allowed_mask(&mask);
	for (int i = 0; i < count; i++) {
		struct own_event bound __cleanup(close_own) = { -1 };
		int cpu = nth_cpu(&mask, i);

		if (move_to_cpu(cpu) || runs_when_enabled(following.fd))
			continue;
		bound = open_own(a->attr, 0, cpu, -1);
		if (bound.fd >= 0 && runs_when_enabled(bound.fd))
			return went_wrong(
				"on CPU %d an event that follows its task does not run, and "
				"one for that CPU does",
				cpu);
	}
	return ENDS_WITH(0);
}
#endif

#ifndef WITHOUT_try_cross_cores
/* On a hybrid CPU an event has no place on another kind of core, or in a group of that kind. */
IN_CHILD(try_cross_cores)
{
	struct perf_event_attr own = plain_attr(a, PERF_COUNT_HW_INSTRUCTIONS), foreign = own;
	struct ending ending = NOT_TRIED;

	for (char **other = names_in(pmu_path(a, "", "")); *other; other++) {
		struct own_event event __cleanup(close_own) = { -1 };
		struct cpu_mask mask;
		unsigned long before;

		if (!strcmp(*other, a->pmu) || !mask_of_pmu(a, *other, &mask))
			continue;
		foreign.config = (__u64)number_in(pmu_path(a, *other, "type")) << 32 |
				 PERF_COUNT_HW_INSTRUCTIONS;
		event = open_own(own, 0, -1, -1);
		if (event.fd < 0)
			return NOT_PREPARED;
		if (could_open(open_perf_event(&own, -1, nth_cpu(&mask, 0), -1, 0)))
			return went_wrong("the event opens on a CPU of %s", *other);
		if (could_open(open_perf_event(&foreign, 0, -1, event.fd, 0)))
			return went_wrong("an event of %s joins its group", *other);
		if (move_to_mask(&mask))
			continue;
		before = count_of(event.fd).value;
		run_loop(50000);
		if (count_of(event.fd).value != before)
			return went_wrong("the event counts on a CPU of %s", *other);
		ending = ENDS_WITH(0);
	}
	return ending;
}
#endif

#ifndef WITHOUT_try_reschedule
/* A driver that keeps a counter each time that the event leaves the PMU soon has none left. */
IN_CHILD(try_reschedule)
{
	struct perf_event_attr attr = member_attr(a);

	settle_on_a_cpu(a);
	attr.pinned = 1;
	for (int turn = 0; turn < 40; turn++) {
		struct own_event event __cleanup(close_own) = open_own(attr, 0, -1, -1);

		if (event.fd < 0)
			return NOT_PREPARED;
		if (count_of(event.fd).enabled)
			continue;
		if (turn == 0)
			return NOT_TRIED;
		return went_wrong(
			"after %d such events were opened and closed, a pinned one finds no "
			"counter",
			turn);
	}
	return ENDS_WITH(0);
}
#endif

#ifndef WITHOUT_try_poll_evicted
IN_CHILD(try_poll_evicted)
{
	struct own_events pinned __cleanup(close_each) = {};
	struct pollfd last = { -1, POLLIN };

	settle_on_a_cpu(a);
	pin_until_full(&pinned, member_attr(a), MOST_COUNTERS);
	last.fd = pinned.each[pinned.count - 1].fd;
	if (last.fd < 0)
		return NOT_PREPARED;
	if (pinned.count == MOST_COUNTERS)
		return NOT_TRIED;
	/* An event without a ring always gives POLLHUP. */
	if (!map_pages(last.fd, 2))
		return NOT_PREPARED;
	if (poll(&last, 1, 0) > 0 && last.revents & (POLLERR | POLLHUP))
		return ENDS_WITH(0);
	return went_wrong("a pinned event has found no counter, and poll(2) does not say so");
}
#endif
