#ifndef PRINTED
/* The job that the watched task is given, and the tasks that it can hand that job to. */
#endif

#ifndef WITHOUT_job
static int child;
static struct {
	void (*who)(void);
	int (*workload)(const struct work *, struct done *);
	struct work work;
	struct done done;
	long tasks, together;
#if !defined(WITHOUT_cpu_ns) || !defined(WITHOUT_switches) || !defined(WITHOUT_faults)
	long cpu_ns, switches, faults; /* measured without perf */
#endif
#ifndef WITHOUT_signals
	long signals, may_rearm, rearmed_fd;
#endif
#ifndef WITHOUT_started
	int started, pids[8192], tids[8192];
#endif
#ifndef WITHOUT_page_view
	struct page_view {
		__u64 count, enabled, running, index, by_counter, trapped, timer_ns;
		struct perf_event_mmap_page header;
	} view;
#endif
} *job;

static void itself(void)
{
#ifndef WITHOUT_started
	int nth = __atomic_fetch_add(&job->started, 1, __ATOMIC_RELAXED) % 8192;

	job->pids[nth] = getpid();
	__atomic_store_n(&job->tids[nth], gettid(), __ATOMIC_RELEASE);
#endif
	if (job->workload && job->workload(&job->work, &job->done))
		err(125, "the workload cannot run");
}
#endif

#ifndef WITHOUT_await_blocking
/* /proc/PID/syscall waits until the task has left its CPU, or says that it is running. */
static void await_blocking(int pid)
{
	char path[32], text[8] = "running";

	sprintf(path, "/proc/%d/syscall", pid);
	for (int file; text[0] == 'r' && (file = open(path, O_RDONLY)) >= 0; close(file))
		if (read(file, text, 1) != 1)
			text[0] = 0;
		else if (text[0] == 'r')
			sched_yield();
}
#endif

#ifndef WITHOUT_in_children
static void in_children(void)
{
	for (int left = job->tasks, pids[job->together], n; left > 0; left -= job->together) {
		for (n = 0; n < left && n < job->together; n++) {
			pids[n] = fork();
			if (pids[n] == 0)
				itself(), _exit(0);
			if (pids[n] < 0)
				err(errno == EAGAIN || errno == ENOMEM ? 125 : 1, "fork");
		}
		while (n--)
			waitpid(pids[n], NULL, 0);
	}
}
#endif

#ifndef WITHOUT_in_threads
static void *thread_itself(void *unused)
{
	itself();
	return NULL;
}

static void in_threads(void)
{
	pthread_t threads[256];

	for (int left = job->tasks, n; left > 0; left -= job->together) {
		for (n = 0; n < job->together; n++)
			if (pthread_create(&threads[n], NULL, thread_itself, NULL))
				skip("cannot start a thread");
		while (n--)
			pthread_join(threads[n], NULL);
	}
	/* A thread can be joined before its events have left it. */
	usleep(2000);
}
#endif

#ifndef WITHOUT_in_resident
/* A child, or a thread if job->together is set, that lives on between its jobs. */
static int to_resident[2][2], from_resident[2];

static void *reside(void *orders)
{
	for (int tid = gettid(); read(*(int *)orders, &(char){ 0 }, 1) == 1;) {
		itself();
#ifndef WITHOUT_cpu_ns
		static long earlier;
		struct rusage usage;

		/* The faults of a thread are the process's own. */
		getrusage(RUSAGE_SELF, &usage);
		if (tid == getpid())
			job->faults += usage.ru_minflt - earlier, earlier = usage.ru_minflt;
#endif
		if (write(from_resident[1], &tid, sizeof(tid)) < 0)
			break;
	}
	return NULL;
}

static void in_resident(void)
{
	int *orders = to_resident[job->together], tid;
	pthread_t thread;

	if (!orders[0]) {
		if (pipe(orders) || (!from_resident[0] && pipe(from_resident)))
			err(125, "pipe");
		if (job->together)
			pthread_create(&thread, NULL, reside, orders);
		else if (fork() == 0)
			prctl(PR_SET_PDEATHSIG, SIGKILL), reside(orders), _exit(0);
	}
	if (write(orders[1], "", 1) < 0 || read(from_resident[0], &tid, sizeof(tid)) < 0)
		err(125, "the resident task");
	await_blocking(tid);
}
#endif

#ifndef WITHOUT_fork_sleeper
/* If job->together is set, the sleeper outlives its parent. */
static void fork_sleeper(void)
{
	int pid = fork();

	if (pid == 0) {
		prctl(PR_SET_PDEATHSIG, job->together ? 0 : SIGKILL);
		close(1), close(2), sleep(10), _exit(0);
	}
	await_blocking(pid);
}
#endif

#ifndef WITHOUT_exit_itself
static void exit_itself(void)
{
	_exit(0);
}
#endif

#ifndef WITHOUT_exec_itself
static void exec_itself(void)
{
	execl("/proc/self/exe", "workload", "workload", NULL);
	err(125, "exec");
}
#endif
