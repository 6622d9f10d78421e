#ifndef PRINTED
/* How a program tells what it expected and what it saw. It prints TAP, as a selftest does. */
#endif

#ifndef WITHOUT_ANY
#define ANY 1e19
#endif
#ifndef WITHOUT_skip
#define skip(...) errx(125, __VA_ARGS__)
#endif

#ifndef WITHOUT_tests
static const char *step;
static int tests, failed;
#endif

#ifndef WITHOUT_expect
static void expect(const char *what, double seen, double least, double most)
{
	int ok = seen >= least && seen <= most;

	printf("%sok %d %s: %s: saw %.0f, expected %.0f", ok ? "" : "not ", ++tests, step, what,
	       seen, least > 0 ? least + 0.499 : 0);
	printf(most >= ANY ? " or more\n" : most >= least + 1 ? " to %.0f\n" : "\n", most - 0.499);
	failed |= !ok;
}
#endif

#ifndef WITHOUT_flagged
static long flagged;
#endif
#ifndef WITHOUT_flag
/* Counts a record that is wrong, and describes the first few. */
#define flag(form, ...) (++flagged > 3 ? 0 : printf("# " form "\n", ##__VA_ARGS__))
#endif

#ifndef WITHOUT_square_root
static double square_root(double number)
{
	double root = number + 1;

	for (int i = 0; i < 40; i++)
		root = (root + number / root) / 2;
	return number > 0 ? root : 0;
}
#endif

#ifndef WITHOUT_expect_quiet_log
static int kernel_log;

static void follow_kernel_log(void)
{
	kernel_log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (kernel_log < 0 || lseek(kernel_log, 0, SEEK_END) < 0)
		err(125, "/dev/kmsg");
}

static void expect_quiet_log(const char **troubles)
{
	char line[8192];
	long length, splats = 0;

	/* The kernel frees an event after a grace period. */
	usleep(200000);
	while ((length = read(kernel_log, line, sizeof(line) - 1)) > 0 || errno == EPIPE) {
		line[length > 0 ? length : 0] = errno = 0;
		for (const char **word = troubles; *word; word++)
			splats += strstr(line, *word) && printf("# %s", line) > 0;
	}
	step = "the kernel's log";
	expect("warnings (most come only once in a boot)", splats, 0, 0);
}
#endif

#ifndef WITHOUT_verdict
static int verdict(void)
{
	printf("1..%d\n", tests);
	if (!tests)
		skip("nothing could be judged on this machine");
	return failed;
}
#endif
