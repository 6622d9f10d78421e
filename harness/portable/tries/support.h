#ifndef PRINTED
/* What the programs of the step "try" share. */
#pragma once

#include "portable/tries/try.h"
#endif

#ifndef WITHOUT___cleanup
#define __cleanup(function) __attribute__((cleanup(function)))
#endif

#ifndef WITHOUT_IN_CHILD
/* Defines a program that runs in a process of its own, which takes with it all that it changes. */
#define IN_CHILD(name)                                                                             \
	static struct ending name##_here(const struct attempt *a);                                 \
	struct ending name(const struct attempt *a)                                                \
	{                                                                                          \
		return run_in_child(name##_here, a);                                               \
	}                                                                                          \
	static struct ending name##_here(const struct attempt *a)
#endif

#ifndef WITHOUT_NOBODY
#define NOBODY 65534
#endif

#ifndef WITHOUT_cpu_mask
struct cpu_mask {
	cpu_set_t set[16];
};
#endif

#ifndef WITHOUT_own_event
/* An event that a program opens, reads and drains itself. Its fd is -1 if the kernel refuses. */
struct own_event {
	int fd;
	struct perf_event_mmap_page *ring;
	struct perf_event_attr attr;
};
#endif

#ifndef WITHOUT_own_events
enum { MOST_COUNTERS = 64 };
struct own_events {
	int count;
	struct own_event each[MOST_COUNTERS];
};
#endif

#ifndef WITHOUT_own_count
struct own_count {
	unsigned long value, enabled, running;
};
#endif

#ifndef WITHOUT_record_counts
struct record_counts {
	unsigned long of[32]; /* by PERF_RECORD_* */
};
#endif

#ifndef WITHOUT_own_place
struct own_place {
	int pid, cpu;
};
#endif

#ifndef PRINTED
/* attempt.c */
int has_setting(const struct attempt *a, const char *name);
unsigned long setting_of(const struct attempt *a, const char *name);
struct ending call_ends(int succeeded);
__attribute__((format(printf, 1, 2))) struct ending went_wrong(const char *format, ...);
__attribute__((format(printf, 2, 3))) struct ending has_found(unsigned long number,
							      const char *format, ...);
__attribute__((format(printf, 2, 3))) const char *path_of(const struct attempt *a,
							  const char *format, ...);
__attribute__((noreturn)) void give_up(const char *action);
__attribute__((noreturn)) void end_early(struct ending ending);
pid_t start_process(void);
void await_process(pid_t *pid);
void kill_process(pid_t *pid);
void start_and_join(int count, void (*body)(void *), void *state);
void make_sockets(int ends[2]);
void run_work(int (*workload)(const struct work *, struct done *), struct work work);
unsigned long difference_of(unsigned long x, unsigned long y);
unsigned long percent_of(unsigned long part, unsigned long all);
const char *with_commas(unsigned long number);
void seed_random(__u64 seed);
__u64 next_random(void);
int one_in(int count);

/* machine.c */
char *text_in(const char *path);
char **names_in(const char *folder);
const char *pmu_path(const struct attempt *a, const char *pmu, const char *file);
int is_core_pmu(const struct attempt *a, const char *pmu);
int count_core_pmus(const struct attempt *a);
int allowed_mask(struct cpu_mask *mask);
int mask_of_pmu(const struct attempt *a, const char *pmu, struct cpu_mask *mask);
int nth_cpu(const struct cpu_mask *mask, int n);
int move_to_mask(const struct cpu_mask *mask);
int move_to_cpu(int cpu);
struct own_place place_of_self(const struct attempt *a);

/* own_event.c */
int open_at_target(const struct attempt *a, const struct perf_event_attr *attr, int leader);
int open_copy(const struct attempt *a);
int could_open(int fd);
void close_fd(int *fd);
void *map_pages(int fd, long pages);
struct perf_event_attr dummy_beside(const struct perf_event_attr *member);
int is_on_a_counter(const struct perf_event_attr *attr, const char *pmu);
struct own_event open_own(struct perf_event_attr attr, int pid, int cpu, int leader);
struct own_event open_on_self(const struct attempt *a, struct perf_event_attr attr);
void close_own(struct own_event *event);
struct own_event *add_own(struct own_events *all, struct own_event event);
void close_each(struct own_events *all);
void enable_fd(int fd);
void disable_fd(int fd);
struct own_count count_of(int fd);
int has_waited(int fd);
const struct perf_event_header *take_record(struct own_event *event, struct sample *sample);
int take_sample(struct own_event *event, struct sample *sample);
struct record_counts take_records(struct own_event *event);
unsigned long take_samples(struct own_event *event);
void enable_for(int fd, int (*workload)(const struct work *, struct done *), struct work work);
int pmu_is_free(const struct attempt *a, int cpu);
int compare_numbers(const void *x, const void *y);
int is_of_wrong_path(const struct perf_branch_entry *branch);
#endif
