#ifndef PRINTED
/* What a program asks of its machine. */
#endif

#ifndef WITHOUT_needed_number
static long needed_number(const char *path)
{
	long number = number_in(path);

	if (number < 0)
		skip("cannot read %s", path);
	return number;
}
#endif

#ifndef WITHOUT_write_file
static void write_file(const char *path, long number)
{
	int file = open(path, O_WRONLY | O_CLOEXEC);

	if (file < 0 || dprintf(file, "%ld", number) < 0)
		err(125, "%s", path);
	close(file);
}
#endif

#ifndef WITHOUT___executable_start
extern char __executable_start[];
#endif

#ifndef WITHOUT_flip_attr_bit
/* For a bit of the attr that older headers have no name for. */
static void flip_attr_bit(struct perf_event_attr *attr, int bit)
{
	((char *)(&attr->read_format + 1))[bit / 8] ^=
		__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 1 << bit % 8 : 0x80 >> bit % 8;
}
#endif

#ifndef WITHOUT_keep_to_cpus_in
/* On a hybrid CPU, an event counts only on the cores of its PMU. */
static void keep_to_cpus_in(const char *path)
{
	FILE *list = fopen(path, "re");
	cpu_set_t set = { 0 };

	for (int first, last; list && fscanf(list, "%d", &first) == 1; fgetc(list))
		for (last = fscanf(list, "-%d", &last) == 1 ? last : first; first <= last; first++)
			CPU_SET(first, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		skip("cannot run on the CPUs of %s", path);
}
#endif

#ifndef WITHOUT_cpus
static int cpus, cpu_number[CPU_SETSIZE];
static cpu_set_t chosen_cpus;

static void choose_cpus(int least, int most)
{
	sched_getaffinity(0, sizeof(chosen_cpus), &chosen_cpus);
	for (int i = 0; i < CPU_SETSIZE; i++)
		if (cpus == most)
			CPU_CLR(i, &chosen_cpus);
		else if (CPU_ISSET(i, &chosen_cpus))
			cpu_number[cpus++] = i;
	if (cpus < least)
		skip("this needs %d CPUs", least);
}
#endif

#ifndef WITHOUT_in_kernel_half
static int in_kernel_half(__u64 address)
{
	return address >> 63;
}
#endif

#ifndef WITHOUT_in_code
/* The child is a fork, so it has this task's mappings. */
static int in_code(__u64 address)
{
	static unsigned long from[64], to[64], known;
	FILE *maps = known ? NULL : fopen("/proc/self/maps", "re");
	char access[5];

	while (maps && known < 64 &&
	       fscanf(maps, "%lx-%lx %4s%*[^\n]", &from[known], &to[known], access) == 3)
		known += access[2] == 'x';
	if (!known)
		skip("cannot read /proc/self/maps");
	for (int i = 0; i < known; i++)
		if (address >= from[i] && address < to[i])
			return 1;
	return 0;
}
#endif
