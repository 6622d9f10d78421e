#ifndef PRINTED
/* Programs on what a task can read in the PMU's counters without a system call. */
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_policy_file
/* x86 has a file for each PMU, and Arm a sysctl. In both, 1 lets a task read what it has mapped. */
static const char *policy_file(const struct attempt *a)
{
	const char *own = pmu_path(a, a->pmu, "rdpmc");

	return number_in(own) >= 0 ? own : path_of(a, "/proc/sys/kernel/perf_user_access");
}
#endif

#ifndef WITHOUT_has_usual_policy
static int has_usual_policy(const struct attempt *a)
{
	long policy = number_in(policy_file(a));

#if !defined(__x86_64__) && !defined(__aarch64__)
	policy = 0;
#endif
	return policy == 1 || policy < 0;
}
#endif

#ifndef WITHOUT_set_policy
static int set_policy(const struct attempt *a, unsigned long policy)
{
	int fd __cleanup(close_fd) = open(policy_file(a), O_WRONLY | O_CLOEXEC);

	return fd >= 0 && dprintf(fd, "%lu", policy) > 0 ? 0 : -1;
}
#endif

#ifndef WITHOUT_race_for_policy
/* Two CPUs write x86's three values at once. */
static void race_for_policy(const struct attempt *a)
{
	struct cpu_mask mask;
	pid_t writers[2];

	allowed_mask(&mask);
	for (int writer = 0; writer < 2; writer++) {
		writers[writer] = start_process();
		if (writers[writer])
			continue;
		if (move_to_cpu(nth_cpu(&mask, writer)))
			give_up("move to a CPU");
		for (int i = 0; i < 60; i++)
			set_policy(a, i * (writer + 1) % 3);
		_exit(0);
	}
	await_process(&writers[1]);
	await_process(&writers[0]);
	set_policy(a, 1);
}
#endif

#ifndef WITHOUT_try_read_pmc
/*
 * Gives EPERM if the CPU refuses. "pages" are mapped first, which may fail. With "second" they are
 * mapped twice, so that one mapping outlives "unmapped". "policy" is in force for the read, and for
 * the "restart" of the event before it.
 */
IN_CHILD(try_read_pmc)
{
	int fd __cleanup(close_fd) = -1, refused;
	void *last = NULL;
	__u64 value;

	if (!has_usual_policy(a))
		return NOT_TRIED;
#ifndef WITHOUT_setting_racing
	if (has_setting(a, "policy") && setting_of(a, "racing"))
		race_for_policy(a);
#endif
	settle_on_a_cpu(a);
	fd = open_copy(a);
	if (fd < 0)
		return NOT_PREPARED;
	for (unsigned long i = 0; i <= setting_of(a, "second"); i++)
		last = map_pages(fd, setting_of(a, "pages"));
	if (last && setting_of(a, "unmapped"))
		munmap(last, setting_of(a, "pages") * getpagesize());
#ifndef WITHOUT_setting_policy
	if (has_setting(a, "policy") && set_policy(a, setting_of(a, "policy")))
		return NOT_TRIED;
#endif
#ifndef WITHOUT_setting_restart
	if (setting_of(a, "restart")) {
		disable_fd(fd);
		enable_fd(fd);
	}
#endif
	refused = read_counter(0, &value);
#ifndef WITHOUT_setting_policy
	if (has_setting(a, "policy"))
		set_policy(a, 1);
#endif
	return ENDS_WITH(refused ? EPERM : 0);
}
#endif

#ifndef WITHOUT_copy_running_page
/* Copies the page of a running copy. "policy" is in force for the open alone. */
static struct ending copy_running_page(const struct attempt *a, struct perf_event_mmap_page *page)
{
	struct perf_event_attr attr = a->attr;
	struct perf_event_mmap_page *mapped;
	int fd __cleanup(close_fd) = -1;

	if (!has_usual_policy(a))
		return NOT_TRIED;
	settle_on_a_cpu(a);
	attr.pinned = 1;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
#ifndef WITHOUT_setting_policy
	if (has_setting(a, "policy") && set_policy(a, setting_of(a, "policy")))
		return NOT_TRIED;
#endif
	fd = open_perf_event(&attr, 0, -1, -1, 0);
#ifndef WITHOUT_setting_policy
	if (has_setting(a, "policy"))
		set_policy(a, 1);
#endif
	mapped = map_pages(fd, 1);
	if (!mapped)
		return NOT_PREPARED;
	enable_fd(fd);
	*page = *mapped;
	return count_of(fd).running ? ENDS_WITH(0) : NOT_TRIED;
}
#endif

#ifndef WITHOUT_try_page_index
IN_CHILD(try_page_index)
{
	struct perf_event_mmap_page page = {};
	struct ending ending = copy_running_page(a, &page);

	return ending.result == CALL_MADE ? has_found(page.index, "the page's index") : ending;
}
#endif

#ifndef WITHOUT_try_page_width
IN_CHILD(try_page_width)
{
	struct perf_event_mmap_page page = {};
	struct ending ending = copy_running_page(a, &page);

	return ending.result == CALL_MADE ? has_found(page.pmc_width, "its pmc_width") : ending;
}
#endif

#ifndef WITHOUT_try_page_capabilities
/* "value" has the bits that matter. */
IN_CHILD(try_page_capabilities)
{
	struct perf_event_mmap_page page = {};
	struct ending ending = copy_running_page(a, &page);

	if (ending.result != CALL_MADE)
		return ending;
	return has_found(page.capabilities & setting_of(a, "value"),
			 "that part of the page's capabilities");
}
#endif

#ifndef WITHOUT_try_page_offset
/*
 * The copy samples, and has no ring. Its page is to have the count of its last overflow while it
 * runs, and its whole count when it has stopped.
 */
IN_CHILD(try_page_offset)
{
	const volatile struct perf_event_mmap_page *page;
	struct perf_event_attr attr = a->attr;
	unsigned long running, count;
	int fd;

	attr.sample_type = 0;
	fd = open_on_self(a, attr).fd;
	page = map_pages(fd, 1);
	if (!page)
		return NOT_PREPARED;
	enable_fd(fd);
	/* The count is for a call without "value". */
	run_work(work_brstack, (struct work){ .count = 20000000, .ms = setting_of(a, "value") });
	running = page->offset;
	disable_fd(fd);
	if (has_waited(fd))
		return NOT_TRIED;
	count = count_of(fd).value;
	if (page->offset < 0 || page->offset != count)
		return went_wrong("the page of a stopped event has %ld, and read(2) gives %lu",
				  (long)page->offset, count);
	return has_found(100 * running / (count ? count : 1),
			 "the page's offset just before the stop, in percent of the count,");
}
#endif

#ifndef WITHOUT_try_read_idle_pmcs
/* "value" is the config of cycles, unless the event is a generic one. */
IN_CHILD(try_read_idle_pmcs)
{
	/* The first general counters, Arm's cycle counter and x86's fixed ones. Some may not exist.
	 */
	static const unsigned int pmcs[] = { 0, 1, 2, 3, 4, 5, 6, 7, 31, 1 << 30, (1 << 30) + 1 };
	struct perf_event_attr other = member_attr(a), cycles;
	struct perf_event_mmap_page *page;
	struct own_events earlier = {};
	int cpu = settle_on_a_cpu(a), telling = 0;
	unsigned int index;
	__u64 value;

	if (!has_usual_policy(a) || !pmu_is_free(a, cpu))
		return NOT_TRIED;
	other.config1 = 0;
	cycles = other;
	cycles.config = has_setting(a, "value") ? setting_of(a, "value") : other.config >> 32 << 32;
	for (int i = 0; i < 10; i++)
		add_own(&earlier, open_own(i < 3 ? cycles : other, -1, cpu, -1));
	run_loop(50000);
	close_each(&earlier);
	page = map_pages(open_own(member_attr(a), 0, -1, -1).fd, 1);
	if (!page)
		return NOT_PREPARED;
	index = page->index;
	if (!index)
		return NOT_TRIED;
	for (int i = 0; i < sizeof(pmcs) / sizeof(*pmcs); i++)
		telling += pmcs[i] + 1 != index && !read_counter(pmcs[i], &value) && value;
	return has_found(telling,
			 "the number of idle counters in which the task reads what others left");
}
#endif

#ifndef WITHOUT_try_map_beside_counters
/* Mapping an event wipes the counters that have been left. One of those is in use again. */
IN_CHILD(try_map_beside_counters)
{
	struct perf_event_attr pinned = member_attr(a);
	int cpu = settle_on_a_cpu(a), own, first, second;

	pinned.pinned = 1;
	own = open_perf_event(&a->attr, 0, -1, -1, 0);
	first = open_own(pinned, -1, cpu, -1).fd;
	second = open_own(pinned, -1, cpu, -1).fd;
	if (own < 0 || second < 0)
		return NOT_PREPARED;
	disable_fd(second);
	enable_fd(second);
	close_fd(&first);
	map_pages(own, 1);
	return has_found(count_of(second).value,
			 "the count of a CPU's event, just after its start,");
}
#endif
