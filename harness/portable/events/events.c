#ifndef PRINTED
#include "portable/events/events.h"
#endif

#ifndef WITHOUT_number_in
/* Gives -1 if the file cannot be read. */
long number_in(const char *path)
{
	FILE *file = fopen(path, "re");
	char text[32] = "-1";

	if (file && !fgets(text, sizeof(text), file))
		strcpy(text, "-1");
	if (file)
		fclose(file);
	return strtol(text, NULL, 0);
}
#endif

#ifndef WITHOUT_open_perf_event
int open_perf_event(const struct perf_event_attr *attr, int pid, int cpu, int group, long flags)
{
	struct perf_event_attr sized = *attr;

	sized.size = sizeof(sized);
	return syscall(SYS_perf_event_open, &sized, pid, cpu, group, flags | PERF_FLAG_FD_CLOEXEC);
}
#endif

#ifndef WITHOUT_map_ring
/* Gives NULL if the kernel refuses. */
struct perf_event_mmap_page *map_ring(int fd, long bytes)
{
	void *ring = mmap(NULL, getpagesize() + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return ring == MAP_FAILED ? NULL : ring;
}
#endif

#ifndef WITHOUT_next_record
/* Takes a record out of the ring; NULL if it has none. A malformed one is given the type 0. */
const struct perf_event_header *next_record(struct perf_event_mmap_page *ring)
{
	static __u64 copy[8192];
	struct perf_event_header *record = (void *)copy;
	const char *data = (char *)ring + ring->data_offset;
	__u64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE), tail = ring->data_tail;

	if (tail == head)
		return NULL;
	memcpy(record, data + tail % ring->data_size, sizeof(*record));
	if (record->size < 8 || record->size % 8 || record->size > head - tail) {
		*record = (struct perf_event_header){ .size = 8 };
		tail = head - 8;
	}
	for (int i = 1; i < record->size / 8; i++)
		memcpy(&copy[i], data + (tail + 8L * i) % ring->data_size, 8);
	__atomic_store_n(&ring->data_tail, tail + record->size, __ATOMIC_RELEASE);
	return record;
}
#endif

#ifndef WITHOUT_parse_sample
/* Gives -1 if the record does not fit the attr. */
int parse_sample(const struct perf_event_attr *attr, const struct perf_event_header *record,
		 struct sample *s)
{
	const __u64 *at = (const __u64 *)(record + 1), *end = at + record->size / 8 - 1;
	__u64 has = attr->sample_type;
	__u32 task[2];

#define TAKE(field) (has & (field) && at++ < end ? at[-1] : 0)
	*s = (struct sample){ .misc = record->misc, .record = record };
	s->id = TAKE(PERF_SAMPLE_IDENTIFIER);
	s->ip = TAKE(PERF_SAMPLE_IP);
	memcpy(task, &(__u64){ TAKE(PERF_SAMPLE_TID) }, 8);
	s->pid = task[0], s->tid = task[1];
	s->time = TAKE(PERF_SAMPLE_TIME);
#ifndef WITHOUT_PERF_SAMPLE_ADDR
	s->addr = TAKE(PERF_SAMPLE_ADDR);
#endif
#ifndef WITHOUT_PERF_SAMPLE_ID
	if (has & PERF_SAMPLE_ID)
		s->id = TAKE(PERF_SAMPLE_ID);
#endif
#ifndef WITHOUT_PERF_SAMPLE_STREAM_ID
	s->stream_id = TAKE(PERF_SAMPLE_STREAM_ID);
#endif
	memcpy(&s->cpu, &(__u64){ TAKE(PERF_SAMPLE_CPU) }, 4);
#ifndef WITHOUT_PERF_SAMPLE_PERIOD
	s->period = TAKE(PERF_SAMPLE_PERIOD);
#endif
#ifndef WITHOUT_PERF_SAMPLE_READ
	if (has & PERF_SAMPLE_READ && at < end) {
		__u64 format = attr->read_format, members = 1;

		s->read = at;
		if (format & PERF_FORMAT_GROUP)
			members = (__u16)*at++;
		/* The two times come once, and the id and the lost count with each value. */
		at += __builtin_popcountl(format & 3) +
		      members * (1 + __builtin_popcountl(format & 20));
	}
#endif
#ifndef WITHOUT_PERF_SAMPLE_CALLCHAIN
	s->frames = (__u16)TAKE(PERF_SAMPLE_CALLCHAIN);
	s->chain = at;
	at += s->frames;
#endif
#ifndef WITHOUT_PERF_SAMPLE_RAW
	if (has & PERF_SAMPLE_RAW && at < end) {
		memcpy(&s->raw_bytes, at, 4);
		s->raw = (const char *)at + 4;
		at += ((__u16)s->raw_bytes + 4 + 7) / 8;
	}
#endif
#ifndef WITHOUT_PERF_SAMPLE_BRANCH_STACK
	s->branches = (__u16)TAKE(PERF_SAMPLE_BRANCH_STACK);
	/* The kernel writes no index for a sample that has no stack at all. */
	if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX && (s->branches || at < end))
		s->hw_idx = TAKE(PERF_SAMPLE_BRANCH_STACK);
	s->branch = (const void *)at;
	/* Bit 19 is PERF_SAMPLE_BRANCH_COUNTERS. */
	at += s->branches * (attr->branch_sample_type >> 19 & 1 ? 4 : 3);
#endif
#ifndef WITHOUT_PERF_SAMPLE_REGS_USER
	if (TAKE(PERF_SAMPLE_REGS_USER)) {
		s->regs_user = at;
		at += __builtin_popcountl(attr->sample_regs_user);
	}
#endif
#ifndef WITHOUT_PERF_SAMPLE_STACK_USER
	s->stack_bytes = (__u16)TAKE(PERF_SAMPLE_STACK_USER);
	s->stack = at;
	at += s->stack_bytes / 8;
	if (s->stack_bytes)
		s->stack_filled = TAKE(PERF_SAMPLE_STACK_USER);
#endif
#ifndef WITHOUT_PERF_SAMPLE_WEIGHT
	s->weight = TAKE(PERF_SAMPLE_WEIGHT);
#endif
#ifndef WITHOUT_PERF_SAMPLE_WEIGHT_STRUCT
	s->weight_struct = TAKE(PERF_SAMPLE_WEIGHT_STRUCT);
	s->weight |= (__u32)s->weight_struct;
#endif
#ifndef WITHOUT_PERF_SAMPLE_DATA_SRC
	s->data_src = TAKE(PERF_SAMPLE_DATA_SRC);
#endif
#ifndef WITHOUT_PERF_SAMPLE_TRANSACTION
	s->transaction = TAKE(PERF_SAMPLE_TRANSACTION);
#endif
#ifndef WITHOUT_PERF_SAMPLE_REGS_INTR
	if (TAKE(PERF_SAMPLE_REGS_INTR)) {
		s->regs_intr = at;
		at += __builtin_popcountl(attr->sample_regs_intr);
	}
#endif
#ifndef WITHOUT_PERF_SAMPLE_PHYS_ADDR
	s->phys_addr = TAKE(PERF_SAMPLE_PHYS_ADDR);
#endif
#ifndef WITHOUT_PERF_SAMPLE_CGROUP
	s->cgroup = TAKE(PERF_SAMPLE_CGROUP);
#endif
#ifndef WITHOUT_PERF_SAMPLE_DATA_PAGE_SIZE
	s->data_page_size = TAKE(PERF_SAMPLE_DATA_PAGE_SIZE);
#endif
#ifndef WITHOUT_PERF_SAMPLE_CODE_PAGE_SIZE
	s->code_page_size = TAKE(PERF_SAMPLE_CODE_PAGE_SIZE);
#endif
#ifndef WITHOUT_PERF_SAMPLE_AUX
	if (has & PERF_SAMPLE_AUX && at < end)
		at += 1 + (__u16)*at / 8;
#endif
	return at == end ? 0 : -1;
}
#endif
