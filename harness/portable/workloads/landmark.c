#ifndef PRINTED
/* Events in a known state, so that every field of their samples has one right value. */
#include "portable/events/events.h"
#include "portable/workloads/cpu.h"
#include "portable/workloads/work.h"
#endif

#ifndef WITHOUT_work_landmark
static unsigned long (*volatile landmark_callees[2])(void);
static struct landmark *next_landmark;
static int has_odd_entry;

/* A uretprobe replaces the return address, so another function learns it from the same call. */
static __attribute__((noinline)) unsigned long unprobed_function(void)
{
	return (unsigned long)__builtin_return_address(0);
}

/*
 * On x86 the kernel knows a function's entry by "push %rbp", and by ENDBR only if it has IBT. The
 * opcode is read before main(), since a uprobe replaces it with a breakpoint.
 */
static __attribute__((constructor)) void note_opcode(void)
{
	landmark_callees[0] = probed_function, landmark_callees[1] = unprobed_function;
	has_odd_entry = *(const volatile unsigned char *)probed_function != 0x55;
}

static __attribute__((noinline)) void level_0(struct landmark *mark, char *byte)
{
	volatile unsigned long pattern[8];

	mark->callers[0] = (unsigned long)__builtin_return_address(0);
	for (int i = 0; i < 8; i++)
		pattern[i] = mark->pattern[i] = 0x706d75636865636bUL * (i + 2);
#if defined(NOTE_AND_STORE)
	unsigned long scratch;

	asm volatile(NOTE_AND_STORE
		     : "=&" BASE_REGISTER(scratch)
		     : BASE_REGISTER(mark->registers), BASE_REGISTER(byte)
#if defined(__powerpc64__)
		     : "lr", "xer", "memory");
#else
		     : "memory");
#endif
#else
	*byte = 1;
#endif
	mark->register_mask = NOTED_REGISTERS;
	mark->pattern_offset = (unsigned long)pattern - mark->registers[SP_REGISTER];
	syscall(SYS_getppid);
	for (volatile int i = 0; i < 2; i++)
		mark->called_from = landmark_callees[i]();
}

#define LEVEL(n, inner, frame_bytes)                                                               \
	static __attribute__((noinline)) void level_##n(struct landmark *mark, char *byte)         \
	{                                                                                          \
		volatile char frame[frame_bytes];                                                  \
                                                                                                   \
		frame[0] = 0;                                                                      \
		mark->callers[n] = (unsigned long)__builtin_return_address(0);                     \
		level_##inner(mark, byte);                                                         \
		(void)frame[0];                                                                    \
	}
LEVEL(1, 0, 1)
LEVEL(2, 1, 1)
LEVEL(3, 2, 1)
LEVEL(4, 3, 1)
LEVEL(5, 4, 1)
LEVEL(6, 5, 1)
LEVEL(7, 6, 1)
/* One frame is larger than a kernel stack, which an unwinder must not take for a limit. */
LEVEL(8, 7, 20000)
LEVEL(9, 8, 1)

static void descend(void)
{
	inside_probed_function = NULL;
	level_9(next_landmark, next_landmark->byte);
}

/* Gives 0 if the kernel does not tell this user. */
static unsigned long physical_address(const char *byte)
{
	unsigned long page = getpagesize(), entry = 0, frame;
	int map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);

	if (map >= 0 && pread(map, &entry, 8, (unsigned long)byte / page * 8) != 8)
		entry = 0;
	if (map >= 0)
		close(map);
	frame = entry >> 63 ? entry & ((1UL << 55) - 1) : 0;
	return frame ? frame * page + (unsigned long)byte % page : 0;
}

/* Up to the next hole in the address space; all ones if that is not known. */
static unsigned long mapped_bytes_from(unsigned long address)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	unsigned long reached = address, from, to;

	while (maps && fscanf(maps, "%lx-%lx%*[^\n]", &from, &to) == 2)
		reached = from <= reached && reached < to ? to : reached;
	if (maps)
		fclose(maps);
	return reached == address ? ~0UL : reached - address;
}

static int is_all_resident(char *start, long bytes)
{
	unsigned char state = 1;

	for (long at = 0; at < bytes && state & 1; at += getpagesize())
		if (mincore(start + at, 1, &state))
			return 0;
	return state & 1;
}

/* One page fault, one getppid(2) and one probed call, with known callers, registers and stack. */
int work_landmark(const struct work *work, struct done *done)
{
	struct landmark *mark = next_landmark = &done->landmark;
	long size = 0;
	char *memory, *page;

	if (work->huge_page)
		size = number_in("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size");
	size = size > 0 ? size : getpagesize();
	memory = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return -1;
	madvise(memory, 2 * size, work->huge_page ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
	page = memory + -(unsigned long)memory % size;
	mark->byte = page + 0x128;
	if (work->inside_probe)
		inside_probed_function = descend, landmark_callees[0]();
	else
		descend();
	mark->physical = physical_address(mark->byte);
	if (!work->huge_page || (size > getpagesize() && is_all_resident(page, size)))
		mark->data_page_size = size;
	mark->has_odd_entry = has_odd_entry;
	mark->stack_room = mapped_bytes_from(mark->registers[SP_REGISTER]);
	return munmap(memory, 2 * size);
}
#endif
