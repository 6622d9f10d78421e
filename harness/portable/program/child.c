#ifndef PRINTED
/* The task that a program's events watch, and how the program takes it through the steps. */
#endif

#ifndef WITHOUT_signals
static void on_overflow(int number, siginfo_t *info, void *context)
{
	/* The kernel's signals have a positive code, unlike that of raise(). */
	__atomic_add_fetch(&job->signals, info->si_code > 0, __ATOMIC_RELAXED);
#ifndef WITHOUT_rearms
	ioctl(info->si_code > 0 && job->may_rearm ? job->rearmed_fd : -1, PERF_EVENT_IOC_REFRESH,
	      1);
#endif
}

static void catch_overflows(int number)
{
	struct sigaction action = { .sa_sigaction = on_overflow };

	action.sa_flags = SA_SIGINFO | SA_RESTART | (number == SIGTRAP ? SA_NODEFER : 0);
	sigaction(number, &action, NULL);
}
#endif

#ifndef WITHOUT_route_overflows
static void route_overflows(void)
{
	for_each_target (t) {
		fcntl(fds[0][t], F_SETOWN_EX, &(struct f_owner_ex){ F_OWNER_TID, child });
		fcntl(fds[0][t], F_SETSIG, SIGRTMIN);
		fcntl(fds[0][t], F_SETFL, O_ASYNC);
	}
	job->rearmed_fd = fds[0][0];
}
#endif

#ifndef WITHOUT_run_job
static void do_job(void)
{
#ifndef WITHOUT_cpu_ns
	struct rusage self[2], children[2];

	getrusage(RUSAGE_SELF, &self[0]), getrusage(RUSAGE_CHILDREN, &children[0]);
	job->cpu_ns -= now_ns(CLOCK_THREAD_CPUTIME_ID);
#endif
	job->who();
#ifndef WITHOUT_cpu_ns
	job->cpu_ns += now_ns(CLOCK_THREAD_CPUTIME_ID);
	getrusage(RUSAGE_SELF, &self[1]), getrusage(RUSAGE_CHILDREN, &children[1]);
#define USED(who, field) (who[1].field - who[0].field)
	job->switches += USED(self, ru_nvcsw) + USED(self, ru_nivcsw);
	job->faults += USED(self, ru_minflt) + USED(self, ru_majflt) + USED(children, ru_minflt) +
		       USED(children, ru_majflt);
#endif
}

#ifndef WITHOUT_start_child
static int orders[2], answers[2], child_status = -1;

static int serve(void *unused)
{
#ifndef WITHOUT_signals
	sigset_t overflows;

	/* Between two jobs they are held back, since a context switch can be what raises them. */
	sigemptyset(&overflows), sigaddset(&overflows, SIGRTMIN);
#endif
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* A page fault in the vDSO is never served if it raises a signal. */
	now_ns(CLOCK_MONOTONIC);
	while (read(orders[0], &(char){ 0 }, 1) == 1) {
#ifndef WITHOUT_signals
		sigprocmask(SIG_UNBLOCK, &overflows, NULL);
#endif
		do_job();
#ifndef WITHOUT_signals
		sigprocmask(SIG_BLOCK, &overflows, NULL);
#endif
		if (write(answers[1], "", 1) < 0)
			break;
	}
	return 125;
}

static void await_job(void)
{
	struct pollfd watched[5] = { { answers[0], POLLIN } };
	int n = 1;

#ifndef WITHOUT_drained_meanwhile
	for (; rings[0] && n <= targets; n++)
		watched[n] = (struct pollfd){ fds[0][n - 1], POLLIN };
#endif
	while (poll(watched, n, 50) <= 0 || !watched[0].revents) {
		if (waitpid(child, &child_status, WNOHANG) == child) {
			if (WIFEXITED(child_status) && child_status)
				exit(WEXITSTATUS(child_status));
			return;
		}
#ifndef WITHOUT_drained_meanwhile
		if (rings[0])
			tally_rings();
#endif
	}
	if (read(answers[0], &(char){ 0 }, 1) == 1)
		await_blocking(child);
}
#endif

/* `who` hands the workload to so many tasks, of which so many run together. */
static void run_job(void (*who)(void), long tasks, long together,
		    int (*workload)(const struct work *, struct done *), struct work work)
{
	job->who = who, job->tasks = tasks, job->together = together;
	job->workload = workload, job->work = work;
#ifndef WITHOUT_rearms
	job->may_rearm = workload != NULL;
#endif
#ifndef WITHOUT_start_child
	if (child_status == -1 && write(orders[1], "", 1) == 1)
		await_job();
#else
	do_job();
#endif
}

static void share_job(void)
{
	job = mmap(NULL, sizeof(*job), PROT_READ | PROT_WRITE,
		   MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (job == MAP_FAILED)
		err(125, "mmap");
	setvbuf(stdout, NULL, _IOLBF, 0);
}
#endif

#ifndef WITHOUT_start_child
static void start_child(void)
{
	share_job();
	if (pipe(orders) || pipe(answers))
		err(125, "pipe");
#ifndef WITHOUT_shares_descriptors
	static char stack[1 << 20];

	child = clone(serve, stack + sizeof(stack), CLONE_FILES | SIGCHLD, NULL);
#else
	child = fork();
	if (child == 0)
		_exit(serve(NULL));
#endif
	if (child < 0)
		err(125, "cannot start the child");
	target_pid = child;
#ifndef WITHOUT_cpus
	sched_setaffinity(child, sizeof(chosen_cpus), &chosen_cpus);
#endif
	/* An empty job brings the code around a workload into memory. */
	run_job(itself, 1, 1, NULL, (struct work){ 0 });
}
#endif

#ifndef WITHOUT_read_events
#ifndef WITHOUT_each_read
static void (*each_read)(void);
#endif

static void read_events(void)
{
	for (int e = 0; e < OPENED; e++)
		if (fds[e][0] > 0)
			read_counts(e);
#ifndef WITHOUT_rings
	tally_rings();
#endif
#ifndef WITHOUT_each_read
	each_read();
#endif
}
#endif

#ifndef WITHOUT_begin_step
#ifndef WITHOUT_step_began
static long step_began;
#endif

static void begin_step(const char *name)
{
	step = name;
	memcpy(before, after, sizeof(before));
	memset(&job->done, 0, sizeof(job->done));
#ifndef WITHOUT_attach_bpf
	bpf_before = bpf_after;
#endif
#ifndef WITHOUT_rings
	memset(&tally, 0, sizeof(tally));
#endif
#ifndef WITHOUT_throttles
	/* A throttle can last into this step. */
	tally.throttles = throttled_since > 0;
#endif
#ifndef WITHOUT_cpu_ns
	job->cpu_ns = job->switches = job->faults = 0;
#endif
#ifndef WITHOUT_step_began
	step_began = now_ns(CLOCK_MONOTONIC);
#endif
}
#endif
