#ifndef PRINTED
/* Programs on events across forks, execs and exits. */
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_try_trap_data
static int trapping_event;
static volatile unsigned long trapped_data;

/* It disables the breakpoint, which on arm64 would fire for ever. */
static void note_trapped_data(int number, siginfo_t *info, void *context)
{
	unsigned long data;

	/* si_perf_data, which libc does not name, follows si_addr. */
	memcpy(&data, (char *)info + __builtin_offsetof(siginfo_t, si_addr) + sizeof(void *),
	       sizeof(data));
	trapped_data = data;
	disable_fd(trapping_event);
}

/* The event is a breakpoint. */
IN_CHILD(try_trap_data)
{
	static volatile __u64 watched;
	struct sigaction action = { .sa_sigaction = note_trapped_data, .sa_flags = SA_SIGINFO };
	struct perf_event_attr attr = a->attr;

	attr.size = sizeof(attr);
	attr.sigtrap = attr.remove_on_exec = 1;
	attr.bp_addr = (unsigned long)&watched;
	attr.sample_period = attr.sig_data = 1;
	trapping_event = open_perf_event(&attr, 0, -1, -1, 0);
	if (trapping_event < 0)
		return NOT_PREPARED;
	sigaction(SIGTRAP, &action, NULL);
	attr.sig_data = 2;
	attr.disabled = 0;
	if (ioctl(trapping_event, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attr))
		return ENDS_WITH(errno);
	watched = 1;
	/* Whether a breakpoint fires at all is for signal.sigtrap.breakpoint to judge. */
	if (!trapped_data)
		return NOT_TRIED;
	if (trapped_data != attr.sig_data)
		return went_wrong(
			"after IOC_MODIFY_ATTRIBUTES a SIGTRAP still has the old sig_data");
	return ENDS_WITH(0);
}
#endif

#ifndef WITHOUT_try_read_forked
/* A group gets a member after a child has inherited it, so that the two groups differ. */
IN_CHILD(try_read_forked)
{
	struct perf_event_attr member = member_attr(a), own = member;
	int leader __cleanup(close_fd) = open_copy(a);
	int anchor __cleanup(close_fd) = -1;
	pid_t pid __cleanup(kill_process) = 0;
	int late __cleanup(close_fd) = -1;
	__u64 room[16];

	/*
	 * An event that is not inherited keeps the kernel from swapping the two tasks' contexts,
	 * after which the leader would be the child's and take no member from here.
	 */
	own.inherit = 0;
	anchor = open_at_target(a, &own, -1);
	if (leader < 0 || anchor < 0)
		return NOT_PREPARED;
	pid = start_process();
	if (pid == 0) {
		pause();
		_exit(0);
	}
	late = open_at_target(a, &member, leader);
	if (late < 0)
		return NOT_PREPARED;
	return call_ends(read(leader, room, sizeof(room)) >= 0);
}
#endif

#ifndef WITHOUT_try_open_after_fork
/*
 * Two tasks with the same inherited events swap them at a switch. An event that one of them has got
 * since the fork must stop that.
 */
IN_CHILD(try_open_after_fork)
{
	struct perf_event_attr inherited = member_attr(a);
	int early __cleanup(close_fd) = -1;
	pid_t pid __cleanup(kill_process) = 0;
	int late __cleanup(close_fd) = -1, ends[2];
	char byte;

	settle_on_a_cpu(a);
	inherited.inherit = 1;
	early = open_own(inherited, 0, -1, -1).fd;
	make_sockets(ends);
	pid = start_process();
	if (pid == 0) {
		while (recv(ends[1], &byte, 1, 0) == 1) {
			run_work(work_page_faults, (struct work){ .count = 500 });
			send(ends[1], "!", 1, 0);
		}
		_exit(0);
	}
	late = open_own(member_attr(a), 0, -1, -1).fd;
	if (early < 0 || late < 0)
		return NOT_PREPARED;
	for (int turn = 0; turn < 3; turn++) {
		send(ends[0], "!", 1, 0);
		recv(ends[0], &byte, 1, 0);
	}
	return has_found(count_of(late).value,
			 "the count of a task whose child has had 1,500 page faults");
}
#endif

#ifndef WITHOUT_try_close_while_forking
/* Every other fork fails after it has inherited the events, since its pidfd has nowhere to go. */
__attribute__((noinline, noreturn)) static void fork_for_ever(void)
{
	static const __u64 failing[8] = { 0x1000 /* CLONE_PIDFD */, 1, 0, 0, SIGCHLD };

	for (;;) {
		if (vfork() == 0)
			_exit(0);
		wait(NULL);
		if (syscall(SYS_clone3, failing, sizeof(failing)) == 0)
			_exit(0);
	}
}

/* Tasks on every CPU fork while the groups that they have inherited are closed. */
IN_CHILD(try_close_while_forking)
{
	enum { ROUNDS = 12, PAIRS = 8, FORKERS = 4 };
	struct perf_event_attr inherited = member_attr(a);
	struct cpu_mask mask;

	allowed_mask(&mask);
	inherited.inherit = 1;
	for (int round = 0; round < ROUNDS; round++) {
		pid_t forkers[FORKERS];
		int fds[2 * PAIRS];

		for (int i = 0; i < 2 * PAIRS; i++) {
			fds[i] = open_perf_event(&inherited, 0, -1, i % 2 ? fds[i - 1] : -1, 0);
			if (fds[i] < 0)
				return NOT_PREPARED;
		}
		for (int task = 0; task < FORKERS; task++) {
			forkers[task] = start_process();
			if (forkers[task])
				continue;
			for (int i = 0; i < 2 * PAIRS; i++)
				close(fds[i]);
			if (move_to_cpu(nth_cpu(&mask, task)))
				give_up("move to a CPU");
			fork_for_ever();
		}
		usleep(3000 + 137 * round);
		for (int i = 0; i < 2 * PAIRS; i++)
			close(fds[i]);
		for (int task = 0; task < FORKERS; task++)
			kill(forkers[task], SIGKILL);
		for (int task = 0; task < FORKERS; task++)
			waitpid(forkers[task], NULL, 0);
	}
	return ENDS_WITH(0);
}
#endif

#ifndef WITHOUT_exec_self
#ifdef PRINTED
__attribute__((constructor)) static void end_after_exec(void)
{
	const char *seconds = getenv("SLEEP_AFTER_EXEC");

	if (seconds)
		_exit(sleep(atoi(seconds)));
}

#endif
/* Runs this program anew, which then ends at once, or sleeps for ten seconds. */
static void exec_self(int sleeps)
{
#ifdef PRINTED
	setenv("SLEEP_AFTER_EXEC", sleeps ? "10" : "0", 1);
	execl("/proc/self/exe", "exe", NULL);
#else
	execl("/proc/self/exe", "pmucheck", "workload", sleeps ? "sleep" : "loop",
	      sleeps ? "--us" : "--count", sleeps ? "10000000" : "2", NULL);
#endif
	give_up("run /proc/self/exe");
}
#endif

#ifndef WITHOUT_group_after_exec
struct exec_group {
	pid_t pid;
	int leader, member; /* The member is -1 if the group was refused. */
};

/* Gives a task a second to fall asleep, if /proc numbers tasks as this one does. */
static void await_sleep_of(pid_t pid)
{
	long deadline = now_ns(CLOCK_MONOTONIC) + 1000000000;
	char path[32] = "";

	if (readlink("/proc/self", path, sizeof(path) - 1) < 0 || atoi(path) != getpid()) {
		usleep(2000);
		return;
	}
	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	for (; now_ns(CLOCK_MONOTONIC) < deadline; usleep(100)) {
		char *line = text_in(path), *name_end = line ? strrchr(line, ')') : NULL;
		int runs = name_end && !strncmp(name_end, ") R", 3);

		free(line);
		if (!runs)
			return;
	}
}

/*
 * A group of two on a child that then execs and sleeps. The exec removes the leader, or with
 * "member_removed" the member.
 */
static struct exec_group group_after_exec(const struct attempt *a)
{
	struct perf_event_attr leading = member_attr(a), following = leading;
	struct exec_group group = { .member = -1 };
	int ends[2];
	char byte;

	make_sockets(ends);
	group.pid = start_process();
	if (group.pid == 0) {
		if (recv(ends[1], &byte, 1, 0) == 1)
			exec_self(1);
		_exit(0);
	}
	close(ends[1]);
	(setting_of(a, "member_removed") ? &following : &leading)->remove_on_exec = 1;
	group.leader = open_perf_event(&leading, group.pid, -1, -1, 0);
	if (group.leader >= 0)
		group.member = open_own(following, group.pid, -1, group.leader).fd;
	if (group.member < 0)
		return group;
	send(ends[0], "!", 1, 0);
	/* The exec closes the child's end a moment before it removes the events. */
	recv(ends[0], &byte, 1, 0);
	usleep(20000);
	await_sleep_of(group.pid);
	return group;
}

static void end_exec_group(struct exec_group *group)
{
	close_fd(&group->member);
	close_fd(&group->leader);
	kill_process(&group->pid);
}
#endif

#ifndef WITHOUT_try_join_after_exec
/*
 * A third event joins the group. Then the leader is closed and the member is used, and then the
 * member is closed and their context is used.
 */
IN_CHILD(try_join_after_exec)
{
	/* The kernel frees an event after a grace period, and KASAN sees a use only then. */
	enum { GRACE_US = 100000 };
	struct exec_group group __cleanup(end_exec_group) = group_after_exec(a);
	struct perf_event_attr member = member_attr(a);
	int late __cleanup(close_fd) = -1;
	struct ending ending;

	if (group.member < 0)
		return NOT_PREPARED;
	late = open_perf_event(&member, group.pid, -1, group.leader, 0);
	ending = call_ends(late >= 0);
	close_fd(&group.leader);
	usleep(GRACE_US);
	ioctl(group.member, PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP);
	ioctl(group.member, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP);
	close_fd(&group.member);
	usleep(GRACE_US);
	could_open(open_perf_event(&member, group.pid, -1, -1, 0));
	return ending;
}
#endif

#ifndef WITHOUT_try_count_after_exec
IN_CHILD(try_count_after_exec)
{
	struct exec_group group __cleanup(end_exec_group) = { 0, -1, -1 };
	unsigned long before;

	settle_on_a_cpu(a);
	group = group_after_exec(a);
	if (group.member < 0)
		return NOT_PREPARED;
	before = count_of(group.member).value;
	run_work(work_page_faults, (struct work){ .count = 500 });
	return has_found(count_of(group.member).value - before,
			 "what a sleeping task's event has counted of another's 500 page faults");
}
#endif

#ifndef WITHOUT_end_with_event
static int open_and_enable(const struct attempt *a)
{
	int fd = open_perf_event(&a->attr, 0, -1, -1, 0);

	return fd < 0 ? -1 : ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
}

/*
 * A task opens the copy on itself and then calls end(0), which it must survive. With "in_child" it
 * is a child that inherits the copy which does so.
 */
static struct ending end_with_event(const struct attempt *a, void (*end)(int))
{
	enum { UNPREPARED = 128 };
	int is_secure = setting_of(a, "secure") != 0, inherits = setting_of(a, "in_child") != 0;
	int status = 0;
	pid_t pid;

	if (is_secure && geteuid())
		return NOT_TRIED;
	if (inherits && open_and_enable(a))
		return NOT_PREPARED;
	pid = fork();
	if (pid < 0)
		give_up("start a process");
	if (pid == 0) {
		/* A real uid that is not the effective one leaves the new program not dumpable. */
		if ((is_secure && setresuid(NOBODY, 0, 0)) || (!inherits && open_and_enable(a)))
			_exit(UNPREPARED + errno);
		end(0);
	}
	waitpid(pid, &status, 0);
	if (WIFSIGNALED(status))
		return went_wrong("the task was killed by signal %d (%s)", WTERMSIG(status),
				  strsignal(WTERMSIG(status)));
	if (WEXITSTATUS(status) > UNPREPARED)
		return (struct ending){ WEXITSTATUS(status) - UNPREPARED, CALL_NOT_PREPARED };
	return status ? went_wrong("the task exited with status %d", WEXITSTATUS(status))
		      : ENDS_WITH(0);
}
#endif

#ifndef WITHOUT_try_exec
IN_CHILD(try_exec)
{
	return end_with_event(a, exec_self);
}
#endif

#ifndef WITHOUT_try_exit
IN_CHILD(try_exit)
{
	return end_with_event(a, _exit);
}
#endif
