#ifndef PRINTED
/* What sysfs says of the PMUs, and the CPUs that a program runs on. */
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_text_in
/* Gives a file's text in new memory, with no space around it; NULL if it cannot be read. */
char *text_in(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	long length = 0, got = fd < 0 ? -1 : 1;
	char *text = NULL;

	for (; got > 0; length += got) {
		text = realloc(text, length + 4097);
		if (!text)
			give_up("hold a file");
		got = read(fd, text + length, 4096);
	}
	if (fd >= 0)
		close(fd);
	if (got < 0) {
		free(text);
		return NULL;
	}
	/* On a hybrid CPU an event's file can go on after a NUL. */
	length = strnlen(text, length);
	while (length && strchr(" \t\r\n", text[length - 1]))
		length--;
	text[length] = 0;
	got = strspn(text, " \t\r\n");
	return memmove(text, text + got, length - got + 1);
}
#endif

#ifndef WITHOUT_names_in
/* Gives the names in a folder in order, up to a NULL. They are never freed. */
char **names_in(const char *folder)
{
	static char *none;
	char pattern[4100];
	glob_t paths;

	snprintf(pattern, sizeof(pattern), "%s/*", folder);
	if (glob(pattern, 0, NULL, &paths))
		return &none;
	for (char **each = paths.gl_pathv; *each; each++)
		*each = strrchr(*each, '/') + 1;
	return paths.gl_pathv;
}
#endif

#ifndef WITHOUT_pmu_path
const char *pmu_path(const struct attempt *a, const char *pmu, const char *file)
{
	return path_of(a, "/sys/bus/event_source/devices/%s/%s", pmu, file);
}
#endif

#ifndef WITHOUT_is_core_pmu
/* A core PMU of any name may list its "cpus", where others have a "cpumask". */
int is_core_pmu(const struct attempt *a, const char *pmu)
{
	return !access(pmu_path(a, pmu, "cpus"), R_OK) || !strcmp(pmu, "cpu") ||
	       !strcmp(pmu, "cpum_sf") || !strncmp(pmu, "cpu_", 4) || !strncmp(pmu, "armv", 4);
}
#endif

#ifndef WITHOUT_count_core_pmus
int count_core_pmus(const struct attempt *a)
{
	int count = 0;

	for (char **pmu = names_in(pmu_path(a, "", "")); *pmu; pmu++)
		count += is_core_pmu(a, *pmu);
	return count;
}
#endif

#ifndef WITHOUT_allowed_mask
/* Gives the number of CPUs that this task may run on. */
int allowed_mask(struct cpu_mask *mask)
{
	if (sched_getaffinity(0, sizeof(*mask), mask->set))
		give_up("read the CPU affinity");
	return CPU_COUNT_S(sizeof(*mask), mask->set);
}
#endif

#ifndef WITHOUT_mask_of_pmu
/* Gives the number of CPUs that a PMU lists, as in "0-2,5". */
int mask_of_pmu(const struct attempt *a, const char *pmu, struct cpu_mask *mask)
{
	FILE *list = fopen(pmu_path(a, pmu, "cpus"), "re");
	int first, last;

	*mask = (struct cpu_mask){};
	while (list && fscanf(list, "%d,", &first) == 1) {
		if (fscanf(list, "-%d,", &last) != 1)
			last = first;
		for (; first <= last; first++)
			CPU_SET_S(first, sizeof(*mask), mask->set);
	}
	if (list)
		fclose(list);
	return CPU_COUNT_S(sizeof(*mask), mask->set);
}
#endif

#ifndef WITHOUT_nth_cpu
int nth_cpu(const struct cpu_mask *mask, int n)
{
	int cpu = 0;

	n %= CPU_COUNT_S(sizeof(*mask), mask->set);
	while (!CPU_ISSET_S(cpu, sizeof(*mask), mask->set) || n--)
		cpu++;
	return cpu;
}
#endif

#ifndef WITHOUT_move_to_mask
int move_to_mask(const struct cpu_mask *mask)
{
	return sched_setaffinity(0, sizeof(*mask), mask->set);
}
#endif

#ifndef WITHOUT_move_to_cpu
int move_to_cpu(int cpu)
{
	struct cpu_mask mask = {};

	CPU_SET_S(cpu, sizeof(mask), mask.set);
	return move_to_mask(&mask);
}
#endif

#ifndef WITHOUT_settle_on_a_cpu
/* Confines this task to one CPU on which the copy can count, and gives that CPU. */
int settle_on_a_cpu(const struct attempt *a)
{
	struct cpu_mask mask;
	int cpu;

	if (a->cpu >= 0 ? move_to_cpu(a->cpu)
			: mask_of_pmu(a, a->pmu, &mask) && move_to_mask(&mask))
		give_up("move to a CPU of the event");
	cpu = sched_getcpu();
	if (move_to_cpu(cpu))
		give_up("stay on a CPU");
	return cpu;
}
#endif

#ifndef WITHOUT_place_of_self
/* Settles on a CPU, and gives what reaches this task: that CPU, if the first event is CPU-wide. */
struct own_place place_of_self(const struct attempt *a)
{
	int cpu = settle_on_a_cpu(a);

	return a->pid == -1 ? (struct own_place){ -1, cpu } : (struct own_place){ 0, -1 };
}
#endif
