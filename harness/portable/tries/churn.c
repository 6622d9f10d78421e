#ifndef PRINTED
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_try_churn
enum { CHURN_VARIANTS = 4, CHURN_GROUPS = 10, CHURN_MEMBERS = 6 };

struct churn {
	const struct attempt *a;
	int cpu, groups;
	struct churned_group {
		int count, fds[CHURN_MEMBERS];
	} group[CHURN_GROUPS];
	unsigned long largest_count, variant; /* The variant is that of the newest group. */
};

/* With "distinct", the variants of an event want different things of a register that all share. */
static struct perf_event_attr variant_of(const struct attempt *a, struct perf_event_attr attr,
					 unsigned long number)
{
	static const __u64 filters[] = { PERF_SAMPLE_BRANCH_ANY_CALL, PERF_SAMPLE_BRANCH_ANY_RETURN,
					 PERF_SAMPLE_BRANCH_COND, PERF_SAMPLE_BRANCH_IND_CALL };

	if (!setting_of(a, "distinct"))
		return attr;
	if (attr.config1)
		attr.config1 += number % CHURN_VARIANTS;
	if (attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
		attr.branch_sample_type =
			PERF_SAMPLE_BRANCH_USER | filters[number % CHURN_VARIANTS];
	return attr;
}

/* For each variant, how many pinned events run side by side if it comes first. */
static void find_room_for_variants(const struct attempt *a, int *room)
{
	struct perf_event_attr attr = a->attr;

	attr.disabled = 0;
	attr.pinned = 1;
	for (int first = 0; first < CHURN_VARIANTS; first++) {
		struct own_events three __cleanup(close_each) = {};

		for (int i = 0; i < 3; i++)
			add_own(&three, open_own(variant_of(a, attr, first + i), 0, -1, -1));
		for (int i = 0; i < 3; i++)
			room[first] += count_of(three.each[i].fd).enabled > 0;
	}
}

/* A copy of the first event, or a plain counter. */
static struct perf_event_attr churned_attr(const struct churn *churn, int samples)
{
	struct perf_event_attr attr = churn->a->attr;

	attr.read_format = 0;
	attr.sample_period <<= next_random() % 4;
	if (!samples)
		attr = member_attr(churn->a);
	if (!attr.sample_period)
		attr.precise_ip = 0;
	if (!attr.sample_period && attr.type == PERF_TYPE_HARDWARE)
		attr.config ^= next_random() % 2;
	if (attr.sample_period && one_in(4)) {
		attr.freq = 1;
		attr.sample_freq = 1000;
	}
	attr.disabled = one_in(6);
	return variant_of(churn->a, attr, churn->variant);
}

/*
 * Whatever the kernel refuses is left out. At most one event samples, since two of a group that
 * overflow together and are throttled make AMD's driver warn.
 */
static void open_churned_group(struct churn *churn)
{
	struct churned_group *group = &churn->group[churn->groups];
	int pid = one_in(3) ? -1 : 0, cpu = pid ? churn->cpu : -1;
	int members = one_in(2) ? next_random() % CHURN_MEMBERS : 0;
	int sampler = next_random() % (members + 2);
	struct perf_event_attr attr;

	churn->variant += members + 1;
	attr = one_in(8) ? dummy_beside(&churn->a->attr) : churned_attr(churn, sampler == 0);
	attr.pinned |= one_in(6);
	attr.inherit |= one_in(3);
	*group = (struct churned_group){ 1, { open_perf_event(&attr, pid, cpu, -1, 0) } };
	if (group->fds[0] < 0)
		return;
	for (int i = 1; i <= members; i++) {
		attr = churned_attr(churn, sampler == i);
		group->fds[group->count] = open_perf_event(&attr, pid, cpu, group->fds[0], 0);
		group->count += group->fds[group->count] >= 0;
	}
	churn->groups++;
}

static void close_churned_group(struct churn *churn, struct churned_group *group)
{
	for (int i = 0; i < group->count; i++)
		close(group->fds[i]);
	memmove(group, group + 1, (&churn->group[--churn->groups] - group) * sizeof(*group));
}

static void sleep_in_thread(void *state)
{
	short_sleep();
}

static void change_churned_group(struct churn *churn, struct churned_group *group)
{
	int *fd = &group->fds[next_random() % group->count];
	__u64 number = 0;
	void *page;

	switch (next_random() % 9) {
	case 0:
		ioctl(*fd, PERF_EVENT_IOC_DISABLE, next_random() % 2);
		break;
	case 1:
		ioctl(*fd, PERF_EVENT_IOC_ENABLE, next_random() % 2);
		break;
	case 2:
		if (one_in(2))
			number = churn->a->attr.sample_period << next_random() % 4;
		ioctl(*fd, number ? PERF_EVENT_IOC_PERIOD : PERF_EVENT_IOC_RESET, &number);
		break;
	case 3:
		short_sleep();
		break;
	case 4:
		if (one_in(4))
			start_and_join(1, sleep_in_thread, NULL);
		break;
	case 5:
		page = map_pages(*fd, 1);
		if (page)
			munmap(page, getpagesize());
		break;
	case 6:
		close(*fd);
		memmove(fd, fd + 1, (&group->fds[--group->count] - fd) * sizeof(*fd));
		if (!group->count || one_in(2))
			close_churned_group(churn, group);
		break;
	default:
		if (read(*fd, &number, sizeof(number)) > 0 && number > churn->largest_count)
			churn->largest_count = number;
	}
}

/*
 * More events than the PMU has counters are opened, changed and closed in a seeded random order.
 * That takes a driver through its failed transactions and its moves between counters, where it
 * warns or misreads a counter if it has lost track.
 */
IN_CHILD(try_churn)
{
	int before[CHURN_VARIANTS] = {}, after[CHURN_VARIANTS] = {}, is_taken;
	struct churn churn = { a, settle_on_a_cpu(a) };

	seed_random(setting_of(a, "value"));
	find_room_for_variants(a, before);
	for (int turn = 0; turn < 600; turn++) {
		__u64 turns;

		if (!churn.groups || (churn.groups < CHURN_GROUPS && one_in(4)))
			open_churned_group(&churn);
		else
			change_churned_group(&churn, &churn.group[next_random() % churn.groups]);
		turns = next_random();
		run_loop(turns % (one_in(12) ? 400000 : 10000));
	}
	while (churn.groups)
		close_churned_group(&churn, churn.group);
	find_room_for_variants(a, after);
	/* An earlier program can have left a register taken. */
	is_taken = setting_of(a, "distinct") && !(after[0] && after[1] && after[2] && after[3]) &&
		   pmu_is_free(a, settle_on_a_cpu(a));
	if (memcmp(before, after, sizeof(after)) || is_taken)
		return went_wrong(
			"of four sets of three pinned events, %d, %d, %d, %d ran at first, "
			"and %d, %d, %d, %d run when all others have been closed",
			before[0], before[1], before[2], before[3], after[0], after[1], after[2],
			after[3]);
	return has_found(churn.largest_count, "the largest count that was read");
}
#endif
