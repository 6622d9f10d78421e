#ifndef PRINTED
/* The events that a program opens, reads and drains itself. */
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_open_at_target
int open_at_target(const struct attempt *a, const struct perf_event_attr *attr, int leader)
{
	return open_perf_event(attr, a->pid, a->cpu, leader, a->target_flags);
}
#endif

#ifndef WITHOUT_open_copy
#ifndef WITHOUT_open_with_size
/* The attr has the size of Linux 6.3, which added config3, unless the settings give another. */
static int open_with_size(const struct attempt *a, int leader, long flags)
{
	static union {
		struct perf_event_attr attr;
		__u64 words[17];
		char bytes[1 << 17];
	} room;
	__u32 size = has_setting(a, "size") ? setting_of(a, "size") : sizeof(room.words);
	long used = size < sizeof(room.words) ? sizeof(room.words) : size;

	used = used < sizeof(room) ? used : sizeof(room);
	memset(&room, 0, used);
	room.attr = a->attr;
	room.attr.size = size;
	if (has_setting(a, "config3"))
		room.words[16] = setting_of(a, "config3");
	if (has_setting(a, "last_byte"))
		room.bytes[used - 1] = setting_of(a, "last_byte");
	return syscall(SYS_perf_event_open, &room, a->pid, a->cpu, leader,
		       flags | PERF_FLAG_FD_CLOEXEC);
}
#endif

int open_copy(const struct attempt *a)
{
	long flags = a->target_flags;
	int leader = -1;

#ifndef WITHOUT_setting_in_group
	if (setting_of(a, "in_group"))
		leader = a->first_fd;
#endif
#ifndef WITHOUT_setting_group_fd
	if (has_setting(a, "group_fd"))
		leader = setting_of(a, "group_fd");
#endif
#ifndef WITHOUT_setting_open_flags
	flags |= setting_of(a, "open_flags");
#endif
#ifndef WITHOUT_setting_size
	if (has_setting(a, "size"))
		return open_with_size(a, leader, flags);
#endif
#ifndef WITHOUT_setting_last_byte
	if (has_setting(a, "last_byte"))
		return open_with_size(a, leader, flags);
#endif
#ifndef WITHOUT_setting_config3
	if (has_setting(a, "config3"))
		return open_with_size(a, leader, flags);
#endif
	return open_perf_event(&a->attr, a->pid, a->cpu, leader, flags);
}
#endif

#ifndef WITHOUT_could_open
/* Closes the descriptor at once. */
int could_open(int fd)
{
	return fd >= 0 && !close(fd);
}
#endif

#ifndef WITHOUT_close_fd
void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}
#endif

#ifndef WITHOUT_map_pages
/* Gives NULL if the kernel refuses. */
void *map_pages(int fd, long pages)
{
	void *at = mmap(NULL, pages * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return at == MAP_FAILED ? NULL : at;
}
#endif

#ifndef WITHOUT_member_attr
/* An enabled event of the same source that can join the copy's group. */
struct perf_event_attr member_attr(const struct attempt *a)
{
	struct perf_event_attr attr = { .type = a->attr.type,
					.config = a->attr.config,
					.config1 = a->attr.config1,
					.clockid = a->attr.clockid };
	/* The bit fields follow read_format, and have no name as a whole. */
	long bits = __builtin_offsetof(struct perf_event_attr, read_format) + 8;

	memcpy((char *)&attr + bits, (const char *)&a->attr + bits, 8);
	attr.disabled = 0;
	return attr;
}
#endif

#ifndef WITHOUT_plain_attr
/* A generic hardware event that counts user mode on the copy's PMU. */
struct perf_event_attr plain_attr(const struct attempt *a, __u64 config)
{
	/* The machine is looked at once, since a program may be counting its own instructions. */
	static long pmu_type = -1;

	if (pmu_type < 0) {
		pmu_type = number_in(pmu_path(a, a->pmu, "type"));
		if (pmu_type < 0 || !is_core_pmu(a, a->pmu) || count_core_pmus(a) < 2)
			pmu_type = 0;
	}
	return (struct perf_event_attr){ .type = PERF_TYPE_HARDWARE,
					 .config = config | (__u64)pmu_type << 32,
					 .exclude_kernel = 1,
					 .use_clockid = a->attr.use_clockid,
					 .clockid = a->attr.clockid };
}
#endif

#ifndef WITHOUT_dummy_beside
/* A dummy that can lead or join a group of that member. */
struct perf_event_attr dummy_beside(const struct perf_event_attr *member)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_DUMMY,
					 .exclude_kernel = 1,
					 .use_clockid = member->use_clockid,
					 .clockid = member->clockid };
}
#endif

#ifndef WITHOUT_is_on_a_counter
int is_on_a_counter(const struct perf_event_attr *attr, const char *pmu)
{
	return attr->type != PERF_TYPE_SOFTWARE && attr->type != PERF_TYPE_TRACEPOINT &&
	       attr->type != PERF_TYPE_BREAKPOINT && strcmp(pmu, "kprobe") && strcmp(pmu, "uprobe");
}
#endif

#ifndef WITHOUT_choose_work
/* A workload that gives such an event at least so many overflows. */
struct chosen_work choose_work(const struct perf_event_attr *attr, const char *pmu, long overflows)
{
	unsigned long period = attr->sample_period ? attr->sample_period : 1;
	unsigned long count = overflows * period;
	int is_clock = attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK;

	if (attr->freq && (is_clock || is_on_a_counter(attr, pmu)))
		return (struct chosen_work){ "brstack",
					     work_brstack,
					     { .ms = 1 + 1000 * overflows / period } };
	if (is_clock)
		return (struct chosen_work){ "brstack",
					     work_brstack,
					     { .ms = 1 + count / 1000000 } };
	/* An iteration takes about twenty instructions, which no core retires in under 4 cycles. */
	if (is_on_a_counter(attr, pmu))
		return (struct chosen_work){ "brstack", work_brstack, { count / 4 } };
	if (attr->type == PERF_TYPE_BREAKPOINT)
		return (struct chosen_work){ "writes", work_writes, { count } };
	if (!strcmp(pmu, "uprobe"))
		return (struct chosen_work){ "calls", work_calls, { count } };
	if (attr->type == PERF_TYPE_TRACEPOINT || !strcmp(pmu, "kprobe"))
		return (struct chosen_work){ "syscalls", work_syscalls, { count } };
	return (struct chosen_work){ "stacks", work_stacks, { count } };
}
#endif

#ifndef WITHOUT_close_own
void close_own(struct own_event *event)
{
	if (event->ring)
		munmap(event->ring, getpagesize() + event->ring->data_size);
	event->ring = NULL;
	close_fd(&event->fd);
}
#endif

#ifndef WITHOUT_open_own
/* An event with a sample_type gets a ring. */
struct own_event open_own(struct perf_event_attr attr, int pid, int cpu, int leader)
{
	struct own_event event = { .attr = attr };

	event.attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
#ifndef WITHOUT_PERF_SAMPLE_READ
	event.attr.sample_type &= ~(__u64)PERF_SAMPLE_READ;
#endif
	event.fd = open_perf_event(&event.attr, pid, cpu, leader, 0);
	if (event.fd < 0 || !event.attr.sample_type)
		return event;
	event.ring = map_ring(event.fd, getpagesize() > 128 << 10 ? getpagesize() : 128 << 10);
	if (!event.ring && errno != EPERM && errno != ENOMEM)
		give_up("map a ring");
	if (!event.ring)
		close_fd(&event.fd);
	return event;
}
#endif

#ifndef WITHOUT_open_on_self
struct own_event open_on_self(const struct attempt *a, struct perf_event_attr attr)
{
	struct own_place place = place_of_self(a);

	return open_own(attr, place.pid, place.cpu, -1);
}
#endif

#ifndef WITHOUT_own_events
struct own_event *add_own(struct own_events *all, struct own_event event)
{
	all->each[all->count] = event;
	return &all->each[all->count++];
}

void close_each(struct own_events *all)
{
	for (int i = 0; i < all->count; i++)
		close_own(&all->each[i]);
	all->count = 0;
}
#endif

#ifndef WITHOUT_enable_fd
void enable_fd(int fd)
{
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
}
#endif

#ifndef WITHOUT_disable_fd
void disable_fd(int fd)
{
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
}
#endif

#ifndef WITHOUT_count_of
/* An event that was refused, and a pinned one that has found no counter, give zeros. */
struct own_count count_of(int fd)
{
	struct own_count count = {};

	if (fd >= 0 && read(fd, &count, sizeof(count)) < 0)
		give_up("read an event");
	return count;
}
#endif

#ifndef WITHOUT_has_waited
int has_waited(int fd)
{
	struct own_count count = count_of(fd);

	return count.running < count.enabled;
}
#endif

#ifndef WITHOUT_take_record
/* Gives NULL if the ring is empty. A malformed record ends the program. */
const struct perf_event_header *take_record(struct own_event *event, struct sample *sample)
{
	const struct perf_event_header *record = event->ring ? next_record(event->ring) : NULL;

	if (record && !record->type)
		end_early(went_wrong("the kernel wrote a malformed record: its header is wrong"));
	if (record && record->type == PERF_RECORD_SAMPLE &&
	    parse_sample(&event->attr, record, sample))
		end_early(went_wrong(
			"the kernel wrote a malformed record: a SAMPLE record of %d bytes "
			"does not fit its sample_type",
			record->size));
	return record;
}
#endif

#ifndef WITHOUT_take_sample
int take_sample(struct own_event *event, struct sample *sample)
{
	const struct perf_event_header *record;

	do
		record = take_record(event, sample);
	while (record && record->type != PERF_RECORD_SAMPLE);
	return record != NULL;
}
#endif

#ifndef WITHOUT_take_records
/* Counts the records that the ring holds now, and leaves those that a running event adds. */
struct record_counts take_records(struct own_event *event)
{
	__u64 head = event->ring ? __atomic_load_n(&event->ring->data_head, __ATOMIC_ACQUIRE) : 0;
	const struct perf_event_header *record;
	struct record_counts counts = {};
	struct sample sample;

	while (head && event->ring->data_tail < head && (record = take_record(event, &sample)))
		counts.of[record->type < 32 ? record->type : 0]++;
	return counts;
}
#endif

#ifndef WITHOUT_take_samples
unsigned long take_samples(struct own_event *event)
{
	return take_records(event).of[PERF_RECORD_SAMPLE];
}
#endif

#ifndef WITHOUT_enable_for
void enable_for(int fd, int (*workload)(const struct work *, struct done *), struct work work)
{
	enable_fd(fd);
	run_work(workload, work);
	disable_fd(fd);
}
#endif

#ifndef WITHOUT_pmu_is_free
/* Whether no pinned event of another user, such as the NMI watchdog, is on this CPU's PMU. */
int pmu_is_free(const struct attempt *a, int cpu)
{
	struct perf_event_attr alone = member_attr(a);
	struct own_event event;
	int runs;

	alone.config1 = 0; /* Arm lets no task read a CPU's event. */
	alone.precise_ip = 0;
	alone.pinned = alone.exclusive = 1;
	event = open_own(alone, -1, cpu, -1);
	runs = count_of(event.fd).running > 0;
	close_own(&event);
	return runs;
}
#endif

#ifndef WITHOUT_compare_numbers
int compare_numbers(const void *x, const void *y)
{
	const unsigned long *left = x, *right = y;

	return (*left > *right) - (*left < *right);
}
#endif

#ifndef WITHOUT_is_of_wrong_path
/* The field spec, which older headers lack, is 1 for a branch that was not taken after all. */
int is_of_wrong_path(const struct perf_branch_entry *branch)
{
	__u64 flags;

	memcpy(&flags, (const char *)branch + 16, 8);
	return (flags >> (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 24 : 38) & 3) == 1;
}
#endif
