#ifndef PRINTED
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_try_shuffle
/* So few leave a counter free, also beside the watchdog. */
enum { MOST_SHUFFLED = 4 };

struct shuffle {
	const struct attempt *a;
	struct shuffled {
		struct own_event event;
		volatile struct perf_event_mmap_page *page;
		int was_mapped, is_disabled, was_throttled;
		unsigned long counted, samples, last_count; /* since its period last began afresh */
	} each[MOST_SHUFFLED];
	int count, has_judged;
	unsigned long largest_count;
};

static void catch_up_with(struct shuffled *each)
{
	unsigned long count = count_of(each->event.fd).value;
	struct record_counts records = take_records(&each->event);

	each->counted += count > each->last_count ? count - each->last_count : 0;
	each->last_count = count;
	each->was_throttled |= records.of[PERF_RECORD_THROTTLE] > 0;
	each->samples += records.of[PERF_RECORD_SAMPLE];
}

/*
 * The copy samples cycles. A counter has some of the "format_bits" in its config1. Whatever the
 * kernel refuses is left out.
 */
static void open_shuffled(struct shuffle *shuffle)
{
	static const int sources[] = { PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS,
				       PERF_COUNT_HW_INSTRUCTIONS,
				       PERF_COUNT_HW_BRANCH_INSTRUCTIONS };
	const struct attempt *a = shuffle->a;
	struct perf_event_attr attr = plain_attr(a, sources[next_random() % 4]);
	struct shuffled *next = &shuffle->each[shuffle->count];
	int leader = -1;

	attr.config1 = setting_of(a, "format_bits") & next_random();
	if (a->attr.sample_period && one_in(2)) {
		attr = a->attr;
		attr.sample_period <<= next_random() % 2;
		attr.disabled = 0;
		if (one_in(2))
			attr.precise_ip = 0;
	} else if (shuffle->count && !next[-1].event.attr.sample_period && one_in(3)) {
		leader = next[-1].event.fd;
	}
	attr.pinned |= leader < 0 && one_in(4);
	*next = (struct shuffled){ open_own(attr, 0, -1, leader) };
	shuffle->count += next->event.fd >= 0;
}

static void close_shuffled(struct shuffle *shuffle, struct shuffled *each)
{
	if (each->page)
		munmap((void *)each->page, getpagesize());
	close_own(&each->event);
	memmove(each, each + 1, (&shuffle->each[--shuffle->count] - each) * sizeof(*each));
}

/* Gives the name of the change. */
static const char *change_shuffled(struct shuffle *shuffle)
{
	struct shuffled *each;
	int fd;

	if (shuffle->count < 2 || (shuffle->count < MOST_SHUFFLED && one_in(2))) {
		open_shuffled(shuffle);
		return "an open";
	}
	each = &shuffle->each[next_random() % shuffle->count];
	fd = each->event.fd;
	switch (next_random() % 7) {
	case 0:
	case 1:
		close_shuffled(shuffle, each);
		return "a close";
	case 2:
	case 3:
		each->is_disabled = !each->is_disabled;
		ioctl(fd, each->is_disabled ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE, 0);
		return each->is_disabled ? "IOC_DISABLE" : "IOC_ENABLE";
	case 4:
		catch_up_with(each);
		ioctl(fd, PERF_EVENT_IOC_RESET, 0);
		each->last_count = 0;
		return "IOC_RESET";
	case 5:
		if (!each->event.attr.sample_period) {
			if (!each->was_mapped++)
				each->page = map_pages(fd, 1);
			return "an mmap";
		}
		each->event.attr.sample_period = shuffle->a->attr.sample_period
						 << next_random() % 2;
		ioctl(fd, PERF_EVENT_IOC_PERIOD, &each->event.attr.sample_period);
		catch_up_with(each);
		each->counted = each->samples = 0;
		return "IOC_PERIOD";
	default:
		short_sleep();
		return "a sleep";
	}
}

/* The loop has one branch in two instructions, and no CPU retires sixteen of those in a cycle. */
static struct ending hold_shuffled_count(struct shuffle *shuffle, const struct shuffled *each,
					 struct own_count rise, unsigned long instructions)
{
	__u32 source = each->event.attr.config;
	unsigned long due = instructions / (source == PERF_COUNT_HW_BRANCH_INSTRUCTIONS ? 2 : 1);

	if (each->is_disabled && rise.value)
		return went_wrong("is disabled, and counts %s", with_commas(rise.value));
	if (each->is_disabled || !rise.running || rise.running < rise.enabled ||
	    each->was_throttled)
		return ENDS_WITH(0);
	shuffle->has_judged = 1;
	if (source == PERF_COUNT_HW_CPU_CYCLES
		    ? rise.value >= instructions / 16
		    : rise.value >= due * 99 / 100 && rise.value <= due * 3 / 2)
		return ENDS_WITH(0);
	return went_wrong("counts %s over a loop of %s instructions", with_commas(rise.value),
			  with_commas(instructions));
}

/* A precise event does not count while its record is written, or its handler runs. */
static struct ending hold_shuffled_samples(const struct shuffled *each)
{
	enum { UNFINISHED = 3 };
	unsigned long period = each->event.attr.sample_period;
	unsigned long due = period ? each->counted / period : 0;

	if (!period || each->was_throttled ||
	    difference_of(each->samples, due) <= UNFINISHED + due / 8)
		return ENDS_WITH(0);
	return went_wrong("has %lu samples for %lu periods of its count", each->samples, due);
}

/* Only the lower bits are compared, since the upper ones by the page can be off after a read(2). */
static struct ending hold_shuffled_page(const struct shuffled *each)
{
	volatile struct perf_event_mmap_page *page = each->page;
	unsigned long before, count, after;
	int is_readable, trapped;
	__u32 lock;

	if (!page)
		return ENDS_WITH(0);
	before = count_of(each->event.fd).value;
	do {
		unsigned int index, unused_bits;
		__u64 value = 0;

		lock = page->lock;
		index = page->index;
		count = page->offset;
		is_readable = page->cap_user_rdpmc && index;
#if !defined(__x86_64__) && !defined(__aarch64__)
		is_readable = 0;
#endif
		trapped = is_readable && read_counter(index - 1, &value);
		unused_bits = (64 - page->pmc_width) & 63;
		count += (__s64)(value << unused_bits) >> unused_bits;
	} while (page->lock != lock);
	after = count_of(each->event.fd).value;
	if (trapped)
		return went_wrong("has an index in its page that the CPU refuses to read");
	if (!is_readable || (__u32)(count - before) <= after - before)
		return ENDS_WITH(0);
	return went_wrong("has %lu by its page, and %lu by read(2)", count, after);
}

static const char *source_of_shuffled(__u32 config)
{
	if (config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS)
		return "branches";
	if (config == PERF_COUNT_HW_INSTRUCTIONS)
		return "instructions";
	return config == PERF_COUNT_HW_CPU_CYCLES ? "cycles" : "the case";
}

/* The remark says what is wrong with an event over one loop, and is empty if nothing is. */
static struct ending hold_shuffled_loop(struct shuffle *shuffle)
{
	struct own_count before[MOST_SHUFFLED] = {}, after[MOST_SHUFFLED] = {};
	unsigned long instructions;

	for (int i = 0; i < shuffle->count; i++)
		before[i] = count_of(shuffle->each[i].event.fd);
	instructions = run_loop(100000);
	for (int i = 0; i < shuffle->count; i++)
		after[i] = count_of(shuffle->each[i].event.fd);
	for (int i = 0; i < shuffle->count; i++) {
		struct own_count rise = { after[i].value - before[i].value,
					  after[i].enabled - before[i].enabled,
					  after[i].running - before[i].running };
		struct shuffled *each = &shuffle->each[i];
		const struct perf_event_attr *attr = &each->event.attr;
		struct ending faults[3];

		catch_up_with(each);
		/* What a move does to a throttled event is for throttle.records.intel-moved. */
		if (!each->was_throttled && after[i].value > shuffle->largest_count)
			shuffle->largest_count = after[i].value;
		faults[0] = hold_shuffled_count(shuffle, each, rise, instructions);
		faults[1] = hold_shuffled_samples(each);
		faults[2] = hold_shuffled_page(each);
		for (int j = 0; j < 3; j++)
			if (*faults[j].remark)
				return went_wrong(
					"a %s%s event of %s %s", attr->precise_ip ? "precise " : "",
					attr->sample_period ? "sampling" : "counting",
					source_of_shuffled(attr->config), faults[j].remark);
	}
	return ENDS_WITH(0);
}

static void end_shuffle(struct shuffle *shuffle)
{
	while (shuffle->count)
		close_shuffled(shuffle, shuffle->each);
}

/*
 * A few unlike events are opened, changed and closed in a seeded random order, and after each
 * change the task runs a loop of known length. What a driver does to one event must not show in
 * another.
 */
IN_CHILD(try_shuffle)
{
	struct shuffle shuffle __cleanup(end_shuffle) = { a };

	settle_on_a_cpu(a);
	seed_random(setting_of(a, "value"));
	for (int turn = 1; turn <= 150; turn++) {
		const char *change = change_shuffled(&shuffle);
		struct ending fault = hold_shuffled_loop(&shuffle);

		/* A count that has jumped is told by its size, the sign of several known faults. */
		if (has_setting(a, "most") && shuffle.largest_count > setting_of(a, "most"))
			break;
		if (*fault.remark)
			return went_wrong("after %s in turn %d, %s", change, turn, fault.remark);
	}
	if (!shuffle.has_judged)
		return NOT_TRIED;
	return has_found(shuffle.largest_count, "the largest count that was read");
}
#endif
