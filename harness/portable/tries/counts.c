#ifndef PRINTED
/* Programs that hold a hardware count against a loop of known length, or against a plain counter.
 */
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_percent_of_loop
/* What an enabled event counts over a loop, in percent of the loop's instructions. */
unsigned long percent_of_loop(int fd)
{
	unsigned long before = count_of(fd).value, instructions = run_loop(50000);

	return percent_of(count_of(fd).value - before, instructions);
}
#endif

#ifndef WITHOUT_try_count_loop
IN_CHILD(try_count_loop)
{
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);
	unsigned long percent;

	if (event.fd < 0)
		return ENDS_WITH(errno);
	enable_fd(event.fd);
	percent = percent_of_loop(event.fd);
	if (has_waited(event.fd))
		return NOT_TRIED;
	return has_found(percent, "the count over a loop, in percent of its instructions,");
}
#endif

#ifndef WITHOUT_try_count_beside
/* A group that needs more counters than are free, which the driver has to take back. */
static void schedule_too_many(struct perf_event_attr member)
{
	struct own_events group __cleanup(close_each) = {};
	struct perf_event_attr leading = member;
	int leader;

	leading.disabled = 1;
	leader = add_own(&group, open_own(leading, 0, -1, -1))->fd;
	while (group.count < 16 && group.each[group.count - 1].fd >= 0)
		add_own(&group, open_own(member, 0, -1, leader));
	enable_fd(leader);
}

/* Makes one of eight calls, and gives its name. */
static const char *call_beside(const struct attempt *a, struct own_event *event, int number)
{
	switch (number) {
	case 0:
		enable_fd(event->fd);
		return "IOC_ENABLE";
	case 1:
		count_of(event->fd);
		return "read(2)";
	case 2:
		ioctl(event->fd, PERF_EVENT_IOC_RESET, 0);
		return "IOC_RESET";
	case 3:
		ioctl(event->fd, PERF_EVENT_IOC_PERIOD, &a->attr.sample_period);
		return "IOC_PERIOD";
	case 4:
		schedule_too_many(plain_attr(a, PERF_COUNT_HW_INSTRUCTIONS));
		return "the enabling of too large a group";
	case 5:
		disable_fd(event->fd);
		return "IOC_DISABLE";
	case 6:
		ioctl(event->fd, PERF_EVENT_IOC_REFRESH, 1);
		return "IOC_REFRESH";
	default:
		close_own(event);
		*event = open_own(a->attr, 0, -1, -1);
		return "close(2)";
	}
}

/*
 * A driver that stops the whole PMU for one event has to start it again. A context switch would do
 * that too, so no call is followed by one. With "second", a plain event samples meanwhile.
 */
IN_CHILD(try_count_beside)
{
	struct perf_event_attr pinned = plain_attr(a, PERF_COUNT_HW_INSTRUCTIONS);
	struct perf_event_attr sampling = plain_attr(a, PERF_COUNT_HW_CPU_CYCLES);
	struct own_event event __cleanup(close_own) = { -1 };
	unsigned long least = -1;
	const char *after = "";
	int bystander;

	settle_on_a_cpu(a);
	pinned.pinned = 1;
	bystander = open_own(pinned, 0, -1, -1).fd;
	sampling.sample_period = 100000;
	if (setting_of(a, "second"))
		open_own(sampling, 0, -1, -1);
	event = open_own(a->attr, 0, -1, -1);
	if (event.fd < 0)
		return NOT_PREPARED;
	for (int turn = 0; turn < 16; turn++) {
		const char *call = call_beside(a, &event, turn % 8);
		unsigned long percent = percent_of_loop(bystander);

		if (percent < least) {
			least = percent;
			after = call;
		}
	}
	if (!count_of(bystander).enabled)
		return NOT_TRIED;
	return has_found(least,
			 "what another event counts of a loop after %s, in percent of its "
			 "instructions,",
			 after);
}
#endif

#ifndef WITHOUT_try_count_against_plain
/* The copy samples cycles, on a PMU that need not be the one that counts them. */
IN_CHILD(try_count_against_plain)
{
	struct perf_event_attr cycles = plain_attr(a, PERF_COUNT_HW_CPU_CYCLES);
	struct own_place place = place_of_self(a);
	struct own_event event __cleanup(close_own) = { -1 };
	int plain;

	cycles.exclude_kernel = cycles.use_clockid = 0;
	cycles.disabled = 1;
	plain = open_own(cycles, place.pid, place.cpu, -1).fd;
	event = open_own(a->attr, place.pid, place.cpu, -1);
	if (event.fd < 0)
		return NOT_PREPARED;
	enable_fd(plain);
	enable_for(event.fd, work_brstack, (struct work){ .ms = 20 });
	disable_fd(plain);
	if (plain < 0 || has_waited(plain) || has_waited(event.fd) ||
	    take_records(&event).of[PERF_RECORD_THROTTLE])
		return NOT_TRIED;
	return has_found(percent_of(count_of(event.fd).value, count_of(plain).value),
			 "the sampling event's own count, in percent of a plain one of cycles,");
}
#endif

#ifndef WITHOUT_try_count_against_leader
/*
 * The copy samples user mode in a group that a counter of the same event leads. A reload that is
 * off by one shows after a hundred periods.
 */
IN_CHILD(try_count_against_leader)
{
	struct perf_event_attr leading = member_attr(a), sampling = a->attr;
	struct own_event member __cleanup(close_own) = { -1 };
	struct record_counts records;
	unsigned long count, due;
	int leader;

	settle_on_a_cpu(a);
	leading.precise_ip = 0;
	leading.disabled = 1;
	sampling.disabled = 0;
	leader = open_own(leading, 0, -1, -1).fd;
	member = open_own(sampling, 0, -1, leader);
	if (leader < 0 || member.fd < 0)
		return NOT_PREPARED;
	enable_fd(leader);
	run_loop(2000000);
	disable_fd(leader);
	count = count_of(leader).value;
	due = count / sampling.sample_period;
	records = take_records(&member);
	/* A throttle of the whole group writes its record for the leader, which has no ring. */
	if (has_waited(leader) || records.of[PERF_RECORD_SAMPLE] + 2 < due ||
	    records.of[PERF_RECORD_THROTTLE])
		return NOT_TRIED;
	return has_found(
		difference_of(count, count_of(member.fd).value),
		"after %lu periods, the difference between the counts of a sampling member "
		"and its leader",
		due);
}
#endif
