#ifndef PRINTED
/* The fields of the one sample of the workload "landmark". */
#endif

#ifndef WITHOUT_note_landmark
static enum { AT_FAULT, AT_SYSCALL, AT_CALL } landmark_source;
static __u64 landmark_record[8192];
static long landmark_samples, landmark_began;

#define MARK (job->done.landmark)
#define ASKS_FOR(field) (attrs[0].sample_type & (field))

/* The workload knows some fields only when it ends, so the record is kept until then. */
static void note_landmark(int e, const struct sample *s)
{
	if (e > 0 || (target_pid == -1 && s->tid != child) ||
	    (landmark_source == AT_FAULT && s->ip != MARK.registers[IP_REGISTER]))
		return;
	landmark_samples++;
	memcpy(landmark_record, s->record, s->record->size);
}

static void await_landmark(void)
{
	landmark_samples = 0;
	landmark_began = now_ns(attrs[0].clockid);
}

static void expect_word(const char *what, __u64 seen, __u64 due)
{
	printf("%sok %d %s: %s: saw %#llx, expected %#llx\n", seen == due ? "" : "not ", ++tests,
	       step, what, (unsigned long long)seen, (unsigned long long)due);
	failed |= seen != due;
}

#if !defined(WITHOUT_PERF_SAMPLE_REGS_USER) || !defined(WITHOUT_PERF_SAMPLE_REGS_INTR)
/* At the calls after the fault, only the stack pointer is known to lie within a page of it. */
static void expect_registers(const char *what, const __u64 *values, __u64 mask)
{
	__u64 wrong = 0;

	if (mask != MARK.register_mask)
		return;
	expect_word("the registers' ABI", values ? values[-1] : 0, PERF_SAMPLE_REGS_ABI_64);
	for (int n = 0; values && mask >> n; n++) {
		if (!(mask >> n & 1))
			continue;
		if (landmark_source == AT_FAULT
			    ? *values != MARK.registers[n]
			    : n == SP_REGISTER && MARK.registers[n] - *values >= getpagesize())
			wrong |= 1ULL << n;
		values++;
	}
	expect_word(what, wrong, 0);
}
#endif

#ifndef WITHOUT_PERF_SAMPLE_STACK_USER
static void expect_stack_dump(const struct sample *s)
{
	__u64 end = MARK.pattern_offset + sizeof(MARK.pattern), asked = attrs[0].sample_stack_user;
	__u64 top = MARK.registers[SP_REGISTER] + s->stack_bytes, above = top + getpagesize();
	/* A dump is shortened if the record would pass 64 KiB, and at TASK_SIZE. */
	int may_be_short =
		s->record->size > 0xffff - 8 ||
		(s->stack_bytes >= MARK.stack_room && !(top & (top - 1) && above & (above - 1)));

	expect("the stack dump's size", s->stack_bytes, may_be_short ? 0 : asked, asked);
	expect("its dyn_size", s->stack_filled, end < s->stack_bytes ? end : s->stack_bytes,
	       MARK.stack_room < s->stack_bytes ? MARK.stack_room : s->stack_bytes);
	for (int i = 0; i < 8 && MARK.pattern_offset < end && end <= s->stack_bytes; i++)
		expect_word("a word of the stack", s->stack[MARK.pattern_offset / 8 + i],
			    MARK.pattern[i]);
}
#endif

#ifndef WITHOUT_PERF_SAMPLE_RAW
static void expect_raw_data(const struct sample *s)
{
	__u32 words[4] = { 0 };
	__u64 last = 0;
	__u16 type;

	memcpy(words, s->raw, s->raw_bytes < sizeof(words) ? s->raw_bytes : sizeof(words));
	memcpy(&type, words, sizeof(type));
	if (landmark_source == AT_FAULT) {
		expect_word("the size of the raw data", s->raw_bytes, 4);
		expect_word("the raw data", words[0], 0);
	} else if (attrs[0].type == PERF_TYPE_TRACEPOINT) {
		expect_word("common_type", type, attrs[0].config);
		/* Real-time kernels have had one more common field. */
		expect_word("the system call", words[words[3] == SYS_getppid ? 3 : 2], SYS_getppid);
	} else if (landmark_source == AT_CALL) {
		if (s->raw_bytes >= 8)
			memcpy(&last, s->raw + (s->raw_bytes / 8 - 1) * 8L, 8);
		expect_word("the last word of the raw data", last,
			    attrs[0].config ? MARK.called_from : (long)probed_function);
	}
}
#endif

#ifndef WITHOUT_PERF_SAMPLE_CGROUP
/* A cgroup's id is the inode of its folder. */
static long childs_cgroup(void)
{
	char path[4200], line[4096], own[4096] = "";
	struct stat folder;
	FILE *list;

	sprintf(path, "/proc/%d/cgroup", child);
	for (list = fopen(path, "re"); list && fgets(line, sizeof(line), list);)
		if (sscanf(line, "0::%4095[^\n]", own) != 1 && strstr(line, "perf_event"))
			skip("perf_event is on a cgroup hierarchy of version 1");
	if (list)
		fclose(list);
	sprintf(path, "/sys/fs/cgroup%s%s",
		access("/sys/fs/cgroup/unified", F_OK) ? "" : "/unified", own);
	if (!own[0] || stat(path, &folder))
		skip("cgroup2 is not mounted");
	return folder.st_ino;
}
#endif

#ifndef WITHOUT_PERF_SAMPLE_CALLCHAIN
static int user_frames_are_optional, entry_caller_is_required;

static long count_trampolines(const __u64 *frames, long first, long count)
{
	char path[32], line[512];
	unsigned long from, to;
	long inside = 0;
	FILE *maps;

	sprintf(path, "/proc/%d/maps", child);
	for (maps = fopen(path, "re"); maps && fgets(line, sizeof(line), maps);)
		if (strstr(line, "[uprobes]") && sscanf(line, "%lx-%lx", &from, &to) == 2)
			for (long i = first; i < count; i++)
				inside += frames[i] >= from && frames[i] < to;
	if (maps)
		fclose(maps);
	return inside;
}

static void expect_user_frames(const __u64 *frames, long count, int is_cut)
{
	/* An extra frame is the link register, which rightly holds a trampoline that it led to. */
	long extra = LIMIT_extra_frames, first = 0, entry_callers = 0;
	long trampolines = count_trampolines(frames, extra ? extra + 1 : 0, count);

	for (long i = 0; i < count; i++)
		entry_callers += frames[i] == MARK.called_from;
	expect("frames in a uretprobe's trampoline", trampolines, 0, 0);
	if (landmark_source == AT_FAULT)
		expect_word("the first frame", count ? frames[0] : 0, MARK.registers[IP_REGISTER]);
	while (first < count && frames[first] != MARK.callers[0])
		first++;
	/* A system call and a probed function lie one call deeper than the fault. */
	expect("frames before the first caller", first, 0,
	       1 + extra + (landmark_source != AT_FAULT));
	for (int i = 0; i < 10 && (first + i < count || !is_cut); i++)
		expect_word("a caller", first + i < count ? frames[first + i] : 0, MARK.callers[i]);
	if (landmark_source == AT_CALL && !attrs[0].config && !is_cut && !MARK.has_odd_entry &&
	    entry_caller_is_required)
		expect("frames in the probed function's caller", entry_callers, 1, 1);
}

static void expect_landmark_chain(const struct sample *s)
{
	long marker = 0, depth = 0, most = attrs[0].sample_max_stack, count;
	int is_cut;

	while (marker < s->frames && s->chain[marker] != PERF_CONTEXT_USER)
		marker++;
	for (int i = 0; i < s->frames; i++)
		depth += s->chain[i] < PERF_CONTEXT_MAX;
	count = s->frames - marker - (marker < s->frames);
	is_cut = most && depth >= most;
	if (!IN_USER_MODE(s) && !attrs[0].exclude_callchain_kernel)
		expect("the kernel's frames",
		       marker && s->chain[0] == PERF_CONTEXT_KERNEL ? marker - 1 : 0, 1, ANY);
	else
		expect("the kernel's frames", marker, 0, 0);
	if (most)
		expect("the chain's depth", depth, 0, most);
	if (attrs[0].exclude_callchain_user)
		expect("entries of the user's part", s->frames - marker, 0, 0);
	else if (is_cut && marker)
		return;
	else if (count > 1 || is_cut || !user_frames_are_optional)
		expect_user_frames(s->chain + s->frames - count, count, is_cut);
	else if (!failed)
		skip("this kernel does not unwind user stacks");
}
#endif

/* page-faults fires before the page is there, and minor-faults after. */
static void expect_fault(const struct sample *s, int gives_the_page)
{
	__u64 page = getpagesize(), address = (long)MARK.byte;
	__u64 unknown __attribute__((unused)) = gives_the_page ? address % page : 0;
	int is_present __attribute__((unused)) = attrs[0].config == PERF_COUNT_SW_PAGE_FAULTS_MIN;

#ifndef WITHOUT_PERF_SAMPLE_ADDR
	if (ASKS_FOR(PERF_SAMPLE_ADDR))
		expect_word("addr", s->addr, address - unknown);
#endif
#ifndef WITHOUT_PERF_SAMPLE_PHYS_ADDR
	if (ASKS_FOR(PERF_SAMPLE_PHYS_ADDR) && (MARK.physical || !is_present))
		expect_word("phys_addr", s->phys_addr, is_present ? MARK.physical - unknown : 0);
	else if (ASKS_FOR(PERF_SAMPLE_PHYS_ADDR))
		expect_word("phys_addr in its page", s->phys_addr % page, address % page - unknown);
#endif
#ifndef WITHOUT_PERF_SAMPLE_DATA_PAGE_SIZE
	if (ASKS_FOR(PERF_SAMPLE_DATA_PAGE_SIZE) && MARK.data_page_size)
		expect_word("data_page_size", s->data_page_size, is_present * MARK.data_page_size);
	else if (ASKS_FOR(PERF_SAMPLE_DATA_PAGE_SIZE) && !failed)
		skip("the task was not given a huge page");
#endif
#ifndef WITHOUT_PERF_SAMPLE_CODE_PAGE_SIZE
	if (ASKS_FOR(PERF_SAMPLE_CODE_PAGE_SIZE))
		expect_word("code_page_size", s->code_page_size,
			    __builtin_popcountl(s->code_page_size) == 1 && s->code_page_size > page
				    ? s->code_page_size
				    : page);
#endif
#ifndef WITHOUT_PERF_SAMPLE_REGS_INTR
	if (ASKS_FOR(PERF_SAMPLE_REGS_INTR))
		expect_registers("the wrong ones in regs_intr", s->regs_intr,
				 attrs[0].sample_regs_intr);
#endif
#ifndef WITHOUT_PERF_SAMPLE_STACK_USER
	if (ASKS_FOR(PERF_SAMPLE_STACK_USER))
		expect_stack_dump(s);
#endif
}

/* `cpu` is -1 unless the task is confined to one. */
static void expect_landmark(int cpu, int fault_gives_the_page)
{
	struct sample s;

	expect("samples of the one event", landmark_samples, !tally.lost, 1);
	if (!landmark_samples || parse_sample(&attrs[0], (void *)landmark_record, &s))
		return;
	expect_word("pid", s.pid, child);
	expect_word("tid", s.tid, child);
	if (cpu >= 0)
		expect_word("cpu", s.cpu, cpu);
	if (targets == 1)
		expect_word("id", s.id, ids[0][0]);
	if (attrs[0].type != PERF_TYPE_TRACEPOINT)
		expect_word("the mode", s.misc & PERF_RECORD_MISC_CPUMODE_MASK,
			    landmark_source == AT_SYSCALL ? PERF_RECORD_MISC_KERNEL
							  : PERF_RECORD_MISC_USER);
	if (attrs[0].use_clockid)
		expect("ns since the step began", (long)s.time - landmark_began, -LIMIT_time_slack,
		       now_ns(attrs[0].clockid) - landmark_began + LIMIT_time_slack);
	if (landmark_source == AT_FAULT)
		expect_fault(&s, fault_gives_the_page);
	if (landmark_source == AT_CALL)
		expect_word("ip", s.ip, attrs[0].config ? MARK.called_from : (long)probed_function);
#ifndef WITHOUT_PERF_SAMPLE_STREAM_ID
	if (ASKS_FOR(PERF_SAMPLE_STREAM_ID) && !attrs[0].inherit)
		expect_word("stream_id", s.stream_id, s.id);
#endif
#ifndef WITHOUT_PERF_SAMPLE_PERIOD
	if (ASKS_FOR(PERF_SAMPLE_PERIOD))
		expect_word("period", s.period, 1);
#endif
#if !defined(WITHOUT_PERF_SAMPLE_WEIGHT) || !defined(WITHOUT_PERF_SAMPLE_WEIGHT_STRUCT)
	expect_word("weight", s.weight | s.weight_struct, 0);
#endif
#ifndef WITHOUT_PERF_SAMPLE_TRANSACTION
	expect_word("transaction", s.transaction, 0);
#endif
#ifndef WITHOUT_PERF_SAMPLE_DATA_SRC
	if (ASKS_FOR(PERF_SAMPLE_DATA_SRC))
		expect_word("data_src's mem_op", s.data_src & 0x1f, PERF_MEM_OP_NA);
#endif
#ifndef WITHOUT_PERF_SAMPLE_REGS_USER
	if (ASKS_FOR(PERF_SAMPLE_REGS_USER))
		expect_registers("the wrong ones in regs_user", s.regs_user,
				 attrs[0].sample_regs_user);
#endif
#ifndef WITHOUT_PERF_SAMPLE_RAW
	if (ASKS_FOR(PERF_SAMPLE_RAW))
		expect_raw_data(&s);
#endif
#ifndef WITHOUT_PERF_SAMPLE_CGROUP
	if (ASKS_FOR(PERF_SAMPLE_CGROUP))
		expect_word("cgroup", s.cgroup, childs_cgroup());
#endif
#ifndef WITHOUT_PERF_SAMPLE_CALLCHAIN
	if (ASKS_FOR(PERF_SAMPLE_CALLCHAIN))
		expect_landmark_chain(&s);
#endif
}
#endif
