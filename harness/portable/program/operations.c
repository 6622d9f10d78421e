#ifndef PRINTED
/* The steps that are no workloads. */
#endif

#ifndef WITHOUT_control
static void control(int e, unsigned long request, unsigned long argument)
{
	for_each_target (t) {
		if (!ioctl(fds[e][t], request, argument))
			continue;
		/* A PMU has a least period, and a frequency a limit. Nothing else may be refused.
		 */
		err(request == PERF_EVENT_IOC_PERIOD && (attrs[e].freq || IS_HARDWARE) ? 125 : 1,
		    "ioctl %#lx on event %d", request, e);
	}
}
#endif

#ifndef WITHOUT_control_leaders
static void control_leaders(unsigned long request)
{
	for (int e = 0; e < EVENTS; e++)
		if (leaders[e] == e && fds[e][0] > 0)
			control(e, request, 0);
}
#endif

#ifndef WITHOUT_set_output
static void set_output(int e, int to_ring)
{
	for_each_target (t)
		if (ioctl(fds[e][t], PERF_EVENT_IOC_SET_OUTPUT, to_ring ? fds[0][t] : -1L))
			err(1, "PERF_EVENT_IOC_SET_OUTPUT");
}
#endif

#ifndef WITHOUT_close_event
static void close_event(int e)
{
	for_each_target (t)
		close(fds[e][t]), fds[e][t] = 0;
}
#endif

#ifndef WITHOUT_free_rings
static void free_rings(void)
{
	tally_rings();
	for_each_target (t)
		rings[t]->data_tail = rings[t]->data_head;
}
#endif

#ifndef WITHOUT_migrate
static int confined_to;
#ifndef WITHOUT_migrated_at
static long migrated_at;
#endif

static void migrate(void)
{
	static int migrations;
	cpu_set_t set = { 0 };

	confined_to = cpu_number[migrations++ % cpus];
	CPU_SET(confined_to, &set);
	sched_setaffinity(child, sizeof(set), &set);
#ifndef WITHOUT_migrated_at
	migrated_at = now_ns(CLOCK_MONOTONIC);
#endif
}
#endif

#ifndef WITHOUT_replug_last_cpu
static void replug_last_cpu(void)
{
	struct perf_event_attr basic = {
		.sample_period = 1L << 30, .pinned = 1, .exclude_kernel = 1, .precise_ip = 2
	};
	char path[64];

	/* A CPU that returns takes its PEBS records to be of the basic size. This makes it so. */
	close(open_perf_event(&basic, -1, cpu_number[cpus - 1], -1, 0));
	sprintf(path, "/sys/devices/system/cpu/cpu%d/online", cpu_number[cpus - 1]);
	write_file(path, 0);
	write_file(path, 1);
#ifndef WITHOUT_migrated_at
	migrated_at = 0;
#endif
	sched_setaffinity(child, sizeof(chosen_cpus), &chosen_cpus);
}
#endif

#ifndef WITHOUT_CGROUP
#define CGROUP "/sys/fs/cgroup/perf-selftest"
#endif

#ifndef WITHOUT_join_cgroup
static void join_cgroup(const char *procs)
{
	write_file(procs, child);
}

#endif

#ifndef WITHOUT_target_new_cgroup
static void remove_cgroups(void)
{
	if (getpid() == child)
		return;
	kill(child, SIGKILL), waitpid(child, NULL, 0), usleep(10000);
	rmdir(CGROUP "/below"), rmdir(CGROUP);
}

static void target_new_cgroup(void)
{
	mkdir(CGROUP, 0755), mkdir(CGROUP "/below", 0755);
	atexit(remove_cgroups);
	join_cgroup(CGROUP "/cgroup.procs");
	target_pid = open(CGROUP, O_RDONLY | O_CLOEXEC);
	target_flags = PERF_FLAG_PID_CGROUP;
}
#endif

#ifndef WITHOUT_open_neighbour
/* A neighbour is an event beside the others, which nobody reads. */
static int neighbours[256], neighbours_open;

static void open_neighbour(struct perf_event_attr attr, int on_task)
{
	for (int t = 0; t < (on_task ? 1 : targets) && neighbours_open < 256; t++) {
		int fd = on_task ? open_perf_event(&attr, child, -1, -1, 0)
				 : open_perf_event(&attr, target_pid, target_cpu[t], -1,
						   target_flags);

		if (fd < 0)
			err(125, "cannot open a neighbour");
		neighbours[neighbours_open++] = fd;
	}
}
#endif

#ifndef WITHOUT_close_neighbours
static void close_neighbours(void)
{
	for (int i = 0; i < neighbours_open; i++)
		close(neighbours[i]);
	neighbours_open = 0;
}
#endif

#ifndef WITHOUT_hung_up
static int hung_up(void)
{
	struct pollfd watched = { fds[0][0], POLLIN };

	return poll(&watched, 1, 0) > 0 && watched.revents & POLLHUP;
}
#endif

#ifndef WITHOUT_is_woken
/* epoll keeps a wake-up until it is asked, which the ring itself does not. */
static int watches[2];

static void watch_ring(void)
{
	for (int i = 0; i < 2; i++) {
		watches[i] = epoll_create1(EPOLL_CLOEXEC);
		epoll_ctl(watches[i], EPOLL_CTL_ADD, fds[0][0],
			  &(struct epoll_event){ i ? EPOLLRDNORM : EPOLLIN });
	}
}

/* A wake-up goes through irq_work, which can wait for the next tick. */
static int is_woken(int wanted)
{
	struct epoll_event ready = { 0 };

	epoll_wait(watches[wanted == EPOLLRDNORM], &ready, 1, 3 * tick_ns() / 1000000 + 1);
	return !!(ready.events & wanted);
}
#endif

#ifndef WITHOUT_tell_perf
/* Gives an order through perf's --control, and waits for its answer. */
static void tell_perf(const char *order)
{
	static int orders_out, acks_in;
	char ack[16];

	/* If perf has failed, nobody answers. */
	alarm(20);
	if (!orders_out)
		orders_out = open("control", O_WRONLY), acks_in = open("ack", O_RDONLY);
	if (dprintf(orders_out, "%s\n", order) < 0 || read(acks_in, ack, sizeof(ack)) <= 0)
		err(125, "perf does not answer");
	alarm(0);
}
#endif

#ifndef WITHOUT_attempt_on
static struct attempt attempt_on(const char *pmu)
{
	return (struct attempt){ .attr = attrs[0],
				 .pid = target_pid,
				 .cpu = target_cpu[0],
				 .first_fd = fds[0][0],
				 .pmu = pmu,
				 .target_flags = target_flags };
}
#endif

#ifndef WITHOUT_expect_ending
/* `right` has the errnos that the call may end with, where 0 is success, up to a -1. */
static void expect_ending(struct ending ending, const int *right, int may_be_forbidden)
{
	int ok = 0;

	if (ending.result == CALL_BROKEN)
		skip("%s: the process for the call did not start, or has died", step);
	if (ending.result == CALL_NOT_TRIED)
		return;
	for (int i = 0; right[i] >= 0; i++)
		ok |= ending.result == CALL_MADE && right[i] == ending.error;
	if (!ok && may_be_forbidden && (ending.error == EACCES || ending.error == EPERM))
		return;
	ok &= !ending.remark[0] || ending.has_measured;
	printf("%sok %d %s: %s%s, expected %s\n", ok ? "" : "not ", ++tests, step,
	       ending.result == CALL_MADE ? "saw " : "its preparation gave ",
	       ending.remark[0] && !ending.has_measured ? ending.remark : strerror(ending.error),
	       strerror(right[0]));
	failed |= !ok;
}
#endif

#ifndef WITHOUT_expect_measure
static void expect_measure(struct ending ending, double least, double most)
{
	if (ending.has_measured && ending.result != CALL_BROKEN)
		expect(ending.remark, ending.measured, least, most);
	else
		expect_ending(ending, (int[]){ 0, -1 }, geteuid() != 0);
}
#endif
