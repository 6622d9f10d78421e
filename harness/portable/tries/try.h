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
};

struct ending {
	int error;
	enum { CALL_MADE, CALL_NOT_PREPARED, CALL_NOT_TRIED } result;
	int has_measured;
	__u64 measured;
	char remark[240]; /* what went wrong, if no errno says it; or else what was measured */
};
#endif

#ifndef PRINTED
#ifdef __cplusplus
extern "C" {
#endif
/* Runs a program as its settings ask: as another user, in a namespace, or not at all. */
struct ending make_attempt(struct ending (*program)(const struct attempt *),
			   const struct attempt *attempt);
#ifdef __cplusplus
}
#endif
#endif
