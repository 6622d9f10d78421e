#ifndef PRINTED
/* Workloads that cause a known number of events. */
#include "portable/workloads/work.h"
#endif

#ifndef WITHOUT_inside_probed_function
void (*volatile inside_probed_function)(void);
#endif

#ifndef WITHOUT_fresh_pages
int map_fresh_pages(struct fresh_pages *pages)
{
	*pages = (struct fresh_pages){ .page_size = getpagesize() };
	pages->memory = mmap(NULL, FRESH_PAGES * pages->page_size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (pages->memory == MAP_FAILED)
		return -1;
	madvise(pages->memory, FRESH_PAGES * pages->page_size, MADV_NOHUGEPAGE);
	return 0;
}

char *next_fresh_page(struct fresh_pages *pages)
{
	if (pages->used == FRESH_PAGES) {
		if (madvise(pages->memory, FRESH_PAGES * pages->page_size, MADV_DONTNEED))
			err(125, "cannot give back the pages to fault on");
		pages->used = 0;
	}
	return pages->memory + pages->page_size * pages->used++;
}

void unmap_fresh_pages(struct fresh_pages *pages)
{
	munmap(pages->memory, FRESH_PAGES * pages->page_size);
}
#endif

#ifndef WITHOUT_work_page_faults
static void touch_pages(long n, void *pages)
{
	while (n--)
		*(volatile char *)next_fresh_page(pages) = 1;
}

int work_page_faults(const struct work *work, struct done *done)
{
	struct fresh_pages pages;

	if (map_fresh_pages(&pages))
		return -1;
#ifndef WITHOUT_data_end
	done->data = pages.memory;
	done->data_end = pages.memory + FRESH_PAGES * pages.page_size;
#endif
	done->caused = repeat_work(work, FRESH_PAGES, touch_pages, &pages);
	unmap_fresh_pages(&pages);
	return 0;
}
#endif

#ifndef WITHOUT_work_writes
static void write_word(long n, void *watched)
{
	while (n--)
		*(volatile long *)watched = n;
}

int work_writes(const struct work *work, struct done *done)
{
	/* It is populated, since some CPUs report a write that faults once more when it is
	 * repeated. */
	long *page = mmap((void *)WATCHED_ADDRESS, getpagesize(), PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (page != (void *)WATCHED_ADDRESS) {
		errno = page == MAP_FAILED ? errno : EEXIST;
		return -1;
	}
#ifndef WITHOUT_data_end
	done->data = (char *)&page[work->word];
	done->data_end = done->data + sizeof(long);
#endif
	done->caused = repeat_work(work, 32, write_word, &page[work->word]);
	return munmap(page, getpagesize());
}
#endif

#ifndef WITHOUT_work_syscalls
static void call_getppid(long n, void *state)
{
	while (n--)
		syscall(SYS_getppid);
}

int work_syscalls(const struct work *work, struct done *done)
{
	done->caused = repeat_work(work, 256, call_getppid, NULL);
	return 0;
}
#endif

#ifndef WITHOUT_probed_function
__attribute__((noinline)) unsigned long probed_function(void)
{
#ifndef WITHOUT_inside_probed_function
	if (inside_probed_function)
		inside_probed_function();
#endif
	/* Asking for it makes the first instruction the usual one, which sets up a frame. */
	return (unsigned long)__builtin_frame_address(0);
}
#endif

#ifndef WITHOUT_work_calls
static void call_probed(long n, void *state)
{
	/* Through a pointer, every call comes by the function's first instruction. */
	static unsigned long (*const volatile probed)(void) = probed_function;

	while (n--)
		probed();
}

int work_calls(const struct work *work, struct done *done)
{
	done->caused = repeat_work(work, 32, call_probed, NULL);
	return 0;
}
#endif

#ifndef WITHOUT_work_loop
int work_loop(const struct work *work, struct done *done)
{
	done->caused = run_loop(work->count / 2);
	return 0;
}
#endif
