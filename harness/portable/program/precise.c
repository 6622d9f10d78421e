#ifndef PRINTED
/* Precise samples over the workloads "markers" and "accesses". */
#endif

#ifndef WITHOUT_IN_STRAIGHT_RUN
#define IN_STRAIGHT_RUN(s) ((s)->ip >= (long)job->done.code && (s)->ip < (long)job->done.code_end)
#endif

#ifndef WITHOUT_note_markers
/* The numbers are those of x86's asm/perf_regs.h. Gives 0 if the registers are right. */
static const char *fault_in_registers(const struct sample *s, const __u64 *at, __u64 mask)
{
	int is_exact = s->misc & PERF_RECORD_MISC_EXACT_IP;
	__u64 regs[64] = { 0 };

	for (int n = 0; n < 64; n++) {
		regs[n] = at && mask >> n & 1 ? *at++ : 0;
		if (mask & MARKER_CONSTANTS & 1UL << n && regs[n] != n * MARKER_FACTOR)
			return "a register that the workload never had";
	}
	if (mask >> 7 & 1 && (regs[7] < MARKER_FACTOR || in_kernel_half(regs[7])))
		return "a stack pointer that is not the task's";
	if ((mask >> 11 & 1 && regs[11] != 0x2b) || (mask >> 9 & 1 && !(regs[9] & 1)))
		return "a wrong SS, or flags without the carry";
	if (!(mask & 1))
		return NULL;
	/* The registers are those after the instruction, and an address that is not exact is the
	 * next. */
	if (REGISTERS_OF_RECORD ? regs[0] != s->ip + (is_exact ? INSTRUCTION_BYTES : 0)
				: is_exact && regs[0] == s->ip)
		return "the registers of another instruction";
	return !REGISTERS_OF_RECORD && mask >> 8 & 1 && regs[8] != regs[0]
		       ? "registers of two moments"
		       : NULL;
}

static void note_markers(int e, const struct sample *s)
{
	static __u64 last_time, last_ip;
	const char *fault;

	if (e > 0 || !IN_STRAIGHT_RUN(s) || !process_of(s->tid))
		return;
	judged++;
	if (s->time == last_time && s->ip == last_ip)
		expect("samples with the time and the IP of the one before", 1, 0, 0);
	last_time = s->time, last_ip = s->ip;
	fault = fault_in_registers(s, s->regs_intr, attrs[e].sample_regs_intr);
	fault = fault ?: fault_in_registers(s, s->regs_user, attrs[e].sample_regs_user);
	if (fault)
		flag("the sample at %#llx has %s", (unsigned long long)s->ip, fault);
}
#endif

#ifndef WITHOUT_note_accesses
static long unlike_hits;

static void note_accesses(int e, const struct sample *s)
{
	__u64 n = (s->ip - (long)job->done.code) / INSTRUCTION_BYTES, has = attrs[e].sample_type;
	__u64 address = (long)job->done.data + 8 * n;
	union perf_mem_data_src source = { s->data_src };
	int is_weighed = has & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT);

	if (e > 0 || !IN_STRAIGHT_RUN(s) || !process_of(s->tid) ||
	    !(s->misc & PERF_RECORD_MISC_EXACT_IP))
		return;
	judged++;
	/* The words fit the first cache and its TLB, and no access is locked or shares its line. */
	if (has & PERF_SAMPLE_DATA_SRC && SOURCE_DETAIL > 0)
		unlike_hits +=
			source.mem_lvl != (PERF_MEM_LVL_L1 | PERF_MEM_LVL_HIT) ||
			(source.mem_lvl_num > 1 && source.mem_lvl_num != PERF_MEM_LVLNUM_NA) ||
			source.mem_lock & PERF_MEM_LOCK_LOCKED || source.mem_snoop & 0x1c ||
			(SOURCE_DETAIL > 1 &&
			 (source.mem_dtlb & 14) != (PERF_MEM_TLB_L1 | PERF_MEM_TLB_HIT));
	unlike_hits += s->weight > 1000;
	if (has & PERF_SAMPLE_ADDR && s->addr != address)
		flag("the access to %#llx has another ADDR", (unsigned long long)address);
	else if (has & PERF_SAMPLE_PHYS_ADDR && (s->phys_addr < 4096 || s->phys_addr == address ||
						 (s->phys_addr ^ address) % 4096))
		flag("the access to %#llx has an impossible PHYS_ADDR",
		     (unsigned long long)address);
	else if (has & PERF_SAMPLE_DATA_PAGE_SIZE &&
		 (s->data_page_size < 4096 || s->data_page_size & (s->data_page_size - 1)))
		flag("a sample has an impossible DATA_PAGE_SIZE");
	else if (has & PERF_SAMPLE_DATA_SRC &&
		 (source.mem_op & ~PERF_MEM_OP_NA) !=
			 (n % 2 ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD))
		flag("a %s has the DATA_SRC of something else", n % 2 ? "store" : "load");
	else if (is_weighed && (__u32)s->weight < attrs[e].config1)
		flag("a load has a latency under the threshold in config1");
}
#endif
