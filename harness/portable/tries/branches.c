#ifndef PRINTED
/* Programs that sample code whose every branch and frame is known. They are for x86 alone. */
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_sample_more
enum { LEAST_STACKS = 30 };

/* Samples with copies of their branches, less those of a wrong path. They are never freed. */
struct gathered {
	struct sample *each;
	long count, deadline;
};

static void gather_sample(struct gathered *all, struct sample sample)
{
	struct perf_branch_entry *taken = calloc(sample.branches + 1, sizeof(*taken));
	int count = 0, markers = 0;

	all->each = realloc(all->each, (all->count + 1) * sizeof(sample));
	if (!taken || !all->each)
		give_up("keep a sample");
	for (int i = 0; i < sample.branches; i++)
		if (!is_of_wrong_path(&sample.branch[i]))
			taken[count++] = sample.branch[i];
	for (int i = 0; i < sample.frames; i++)
		markers += sample.chain[i] >= PERF_CONTEXT_MAX;
	all->each[all->count++] = (struct sample){ .ip = sample.ip,
						   .frames = sample.frames - markers,
						   .branch = taken,
						   .branches = count };
}

/* Enables the event for one more turn of a loop, until it has enough samples or time is up. */
int sample_more(struct own_event *event, struct gathered *all, long enough)
{
	struct sample sample;

	if (all->deadline)
		disable_fd(event->fd);
	else
		all->deadline = now_ns(CLOCK_MONOTONIC) + 200000000;
	while (take_sample(event, &sample))
		gather_sample(all, sample);
	if (all->count >= enough || now_ns(CLOCK_MONOTONIC) >= all->deadline)
		return 0;
	enable_fd(event->fd);
	return 1;
}
#endif

#ifndef WITHOUT_take_known_edges
#if defined(__x86_64__)
/* One branch in each encoding, in the order in which a turn takes them. The last is the slow one.
 */
extern const struct known_edge {
	unsigned long from, to, type;
} known_edges[], known_edges_end[];
enum { MOST_EDGES = 32 };

/*
 * With calls_kernel, each turn makes two system calls in its middle. With is_slow, it has hundreds
 * of dependent multiplications before its last branch. The NOP before a conditional branch keeps
 * the CPU from fusing the two, after which the LBR could name either instruction.
 */
void take_known_edges(long turns, int calls_kernel, int is_slow);
/* clang-format off */
asm(".pushsection .data.rel.ro, \"aw\"; .balign 8; known_edges: .popsection\n"
    ".macro note_edge from, to, type\n"
    "	.pushsection .data.rel.ro, \"aw\"; .quad \\from, \\to, \\type; .popsection\n"
    ".endm\n"
    ".macro known_jump type, instruction:vararg\n"
    "	lea 2f(%rip), %rax; mov %rax, %r11; nop\n"
    "1:	\\instruction\n"
    "	int3\n"
    "2:	note_edge 1b, 2b, \\type\n"
    ".endm\n"
    ".macro known_call type, leaving, instruction:vararg\n"
    "	lea 3f(%rip), %rax; mov %rax, %r11; mov %rax, (%rsp)\n"
    "1:	\\instruction\n"
    "2:	.subsection 1\n"
    "3:	nop\n"
    "4:	\\leaving\n"
    "	.subsection 0\n"
    "	note_edge 1b, 3b, \\type\n"
    "	note_edge 4b, 2b, 6\n"
    ".endm\n"
    ".pushsection .text.known_code, \"ax\"\n"
    "take_known_edges:\n"
    "	push %rax\n"
    "5:	mov $0x7fffffff, %eax; add $1, %eax\n"
    "	known_jump 1, jo 2f\n"
    "	known_jump 1, jg 2f\n"
    "	known_call 4, ret, call 3f\n"
    "	known_jump 1, {disp32} jo 2f\n"
    "	known_jump 1, {disp32} jg 2f\n"
    "	known_call 5, ret, call *%r11\n"
    "	known_jump 2, jmp 2f\n"
    "	test %sil, %sil; jz 6f\n"
    "	.rept 2\n mov $186, %eax; syscall\n .endr\n" /* gettid() */
    "6:	mov $2, %ecx\n"
    "	known_jump 1, loop 2f\n"
    "	xor %ecx, %ecx\n"
    "	known_jump 1, jrcxz 2f\n"
    "	known_call 5, \"ret $0\", call *%rax\n"
    "	known_jump 3, jmp *%rax\n"
    "	known_jump 3, jmp *%r11\n"
    "	known_call 5, ret, call *(%rsp)\n"
    "1:	call 2f\n"
    "2:	pop %rax\n"
    "	note_edge 1b, 2b, 4\n"
    "	test %dl, %dl; jz 7f\n"
    "	.rept 600\n imul %r8, %r8\n .endr\n"
    "7:	known_jump 2, {disp32} jmp 2f\n"
    "	dec %rdi; jnz 5b\n"
    "	pop %rax\n"
    "	ret\n"
    ".popsection\n"
    ".pushsection .data.rel.ro, \"aw\"; known_edges_end: .popsection");
/* clang-format on */

/* Gives -1 for the other branches, such as an interrupt that comes at one of these instructions. */
static int number_of_edge(const struct perf_branch_entry *branch)
{
	for (int i = 0; i < known_edges_end - known_edges; i++)
		if (known_edges[i].from == branch->from && known_edges[i].to == branch->to)
			return i;
	return -1;
}

static const char *edge_text(int number)
{
	const unsigned char *bytes = (void *)known_edges[number].from;
	static char text[80];

	snprintf(text, sizeof(text), "the branch of type %lu that begins with the bytes %02x %02x",
		 known_edges[number].type, bytes[0], bytes[1]);
	return text;
}
#endif
#endif

#ifndef WITHOUT_try_sample_edges
#if defined(__x86_64__)
static int edge_passes(int number, __u64 filter)
{
	static const __u64 filters[] = {
		[PERF_BR_COND] = PERF_SAMPLE_BRANCH_COND,
		[PERF_BR_IND] = PERF_SAMPLE_BRANCH_IND_JUMP,
		[PERF_BR_CALL] = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_CALL,
		[PERF_BR_IND_CALL] = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_IND_CALL,
		[PERF_BR_RET] = PERF_SAMPLE_BRANCH_ANY_RETURN,
	};

	return !(filter & PERF_SAMPLE_BRANCH_IN_TX) &&
	       filter & (PERF_SAMPLE_BRANCH_ANY | filters[known_edges[number].type]);
}
#endif

/*
 * The stacks hold each encoding that the filter takes and no other, with its type. It measures
 * their order. With "value", system calls leave entries that a filter for user mode discards.
 */
IN_CHILD(try_sample_edges)
{
#if defined(__x86_64__)
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);
	int calls_kernel = setting_of(a, "value") != 0, edges = known_edges_end - known_edges;
	int place[MOST_EDGES], was_seen[MOST_EDGES] = {}, due = 0;
	__u64 filter = a->attr.branch_sample_type;
	struct gathered all = {};
	long disordered = 0;

	if (event.fd < 0)
		return NOT_PREPARED;
	while (sample_more(&event, &all, 2L * LEAST_STACKS))
		take_known_edges(calls_kernel ? 200 : 2000, calls_kernel, 0);
	if (all.count < LEAST_STACKS)
		return NOT_TRIED;
	for (int edge = 0; edge < edges; edge++)
		place[edge] = edge_passes(edge, filter) ? due++ : -1;
	for (struct sample *sample = all.each; sample < all.each + all.count; sample++) {
		int newer = -1, is_out_of_order = 0;

		for (int i = 0; i < sample->branches; i++) {
			int edge = number_of_edge(&sample->branch[i]),
			    type = sample->branch[i].type;

			if (edge < 0)
				continue;
			if (place[edge] < 0)
				return went_wrong("%s passes the filter", edge_text(edge));
			if (filter & PERF_SAMPLE_BRANCH_TYPE_SAVE && type != known_edges[edge].type)
				return went_wrong("%s has the type %d", edge_text(edge), type);
			is_out_of_order |= newer >= 0 && newer != (place[edge] + 1) % due;
			newer = place[edge];
			was_seen[edge] = 1;
		}
		disordered += is_out_of_order;
	}
	for (int edge = 0; edge < edges; edge++)
		if (place[edge] >= 0 && !was_seen[edge] && !calls_kernel)
			return went_wrong("none of %ld stacks has %s", all.count, edge_text(edge));
	return has_found(100 * disordered / all.count,
			 "the percentage of stacks with a branch left out or out of order");
#else
	return NOT_TRIED;
#endif
}
#endif

#ifndef WITHOUT_try_time_edges
#if defined(__x86_64__)
/* Gives the number of entries for an edge, and notes the median of their cycles. */
static long time_edge(const struct gathered *all, int edge, unsigned long *median)
{
	unsigned long *cycles = NULL;
	long count = 0;

	for (struct sample *sample = all->each; sample < all->each + all->count; sample++) {
		cycles = realloc(cycles, (count + sample->branches + 1) * sizeof(*cycles));
		if (!cycles)
			give_up("keep the cycles of branches");
		for (int i = 0; i < sample->branches; i++)
			if (number_of_edge(&sample->branch[i]) == edge)
				cycles[count++] = sample->branch[i].cycles;
	}
	if (count)
		qsort(cycles, count, sizeof(*cycles), compare_numbers);
	*median = count ? cycles[count / 2] : 0;
	free(cycles);
	return count;
}
#endif

/* The cycles of an entry are those since the branch before it. */
IN_CHILD(try_time_edges)
{
#if defined(__x86_64__)
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);
	int last = known_edges_end - known_edges - 1;
	unsigned long slow, median;
	struct gathered all = {};

	if (event.fd < 0)
		return NOT_PREPARED;
	while (sample_more(&event, &all, 2L * LEAST_STACKS))
		take_known_edges(300, 0, 1);
	if (time_edge(&all, last, &slow) < LEAST_STACKS / 2)
		return NOT_TRIED;
	for (int edge = 0; edge < last; edge++)
		if (time_edge(&all, edge, &median) && 4 * median > slow)
			return went_wrong(
				"%s has %lu cycles, and one after 600 multiplications %lu",
				edge_text(edge), median, slow);
	/* Whether the PMU counts cycles at all is for the check branch-entries to judge. */
	if (slow)
		return has_found(slow, "the cycles of a branch after 600 multiplications");
#endif
	return NOT_TRIED;
}
#endif

#ifndef WITHOUT_try_sample_crossings
#if defined(__x86_64__)
/* Each turn makes a system call and has a page fault, and then goes long without a branch. */
void cross_modes(long turns, void *page);
extern const char crossing_syscall[], crossing_store[];
/* clang-format off */
asm(".pushsection .text.known_code, \"ax\"\n"
    "cross_modes:\n"
    "	mov %rdi, %r8; mov %rsi, %rdi\n"
    "1:	mov $28, %eax; mov $4096, %esi; mov $4, %edx\n" /* madvise(page, 4096, MADV_DONTNEED) */
    "crossing_syscall: syscall\n"
    "	.rept 1000\n imul %r9, %r9\n .endr\n"
    "crossing_store: mov %eax, (%rdi)\n"
    "	.rept 1000\n imul %r9, %r9\n .endr\n"
    "	dec %r8; jnz 1b\n"
    "	ret\n"
    ".popsection");
/* clang-format on */
#endif

/*
 * The filter takes both modes, and saves the types. An entry into the kernel soon leaves the stack,
 * so that of the page fault need not be seen.
 */
IN_CHILD(try_sample_crossings)
{
#if defined(__x86_64__)
	void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);
	int returns = !!(a->attr.branch_sample_type & PERF_SAMPLE_BRANCH_ANY_RETURN);
	const struct {
		const char *name;
		unsigned long address;
		int type;
	} due[] = {
		{ "system call", (unsigned long)crossing_syscall + (returns ? 2 : 0),
		  returns ? PERF_BR_SYSRET : PERF_BR_SYSCALL },
		{ "page fault", (unsigned long)crossing_store,
		  returns ? PERF_BR_ERET : PERF_BR_IRQ },
	};
	struct gathered all = {};

	if (page == MAP_FAILED || event.fd < 0)
		return NOT_PREPARED;
	while (sample_more(&event, &all, 5L * LEAST_STACKS))
		cross_modes(40, page);
	if (all.count < 5L * LEAST_STACKS)
		return NOT_TRIED;
	for (int kind = 0; kind < 2; kind++) {
		/* An interrupt can come at the same instruction. */
		long entries = 0, right = 0;

		for (struct sample *sample = all.each; sample < all.each + all.count; sample++) {
			for (int i = 0; i < sample->branches; i++) {
				const struct perf_branch_entry *branch = &sample->branch[i];

				if ((returns ? branch->to : branch->from) != due[kind].address)
					continue;
				entries++;
				right += branch->type == due[kind].type;
			}
		}
		if (2 * right <= entries && (returns || entries >= 3))
			return went_wrong("of %ld entries for the %s a %s, %ld have the type %d",
					  entries, returns ? "return from" : "entry into",
					  due[kind].name, right, due[kind].type);
	}
	return ENDS_WITH(0);
#else
	return NOT_TRIED;
#endif
}
#endif

#ifndef WITHOUT_try_keep_call_stack
#if defined(__x86_64__)
/*
 * Functions of 16 bytes lie before the bottom, and each calls the next, directly and indirectly in
 * turn. The bottom makes each system call of a list and spins, with no call of a function between.
 */
enum { CALL_LEVELS = 40, LEVEL_BYTES = 16, LEA_BYTES = 7 };
struct listed_call {
	unsigned long number, first, second;
};
extern const char calls_bottom[], calls_bottom_end[];
/* clang-format off */
asm(".pushsection .text.known_code, \"ax\"\n"
    "	.balign 16\n"
    "	.rept 20\n"
    "	lea 1f(%rip), %rax; call 1f; ret; .balign 16\n"
    "1:	lea 2f(%rip), %rax; call *%rax; ret; .balign 16\n"
    "2:\n"
    "	.endr\n"
    "calls_bottom:\n"
    "	mov %rdi, %r8; mov %rsi, %r9\n"
    "1:	mov (%r8), %rax; mov 8(%r8), %rdi; mov 16(%r8), %rsi; xor %edx, %edx\n"
    "	syscall\n"
    "	mov $100000, %ecx\n"
    "2:	dec %ecx; jnz 2b\n"
    "	add $24, %r8; dec %r9; jnz 1b\n"
    "calls_bottom_end: ret\n"
    ".popsection");
/* clang-format on */

/* The function that is so many levels above the bottom, from 0. */
static unsigned long start_of_level(long level)
{
	return (unsigned long)calls_bottom - LEVEL_BYTES * (level + 1);
}

static void call_beside_the_stack(const struct attempt *a)
{
	int fd = open_own(a->attr, 0, -1, -1).fd;

	for (;; usleep(200)) {
		enable_fd(fd);
		run_work(work_brstack, (struct work){ .count = 1 });
		if (setting_of(a, "second"))
			disable_fd(fd);
	}
}
#endif

/*
 * The task is "value" calls deep while a like event starts and stops, while it sleeps, and while
 * another task with its own event has the CPU. With "second", that one stops its event each time.
 */
IN_CHILD(try_keep_call_stack)
{
#if defined(__x86_64__)
	static const struct timespec nap = { 0, 1000000 };
	struct listed_call calls[5] = { { SYS_ioctl, 0, PERF_EVENT_IOC_ENABLE },
					{ SYS_ioctl, 0, PERF_EVENT_IOC_DISABLE } };
	long depth = number_in(pmu_path(a, a->pmu, "caps/branches")), stacks = 0, broken = 0;
	unsigned long levels = setting_of(a, "value");
	pid_t pid __cleanup(kill_process) = 0;
	struct own_event event __cleanup(close_own) = { -1 }, like __cleanup(close_own) = { -1 };
	struct gathered all = {};

	settle_on_a_cpu(a);
	levels = levels < 1 ? 1 : levels > CALL_LEVELS ? CALL_LEVELS : levels;
	depth = depth < (long)levels ? depth : (long)levels;
	pid = start_process();
	if (pid == 0)
		call_beside_the_stack(a);
	event = open_own(a->attr, 0, -1, -1);
	like = open_own(a->attr, 0, -1, -1);
	if (event.fd < 0 || like.fd < 0)
		return NOT_PREPARED;
	calls[0].first = calls[1].first = like.fd;
	calls[2] = calls[3] = calls[4] = (struct listed_call){ SYS_nanosleep, (unsigned long)&nap };
	while (sample_more(&event, &all, 2L * LEAST_STACKS))
		((void (*)(struct listed_call *, long))start_of_level(levels - 1))(calls, 5);
	for (struct sample *sample = all.each; sample < all.each + all.count; sample++) {
		long level = 0;

		if (sample->ip < (unsigned long)calls_bottom ||
		    sample->ip >= (unsigned long)calls_bottom_end)
			continue;
		while (level < sample->branches &&
		       sample->branch[level].from == start_of_level(level) + LEA_BYTES)
			level++;
		stacks++;
		broken += level < depth;
	}
	if (stacks >= LEAST_STACKS && depth > 0 && !has_waited(event.fd))
		return has_found(100 * broken / stacks,
				 "the percentage of stacks that lack one of the last %ld calls",
				 depth);
#endif
	return NOT_TRIED;
}
#endif

#ifndef WITHOUT_try_follow_frames
#if defined(__x86_64__)
void spin_with_frame(long turns, unsigned long frame_pointer);
extern const char frame_spin[], frame_spin_end[];
/* clang-format off */
asm(".pushsection .text.known_code, \"ax\"\n"
    "spin_with_frame: push %rbp; mov %rsi, %rbp\n"
    "frame_spin: dec %rdi; jnz frame_spin\n"
    "frame_spin_end: pop %rbp; ret\n"
    ".popsection");
/* clang-format on */
#endif

/* The frame pointer leads through "value" frames to "address", which cannot be read. */
IN_CHILD(try_follow_frames)
{
#if defined(__x86_64__)
	static unsigned long frames[1000][2];
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);
	unsigned long next = setting_of(a, "address"), count = setting_of(a, "value"), fewest = -1;
	struct gathered all = {};

	if (event.fd < 0)
		return NOT_PREPARED;
	for (int i = count < 1000 ? count : 1000; i--; next = (unsigned long)frames[i]) {
		frames[i][0] = next;
		frames[i][1] = (unsigned long)frame_spin_end;
	}
	while (sample_more(&event, &all, 5))
		spin_with_frame(100000, next);
	/* A sample that has skidded into the kernel can have that one's frames too. */
	for (struct sample *sample = all.each; sample < all.each + all.count; sample++)
		if (sample->ip >= (unsigned long)frame_spin &&
		    sample->ip < (unsigned long)frame_spin_end && sample->frames < fewest)
			fewest = sample->frames;
	if (fewest != -1UL)
		return has_found(fewest, "the number of addresses in a call chain");
#endif
	return NOT_TRIED;
}
#endif
