#ifndef PRINTED
/* What profilers and debuggers do with an event and its signal. */
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_signal_at_overflows
static int signal_at_overflows(int fd, pid_t tid, int number)
{
	return fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){ F_OWNER_TID, tid }) ||
	       fcntl(fd, F_SETSIG, number) || fcntl(fd, F_SETFL, O_ASYNC);
}
#endif

#ifndef WITHOUT_try_signal_each_thread
static __thread volatile struct {
	int fd;
	unsigned long own, foreign;
} signals_of_thread;

static void count_signal_of_thread(int number, siginfo_t *info, void *context)
{
	if (info->si_fd == signals_of_thread.fd)
		signals_of_thread.own++;
	else
		signals_of_thread.foreign++;
}

struct profiled {
	const struct attempt *a;
	pthread_mutex_t lock; /* for the ending, and for the one buffer of next_record() */
	long thread_count;
	struct ending ending;
};

static void profile_thread(void *state)
{
	struct profiled *all = state;
	const struct attempt *a = all->a;
	unsigned long overflows = 10 * __atomic_add_fetch(&all->thread_count, 1, __ATOMIC_SEQ_CST);
	struct chosen_work chosen = choose_work(&a->attr, a->pmu, overflows);
	struct own_event event __cleanup(close_own) = open_own(a->attr, 0, -1, -1);
	unsigned long samples = 0;
	struct ending refusal;
	int is_ready;

	signals_of_thread.fd = event.fd;
	is_ready = event.fd >= 0 && !signal_at_overflows(event.fd, syscall(SYS_gettid), SIGRTMIN);
	refusal = NOT_PREPARED;
	if (is_ready) {
		enable_for(event.fd, chosen.workload, chosen.work);
		pthread_mutex_lock(&all->lock);
		samples = take_samples(&event);
		pthread_mutex_unlock(&all->lock);
	}
	/* The last signal comes through irq_work, which can wait for a tick. */
	for (int waits = 0; waits < 30 && signals_of_thread.own < samples; waits++)
		usleep(1000);
	pthread_mutex_lock(&all->lock);
	if (!all->ending.has_measured)
		; /* The first fault stands. */
	else if (!is_ready)
		all->ending = refusal;
	else if (signals_of_thread.foreign)
		all->ending = went_wrong("a thread got the signal of another thread's event");
	else if (2 * samples < overflows && !has_waited(event.fd))
		all->ending = went_wrong("a thread has %lu samples of at least %lu due", samples,
					 overflows);
	else if (difference_of(signals_of_thread.own, samples) > all->ending.measured)
		all->ending.measured = difference_of(signals_of_thread.own, samples);
	pthread_mutex_unlock(&all->lock);
}

/*
 * Each thread opens its own event and does a different amount of work, as under async-profiler and
 * Go's runtime. It must get one signal for each of its samples, and none of another's.
 */
IN_CHILD(try_signal_each_thread)
{
	struct sigaction action = { .sa_sigaction = count_signal_of_thread,
				    .sa_flags = SA_SIGINFO | SA_RESTART };
	struct profiled all = { a, PTHREAD_MUTEX_INITIALIZER };

	sigaction(SIGRTMIN, &action, NULL);
	all.ending = has_found(0, "the most by which a thread's signals and samples differ");
	start_and_join(4, profile_thread, &all);
	return all.ending;
}
#endif

#ifndef WITHOUT_try_stop_at_counts
/* Causes events without end, and counts its page faults in *progress as it goes. */
static void run_to_be_stopped(int by_faults, volatile unsigned long *progress)
{
	struct fresh_pages pages;

	if (ptrace(PTRACE_TRACEME, 0, 0L, 0L))
		_exit(0);
	alarm(10);
	if (map_fresh_pages(&pages))
		give_up("map memory to fault on");
	for (long round = 0;; round++) {
		/* The first round brings all code into memory. */
		if (round == 1)
			raise(SIGSTOP);
		if (!by_faults)
			run_loop(50000);
		for (int i = 0; by_faults && i <= FRESH_PAGES; i++) {
			*(volatile char *)next_fresh_page(&pages) = 1;
			++*progress;
		}
	}
}

/*
 * As rr does, a tracer resets the count, sets the period and lets its tracee run until the signal
 * stops it. The count then lies at the period, or as far beyond as the skid goes.
 */
IN_CHILD(try_stop_at_counts)
{
	static const int factors[] = { 3, 1, 7, 2, 5, 1 };
	int by_faults = !is_on_a_counter(&a->attr, a->pmu), status = 0;
	pid_t pid __cleanup(kill_process) = 0;
	int fd __cleanup(close_fd) = -1;
	struct perf_event_attr attr = a->attr;
	volatile unsigned long *progress;
	unsigned long furthest = 0;

	settle_on_a_cpu(a);
	progress = mmap(NULL, 8, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (progress == MAP_FAILED)
		return NOT_PREPARED;
	pid = start_process();
	if (pid == 0)
		run_to_be_stopped(by_faults, progress);
	if (waitpid(pid, &status, 0) != pid || !WIFSTOPPED(status))
		return NOT_TRIED;
	attr.sample_type = 0;
	fd = open_own(attr, pid, -1, -1).fd;
	if (fd < 0 || signal_at_overflows(fd, pid, SIGIO))
		return NOT_PREPARED;
	for (int i = 0; i < sizeof(factors) / sizeof(*factors); i++) {
		unsigned long period = factors[i] * (attr.sample_period + 1);
		unsigned long before = *progress, count, apart;

		ioctl(fd, PERF_EVENT_IOC_RESET, 0);
		ioctl(fd, PERF_EVENT_IOC_PERIOD, &period);
		enable_fd(fd);
		ptrace(PTRACE_CONT, pid, 0L, 0L);
		waitpid(pid, &status, 0);
		disable_fd(fd);
		if (has_waited(fd))
			return NOT_TRIED;
		count = count_of(fd).value;
		if (!WIFSTOPPED(status) || WSTOPSIG(status) != SIGIO || count < period)
			return went_wrong(
				"at a period of %lu, the thread %s at the count %lu", period,
				WSTOPSIG(status) == SIGIO ? "stops" : "has not been stopped",
				count);
		if (count - period > furthest)
			furthest = count - period;
		/* The thread is stopped in a fault, which it has not counted yet. */
		apart = difference_of(*progress - before, count);
		if (by_faults && apart > 1 && apart - 1 > furthest)
			furthest = apart - 1;
	}
	return has_found(furthest, "the furthest that the thread ran beyond its period");
}
#endif
