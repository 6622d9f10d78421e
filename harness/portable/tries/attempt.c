#ifndef PRINTED
/* The settings and the ending of a call, and the tasks that make it. */
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_has_setting
int has_setting(const struct attempt *a, const char *name)
{
	for (const struct setting *each = a->with; each->name; each++)
		if (!strcmp(each->name, name))
			return 1;
	return 0;
}
#endif

#ifndef WITHOUT_setting_of
unsigned long setting_of(const struct attempt *a, const char *name)
{
	for (const struct setting *each = a->with; each->name; each++)
		if (!strcmp(each->name, name))
			return each->value;
	return 0;
}
#endif

#ifndef WITHOUT_call_ends
struct ending call_ends(int succeeded)
{
	return ENDS_WITH(succeeded ? 0 : errno);
}
#endif

#ifndef WITHOUT_went_wrong
struct ending went_wrong(const char *format, ...)
{
	struct ending ending = {};
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(ending.remark, sizeof(ending.remark), format, arguments);
	va_end(arguments);
	return ending;
}
#endif

#ifndef WITHOUT_has_found
/* The caller holds the number against its bounds. The text says what it is the number of. */
struct ending has_found(unsigned long number, const char *format, ...)
{
	struct ending ending = { .has_measured = 1, .measured = number };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(ending.remark, sizeof(ending.remark), format, arguments);
	va_end(arguments);
	return ending;
}
#endif

#ifndef WITHOUT_path_of
/* The path holds until the next. */
const char *path_of(const struct attempt *a, const char *format, ...)
{
	static char path[4096];
	int used = snprintf(path, sizeof(path) / 2, "%.2000s", a->root ? a->root : "");
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path + used, sizeof(path) - used, format, arguments);
	va_end(arguments);
	return path;
}
#endif

#ifndef WITHOUT_give_up
/* Ends a child, and leaves alone the buffers and the exit handlers that it has of its parent. */
void give_up(const char *action)
{
	dprintf(STDERR_FILENO, "cannot %s: %m\n", action);
	_exit(1);
}
#endif

#ifndef WITHOUT_run_in_child
#ifndef WITHOUT_setting_as_nobody
static int become_nobody(const struct attempt *a)
{
	int perfmon = setting_of(a, "perfmon") != 0;

	if (geteuid() || prctl(PR_SET_KEEPCAPS, perfmon) || setuid(NOBODY))
		return -1;
#ifndef WITHOUT_setting_perfmon
	if (perfmon) {
		struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
		struct __user_cap_data_struct sets[2] = {};

		sets[1].effective = sets[1].permitted = CAP_TO_MASK(CAP_PERFMON);
		return syscall(SYS_capset, &header, sets);
	}
#endif
	return 0;
}
#endif

#ifndef WITHOUT_setting_pid_namespace
/* Returns in a child that is the first task of the namespace. The caller ends as that one does. */
static int enter_new_pid_namespace(void)
{
	int status;
	pid_t pid;

	if (unshare(CLONE_NEWPID))
		return -1;
	pid = fork();
	if (pid < 0)
		give_up("start a process");
	if (pid == 0)
		return prctl(PR_SET_PDEATHSIG, SIGKILL);
	_exit(waitpid(pid, &status, 0) != pid || status);
}
#endif

/* Where a child leaves its ending for its parent; NULL in that parent. */
static struct ending *shared_ending;

void end_early(struct ending ending)
{
	*shared_ending = ending;
	_exit(0);
}

struct ending run_in_child(struct ending (*program)(const struct attempt *),
			   const struct attempt *a)
{
	struct ending *shared, ending = { .result = CALL_BROKEN };
	pid_t parent = getpid(), pid;
	int status = 0;

	if (shared_ending)
		return program(a);
	shared = mmap(NULL, sizeof(ending), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	pid = shared == MAP_FAILED ? -1 : fork();
	if (pid == 0) {
		shared_ending = shared;
		if (prctl(PR_SET_PDEATHSIG, SIGKILL) || kill(parent, 0))
			_exit(1);
#ifndef WITHOUT_setting_as_nobody
		if (setting_of(a, "as_nobody") && become_nobody(a))
			end_early(NOT_TRIED);
#endif
#ifndef WITHOUT_setting_pid_namespace
		if (setting_of(a, "pid_namespace") && enter_new_pid_namespace())
			end_early(NOT_TRIED);
#endif
		end_early(program(a));
	}
	while (pid > 0 && waitpid(pid, &status, 0) < 0)
		pid = errno == EINTR ? pid : -1;
	if (pid < 0)
		ending.error = errno;
	else if (status)
		ending.measured = status;
	else
		ending = *shared;
	if (shared != MAP_FAILED)
		munmap(shared, sizeof(ending));
	return ending;
}
#endif

#ifndef WITHOUT_make_attempt
struct ending make_attempt(struct ending (*program)(const struct attempt *),
			   const struct attempt *a)
{
#ifndef WITHOUT_setting_paranoid
	long level = number_in(path_of(a, "/proc/sys/kernel/perf_event_paranoid"));

	if ((level < 0 ? 0 : level) < setting_of(a, "paranoid"))
		return NOT_TRIED;
#endif
#ifndef WITHOUT_setting_as_nobody
	if (setting_of(a, "as_nobody"))
		return run_in_child(program, a);
#endif
	return program(a);
}
#endif

#ifndef WITHOUT_start_process
/* Returns as fork(2) does. The new process dies with this one. */
pid_t start_process(void)
{
	pid_t parent = getpid(), pid = fork();

	if (pid < 0)
		give_up("start a process");
	/* This is not getppid(2), which a tracepoint may be counting. */
	if (pid == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) || kill(parent, 0)))
		_exit(1);
	return pid;
}
#endif

#ifndef WITHOUT_await_process
void await_process(pid_t *pid)
{
	int status;

	while (waitpid(*pid, &status, 0) < 0)
		if (errno != EINTR)
			give_up("wait for a process");
	*pid = 0;
	if (status) {
		dprintf(STDERR_FILENO, "a process has ended with the wait status %#x\n", status);
		_exit(1);
	}
}
#endif

#ifndef WITHOUT_kill_process
void kill_process(pid_t *pid)
{
	if (*pid > 0 && !kill(*pid, SIGKILL))
		waitpid(*pid, NULL, 0);
}
#endif

#ifndef WITHOUT_start_and_join
struct joined_thread {
	pthread_t handle;
	pid_t tid;
	void (*body)(void *), *state;
};

static void *run_joined_thread(void *own)
{
	struct joined_thread *thread = own;

	thread->body(thread->state);
	thread->tid = syscall(SYS_gettid);
	return NULL;
}

/* Runs body(state) in so many new threads at once, and returns when the kernel is rid of them. */
void start_and_join(int count, void (*body)(void *), void *state)
{
	struct joined_thread all[count];

	for (int i = 0; i < count; i++) {
		all[i] = (struct joined_thread){ .body = body, .state = state };
		errno = pthread_create(&all[i].handle, NULL, run_joined_thread, &all[i]);
		if (errno)
			give_up("start a thread");
	}
	for (int i = 0; i < count; i++) {
		pthread_join(all[i].handle, NULL);
		/* A thread can be joined before its events have exited. */
		while (!syscall(SYS_tgkill, getpid(), all[i].tid, 0))
			usleep(50);
	}
}
#endif

#ifndef WITHOUT_make_sockets
void make_sockets(int ends[2])
{
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		give_up("make a socket");
}
#endif

#ifndef WITHOUT_run_work
void run_work(int (*workload)(const struct work *, struct done *), struct work work)
{
	if (workload(&work, &(struct done){}))
		give_up("run a workload");
}
#endif

#ifndef WITHOUT_difference_of
unsigned long difference_of(unsigned long x, unsigned long y)
{
	return x > y ? x - y : y - x;
}
#endif

#ifndef WITHOUT_percent_of
unsigned long percent_of(unsigned long part, unsigned long all)
{
	double percent = all ? 100 * ((double)part / all) : 0;

	return percent < 0x1p63 ? percent : 0x1p63;
}
#endif

#ifndef WITHOUT_with_commas
/* The last two texts hold. */
const char *with_commas(unsigned long number)
{
	static char texts[2][32];
	static int turn;
	char *at = &texts[turn ^= 1][31];

	for (int digits = 0; number || !digits; digits++, number /= 10) {
		if (digits && digits % 3 == 0)
			*--at = ',';
		*--at = '0' + number % 10;
	}
	return at;
}
#endif

#ifndef WITHOUT_next_random
/* This is the Mersenne Twister MT19937-64, so that a seed gives one order with every libc. */
static __u64 twister[312];
static int twister_at;

void seed_random(__u64 seed)
{
	twister_at = 0;
	for (int i = 0; i < 312; i++) {
		twister[i] = seed;
		seed = 6364136223846793005ULL * (seed ^ seed >> 62) + i + 1;
	}
}

__u64 next_random(void)
{
	int i = twister_at;
	__u64 x;

	twister_at = (i + 1) % 312;
	x = (twister[i] & ~0x7fffffffULL) | (twister[twister_at] & 0x7fffffff);
	x = twister[i] = twister[(i + 156) % 312] ^ x >> 1 ^ (x & 1 ? 0xb5026f5aa96619e9ULL : 0);
	x ^= x >> 29 & 0x5555555555555555ULL;
	x ^= x << 17 & 0x71d67fffeda60000ULL;
	x ^= x << 37 & 0xfff7eee000000000ULL;
	return x ^ x >> 43;
}

int one_in(int count)
{
	return next_random() % count == 0;
}
#endif
