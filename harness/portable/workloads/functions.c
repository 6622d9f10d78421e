#ifndef PRINTED
/* Workloads that run in functions with known bounds and callers. */
#include "portable/workloads/work.h"
#endif

#ifndef WITHOUT_work_brstack
static volatile long brstack_result;

FUNCTION(brstack_inner, long turn)
{
	for (long i = 0; i < 2 + (turn & 3); i++)
		brstack_result = i;
}

FUNCTION(brstack_outer, long turn)
{
	brstack_inner(turn);
	brstack_result = turn;
}

FUNCTION(brstack_pointed_to, long turn)
{
	/* This is an indirect jump, which a switch would be only at the compiler's pleasure. */
	static const void *const volatile labels[] = { &&even, &&odd };

	goto *labels[turn & 1];
even:
	brstack_result = 0;
	return;
odd:
	brstack_result = 1;
}

FUNCTION(brstack_loop, long turns, void *state)
{
	static void (*const volatile pointer)(long) = brstack_pointed_to;

	for (long turn = 0; turn < turns; turn++) {
		brstack_outer(turn);
		if (turn & 7)
			pointer(turn);
	}
}

/* A loop of calls, returns, and conditional, direct and indirect branches. */
int work_brstack(const struct work *work, struct done *done)
{
	repeat_work(work, 50000, brstack_loop, NULL);
	return 0;
}
#endif

#ifndef WITHOUT_work_stacks
static volatile unsigned long stacks_result;

FUNCTION(stacks_leaf, volatile char *byte)
{
	*byte = 1;
	/* Asking for it makes a function that calls none set up a frame, and keep it until here. */
	stacks_result = (unsigned long)__builtin_frame_address(0);
}

FUNCTION(stacks_twig, volatile char *byte)
{
	*byte = 2;
	stacks_result = (unsigned long)__builtin_frame_address(0);
}

FUNCTION(stacks_bough, volatile char *byte, long depth, int faults_itself)
{
	if (depth > 0)
		stacks_bough(byte, depth - 1, faults_itself);
	else if (faults_itself)
		*byte = 3;
	else
		stacks_leaf(byte);
	stacks_result = (unsigned long)__builtin_frame_address(0);
}

/* Of seven faults, the leaf takes four, the twig two and the bough one. */
FUNCTION(stacks_trunk, volatile char *byte, long depth, long turn)
{
	if (turn % 7 == 2 || turn % 7 == 5)
		stacks_twig(byte);
	else
		stacks_bough(byte, depth, turn % 7 == 3);
	stacks_result = turn;
}

struct stacks {
	struct fresh_pages pages;
	long depth, turn;
};

static void fault_in_stacks(long n, void *state)
{
	struct stacks *stacks = state;

	while (n--)
		stacks_trunk(next_fresh_page(&stacks->pages), stacks->depth, stacks->turn++);
}

int work_stacks(const struct work *work, struct done *done)
{
	struct stacks stacks = { .depth = work->depth };

	if (map_fresh_pages(&stacks.pages))
		return -1;
	done->caused = repeat_work(work, FRESH_PAGES, fault_in_stacks, &stacks);
	unmap_fresh_pages(&stacks.pages);
	return 0;
}
#endif
