#ifndef PRINTED
/* Opening an event, and reading its ring and its page. */
#pragma once

#include "portable/system.h"
#endif

#ifndef WITHOUT_sample
/* A field that the event does not ask for is 0. The pointers lead into the record. */
struct sample {
	__u64 id, ip, time, addr, stream_id, period, frames, branches, hw_idx;
	__u64 stack_bytes, stack_filled, weight, weight_struct, data_src, transaction;
	__u64 phys_addr, cgroup, data_page_size, code_page_size;
	__u32 pid, tid, cpu, misc, raw_bytes;
	const __u64 *read, *chain, *regs_user, *stack, *regs_intr;
	const char *raw;
	const struct perf_branch_entry *branch;
	const struct perf_event_header *record;
};
#endif

#ifndef PRINTED
#ifdef __cplusplus
extern "C" {
#endif
int open_perf_event(const struct perf_event_attr *attr, int pid, int cpu, int group, long flags);
struct perf_event_mmap_page *map_ring(int fd, long bytes);
const struct perf_event_header *next_record(struct perf_event_mmap_page *ring);
int parse_sample(const struct perf_event_attr *attr, const struct perf_event_header *record,
		 struct sample *sample);
long number_in(const char *path);
int read_counter(unsigned int counter, __u64 *value);
#ifdef __cplusplus
}
#endif
#endif
