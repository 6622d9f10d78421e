#ifndef PRINTED
/* The step "read-page": what a task reads of its own event without a system call. */
#endif

#ifndef WITHOUT_view_page
/* The job has the size of the ring and the descriptor. */
static void view_page(void)
{
	static volatile struct perf_event_mmap_page *page;
	struct page_view *view = &job->view;
	__u32 lock;

	page = page ?: map_ring(job->together, job->tasks);
	if (!page)
		err(1, "the task cannot map its event");
	do {
		__u64 counter = 0;

		lock = page->lock;
		asm volatile("" ::: "memory");
		*view = (struct page_view){ page->offset, page->time_enabled, page->time_running,
					    page->index,
					    .header = *(struct perf_event_mmap_page *)page };
#if defined(__x86_64__) || defined(__aarch64__)
		if (page->cap_user_time) {
			__u64 timer, rest;

#if defined(__x86_64__)
			timer = __builtin_ia32_rdtsc();
#else
			asm volatile("isb; mrs %0, cntvct_el0" : "=r"(timer));
#endif
			if (page->cap_user_time_short)
				timer = page->time_cycles +
					((timer - page->time_cycles) & page->time_mask);
			rest = timer & ((1UL << page->time_shift) - 1);
			view->timer_ns = (timer >> page->time_shift) * page->time_mult +
					 (rest * page->time_mult >> page->time_shift);
		}
#endif
		if (page->cap_user_rdpmc && view->index) {
			int unused = (64 - page->pmc_width) % 64;

			view->trapped = read_counter(view->index - 1, &counter) < 0;
			view->by_counter = !view->trapped;
			view->count += (__s64)(counter << unused) >> unused;
		}
		asm volatile("" ::: "memory");
	} while (page->lock != lock);
}
#endif

#ifndef WITHOUT_expect_page
/* What the page says lies between the read(2) before and the one after. */
static void expect_page(int is_enabled, int needs_index, int has_time_zero)
{
	struct page_view *view = &job->view;
	int waits = after[0].enabled && !after[0].running, is_own = child == getpid();

	expect("compat_version", view->header.compat_version, 0, 0);
	expect("cap_bit0_is_deprecated less cap_bit0",
	       view->header.cap_bit0_is_deprecated - view->header.cap_bit0, 1, 1);
	expect("data_offset", view->header.data_offset, getpagesize(), getpagesize());
	/* A driver need keep the page fresh only for a task that can read its counter. */
	if (!IS_HARDWARE || view->by_counter || waits || !is_enabled) {
		expect("the page's count", (long)view->count, before[0].value, after[0].value);
		if (is_enabled && !is_own) {
			expect("its time_enabled", view->enabled, before[0].enabled,
			       after[0].enabled);
			expect("its time_running", view->running, before[0].running,
			       after[0].running);
		}
	}
	if (is_enabled && is_own && !waits && view->header.cap_user_time)
		expect("time_enabled, by time_offset",
		       (long)(view->enabled + view->header.time_offset + view->timer_ns),
		       before[0].enabled - LIMIT_timer_slack, after[0].enabled + LIMIT_timer_slack);
	if (is_enabled && is_own && !waits && view->header.cap_user_time_zero && has_time_zero)
		expect("the records' clock, by time_zero",
		       (long)(view->header.time_zero + view->timer_ns),
		       step_began - LIMIT_timer_slack, now_ns(CLOCK_MONOTONIC) + LIMIT_timer_slack);
#ifndef WITHOUT_rings
	/* perf_event_index() gives 0 for an event that a throttle has stopped. */
	needs_index &= !tally.throttles;
#endif
	needs_index &=
		is_enabled && view->header.cap_user_rdpmc && after[0].running == after[0].enabled;
	expect("the page's index", view->index, needs_index, is_enabled && IS_HARDWARE ? ANY : 0);
	expect("traps in reading that counter", view->trapped, 0, 0);
}
#endif
