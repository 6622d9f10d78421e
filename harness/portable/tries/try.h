#ifndef PRINTED
/* The programs of the step "try". That of the call some-name is the function try_some_name. */
#pragma once

#include "portable/events/events.h"
#include "portable/workloads/work.h"
#endif

#ifndef WITHOUT_attempt
/* A call with its settings, and the copy of the first event that it is made on. */
struct attempt {
	struct perf_event_attr attr;
	int pid, cpu, first_fd;
	const char *pmu;
	const char *file, *text; /* in the PMU's folder in sysfs, and what that is to hold */
	struct setting {
		const char *name;
		__u64 value;
	} with[16]; /* those that are no fields of the attr, up to one without a name */
	long target_flags; /* PERF_FLAG_PID_CGROUP, if pid is a cgroup's descriptor */
	const char *root; /* of a tree with proc and sys in it, in place of the machine's */
};

/* A broken call has the errno for which its process did not start, or measures its wait status. */
struct ending {
	int error;
	enum { CALL_MADE, CALL_NOT_PREPARED, CALL_NOT_TRIED, CALL_BROKEN } result;
	int has_measured;
	__u64 measured;
	char remark[240]; /* what went wrong, if no errno says it; or else what was measured */
};

#define NOT_PREPARED ((struct ending){ errno, CALL_NOT_PREPARED })
#define NOT_TRIED ((struct ending){ 0, CALL_NOT_TRIED })
#define ENDS_WITH(error) ((struct ending){ error, CALL_MADE })
#endif

#ifndef WITHOUT_chosen_work
struct chosen_work {
	const char *name;
	int (*workload)(const struct work *, struct done *);
	struct work work;
};
#endif

#ifndef PRINTED
#ifdef __cplusplus
extern "C" {
#endif
/* Runs a program as its settings ask: as another user, in a namespace, or not at all. */
struct ending make_attempt(struct ending (*program)(const struct attempt *),
			   const struct attempt *attempt);
/* Gives NULL for a call that has no program here. */
struct ending (*find_try(const char *call))(const struct attempt *);

/* The programs of live/tries use these too. */
struct ending run_in_child(struct ending (*program)(const struct attempt *),
			   const struct attempt *a);
struct perf_event_attr member_attr(const struct attempt *a);
struct perf_event_attr plain_attr(const struct attempt *a, __u64 config);
int settle_on_a_cpu(const struct attempt *a);
unsigned long percent_of_loop(int fd);
struct chosen_work choose_work(const struct perf_event_attr *attr, const char *pmu, long overflows);
#ifdef __cplusplus
}
#endif
#endif
