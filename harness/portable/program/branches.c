#ifndef PRINTED
/* Branch stacks and call chains, against the functions of the workload. */
#endif

#ifndef WITHOUT_function_at
#define BOUNDS(name) #name, __start_##name##_code, __stop_##name##_code
static const struct function {
	const char *name, *begin, *end;
	int caller, indirect;
} functions[] = {
#ifndef WITHOUT_work_brstack
	{ BOUNDS(brstack_loop), -1 },
	{ BOUNDS(brstack_outer), 0 },
	{ BOUNDS(brstack_inner), 1 },
	{ BOUNDS(brstack_pointed_to), 0, 1 },
#endif
	{ NULL }
};

/* Gives -1 for an address in none of them. */
static int function_at(__u64 address)
{
	for (int i = 0; functions[i].name; i++)
		if (address >= (long)functions[i].begin && address < (long)functions[i].end)
			return i;
	return -1;
}
#endif

#ifndef WITHOUT_edge_between
enum edge { EDGE_JUMP, EDGE_CALL, EDGE_INDIRECT_CALL, EDGE_RETURN, EDGE_NEVER_TAKEN };

static enum edge edge_between(int from, int to)
{
	if (from == to)
		return EDGE_JUMP;
	if (functions[to].caller == from)
		return functions[to].indirect ? EDGE_INDIRECT_CALL : EDGE_CALL;
	return functions[from].caller == to ? EDGE_RETURN : EDGE_NEVER_TAKEN;
}

/* AMD marks the entries of a path that was not taken after all, in bits 24 and 25. */
#define OF_WRONG_PATH(b) ((((const __u64 *)(b))[2] >> 24 & 3) == 1)
#define FILTER(bit) (attrs[0].branch_sample_type & PERF_SAMPLE_BRANCH_##bit)
#define flag_branch(b, what)                                                                       \
	flag("%#llx -> %#llx " what, (unsigned long long)(b)->from, (unsigned long long)(b)->to)
#endif

#ifndef WITHOUT_expect_edges
static long edges_of[EDGE_NEVER_TAKEN + 1];

static int passes_filter(enum edge edge)
{
	int by_kind[] = { FILTER(COND) || FILTER(IND_JUMP), FILTER(ANY_CALL) || FILTER(CALL),
			  FILTER(ANY_CALL) || FILTER(IND_CALL), FILTER(ANY_RETURN) };

	return edge != EDGE_NEVER_TAKEN && (FILTER(ANY) || by_kind[edge]);
}

static int is_wild(__u64 address)
{
	return address && !in_kernel_half(address) && target_pid == child && !in_code(address);
}

static void note_edges(int e, const struct sample *s)
{
	for (const struct perf_branch_entry *b = s->branch; b < s->branch + s->branches; b++) {
		int from = function_at(b->from), to = function_at(b->to);
		enum edge edge;

		if (OF_WRONG_PATH(b))
			continue;
		if ((is_wild(b->from) || is_wild(b->to)) && ++judged)
			flag_branch(b, "has an end in no code of the workload");
		if (from < 0 || to < 0)
			continue;
		judged++;
		edge = edge_between(from, to);
		if ((edge == EDGE_CALL || edge == EDGE_INDIRECT_CALL) &&
		    b->to - (long)functions[to].begin >= LIMIT_entry_size)
			edge = EDGE_NEVER_TAKEN;
		edges_of[edge]++;
		if (!passes_filter(edge))
			flag_branch(b, "is never taken, or is not of the filter's kind");
	}
}

static void expect_edges(void)
{
	const char *kinds[] = { "jumps", "direct calls", "indirect calls", "returns" };

	expect_few_flagged("wrong edges", LIMIT_wrong_share);
	for (int edge = 0; edge < 4 && tally.samples[0] >= LIMIT_least_samples; edge++)
		if (passes_filter(edge))
			expect(kinds[edge], edges_of[edge], 1, ANY);
}
#endif

#ifndef WITHOUT_expect_entries
static long stacks, deepest, mispredicted, wrong_paths, with_cycles, crossings[2], index_moves;

static int has_its_type(int type, enum edge edge)
{
	int due[] = { type, PERF_BR_CALL, PERF_BR_IND_CALL, PERF_BR_RET, type };

	if (edge == EDGE_JUMP && FILTER(ANY))
		return type >= PERF_BR_COND && type <= PERF_BR_IND;
	if (edge == EDGE_JUMP && !FILTER(COND) != !FILTER(IND_JUMP))
		return type == (FILTER(COND) ? PERF_BR_COND : PERF_BR_IND);
	return type == due[edge];
}

static void note_entry(const struct perf_branch_entry *b)
{
	int from = function_at(b->from), to = function_at(b->to), enters = in_kernel_half(b->to);

	judged++, mispredicted += b->mispred, with_cycles += b->cycles > 0;
	if (!enters && target_pid == child && !in_code(b->to))
		flag_branch(b, "ends neither in the kernel nor in the workload's code");
	if (in_kernel_half(b->from) != enters && ~b->from) {
		crossings[enters]++;
		if (!FILTER(ANY) && !FILTER(CALL_STACK) &&
		    !(enters ? FILTER(ANY_CALL) : FILTER(ANY_RETURN)))
			flag_branch(b, "changes the mode, which the filter does not take");
		if (FILTER(TYPE_SAVE) && b->type != (enters ? PERF_BR_SYSCALL : PERF_BR_SYSRET) &&
		    b->type != (enters ? PERF_BR_IRQ : PERF_BR_ERET))
			flag_branch(b,
				    "changes the mode, and has the type of another kind of branch");
	}
	if (from < 0 || to < 0)
		return;
	if (FILTER(KERNEL) && !FILTER(USER))
		flag_branch(b, "is in user mode, which was not asked for");
	if (b->in_tx || !(b->mispred || b->predicted || FILTER(NO_FLAGS)))
		flag_branch(b, "is marked as of a transaction, or tells no prediction");
	if (FILTER(TYPE_SAVE) && !has_its_type(b->type, edge_between(from, to)))
		flag_branch(b, "has the type of another kind of branch");
}

static void note_entries(int e, const struct sample *s)
{
	static long first_index;

	if (!s->branches || !process_of(s->tid))
		return;
	/* At the tiny periods of a ramp, a filter takes the last interrupt out of each stack. */
	if (!attrs[e].freq || s->period >= LIMIT_ramp_period) {
		first_index = stacks++ ? first_index : s->hw_idx;
		index_moves |= s->hw_idx != first_index;
	}
	deepest = s->branches > deepest ? s->branches : deepest;
	for (const struct perf_branch_entry *b = s->branch; b < s->branch + s->branches; b++)
		if (OF_WRONG_PATH(b))
			wrong_paths++;
		else if (b->from)
			note_entry(b);
		else if (!FILTER(ANY) || !FILTER(USER) || !FILTER(KERNEL))
			flag_branch(b, "is an entry that the filter should have discarded");
}

static void expect_entries(long depth, int hw_idx_moves, int makes_system_calls)
{
	expect_few_flagged("wrong entries", 0);
	if (stacks < LIMIT_least_samples)
		return;
	if (functions[0].name && !FILTER(CALL_STACK))
		expect("entries of the deepest stack, by caps/branches", deepest, depth, ANY);
	if (hw_idx_moves && FILTER(HW_INDEX))
		expect("changes of hw_idx", index_moves, 1, 1);
	expect("mispredicted entries", mispredicted, 0, LIMIT_most_mispredicted * judged);
	expect("entries of a wrong path", wrong_paths, 0,
	       LIMIT_most_mispredicted * (judged + wrong_paths));
	if (!FILTER(NO_CYCLES) && depth >= LIMIT_timed_depth)
		expect("entries with cycles", with_cycles, 1, ANY);
	if (makes_system_calls && FILTER(USER) && FILTER(KERNEL)) {
		expect("branches into the kernel", crossings[1], FILTER(ANY) || FILTER(ANY_CALL),
		       ANY);
		expect("returns from it", crossings[0], FILTER(ANY) || FILTER(ANY_RETURN), ANY);
	}
}
#endif

#ifndef WITHOUT_expect_full_stacks
static long busy_stacks, empty_stacks, excused_stacks;

static void note_stack(int e, const struct sample *s)
{
	__u64 modes = attrs[e].branch_sample_type & 3; /* PERF_SAMPLE_BRANCH_USER and _KERNEL */
	int empty = 1, user = IN_USER_MODE(s);

	for (int i = 0; i < s->branches; i++)
		empty &= !s->branch[i].from && !s->branch[i].to;
	/* Only the idle task has pid 0. A stack stays empty in a mode that it does not record. */
	if (s->pid == 0 || (empty && modes == (user ? 2 : 1) &&
			    !(user ? attrs[e].exclude_user : attrs[e].exclude_kernel)))
		return;
	busy_stacks++, empty_stacks += empty;
	/* At the tiny periods of a ramp, a task takes hardly a branch between two samples. */
	excused_stacks += empty && attrs[e].freq && s->period < LIMIT_tiny_period;
}

static void expect_full_stacks(void)
{
	double share = LIMIT_empty_share + (target_pid == child ? 0 : LIMIT_masked_share);

	if (empty_stacks == busy_stacks)
		excused_stacks = 0;
	else if (attrs[0].freq)
		excused_stacks += LIMIT_ramp_samples * targets;
	if (busy_stacks >= LIMIT_least_samples ||
	    empty_stacks > LIMIT_least_samples * LIMIT_mostly_empty)
		expect("empty branch stacks", empty_stacks, 0,
		       excused_stacks + share * busy_stacks);
}
#endif

#ifndef WITHOUT_expect_chains
static long with_frames, doubled, in_callees, with_callers;

/* A frame can be missed while a function sets its own up, but none can be of a stranger. */
static void note_chain(int e, const struct sample *s)
{
	const __u64 *frame = s->chain, *end = s->chain + s->frames;
	int first, reached;

	if (!IN_USER_MODE(s) && attrs[e].exclude_callchain_kernel)
		return;
	with_frames++;
	while (frame < end && *frame >= (__u64)PERF_CONTEXT_MAX)
		frame++;
	if (frame == end)
		return;
	judged++;
	if (*frame != s->ip && !attrs[e].precise_ip) {
		flag("the chain of %#llx begins elsewhere", (unsigned long long)s->ip);
		return;
	}
	doubled += !IN_USER_MODE(s) && frame + 1 < end && frame[1] == frame[0];
	first = reached = function_at(*frame);
	for (; reached >= 0 && frame < end && function_at(*frame) >= 0; frame++)
		while (reached >= 0 && reached != function_at(*frame))
			reached = functions[reached].caller;
	if (first >= 0 && (reached < 0 || (frame < end && target_pid == child && !in_code(*frame))))
		flag("%s has a caller that never calls it", functions[first].name);
	if (first >= 0 && functions[first].caller > 0)
		in_callees++, with_callers += reached != first;
}

static void expect_chains(int must_unwind)
{
	expect_few_flagged("chains with a wrong frame", LIMIT_wrong_share);
	if (with_frames < LIMIT_least_samples || (!must_unwind && !with_callers))
		return;
	expect("chains with their first frame twice", doubled, 0, LIMIT_most_doubled * judged);
	expect("samples with a chain", judged, LIMIT_least_unwound * with_frames, ANY);
	if (in_callees >= LIMIT_least_samples)
		expect("chains two calls deep that show a caller", with_callers,
		       LIMIT_least_unwound * in_callees, ANY);
}
#endif
