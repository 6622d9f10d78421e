#ifndef PRINTED
/* The step "attach-bpf", by the system call alone. */
#endif

#ifndef WITHOUT_attach_bpf
enum keeps { KEEPS_ALL, KEEPS_HALF, KEEPS_NONE };
static int bpf_map, bpf_links[4];
static struct {
	long runs, kept;
} bpf_before, bpf_after;
#define BPF_RISE(field) (bpf_after.field - bpf_before.field)

static int bpf(int command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

/* The program counts its runs in `pid`, or in any task if that is 0, and those that it keeps. */
static void attach_bpf(int type, int pid, enum keeps keeps, int by_link)
{
	union bpf_attr map = {}, load = {};

	map.map_type = BPF_MAP_TYPE_ARRAY, map.key_size = 4, map.value_size = 16,
	map.max_entries = 1;
	if (!bpf_map && (bpf_map = bpf(BPF_MAP_CREATE, &map)) < 0)
		err(125, "BPF_MAP_CREATE");
	struct bpf_insn code[] = {
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_current_pid_tgid },
		{ BPF_ALU64 | BPF_RSH | BPF_K, .imm = pid ? 32 : 0 },
		{ BPF_ALU64 | BPF_AND | BPF_K, .imm = pid ? -1 : 0 },
		{ BPF_JMP | BPF_JNE | BPF_K, .off = 10, .imm = pid },
		{ BPF_LD | BPF_DW | BPF_IMM, 2, BPF_PSEUDO_MAP_VALUE, .imm = bpf_map },
		{ 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, 1, .imm = 1 },
		{ BPF_STX | BPF_XADD | BPF_DW, 2, 1 }, /* runs++ */
		{ BPF_LDX | BPF_MEM | BPF_DW, 0, 2 },
		{ BPF_ALU64 | BPF_AND | BPF_K, .imm = keeps == KEEPS_HALF },
		{ BPF_JMP | BPF_JNE | BPF_K, .off = 3, .imm = keeps == KEEPS_NONE },
		{ BPF_STX | BPF_XADD | BPF_DW, 2, 1, .off = 8 }, /* kept++ */
		{ BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1 },
		{ BPF_JMP | BPF_EXIT },
		{ BPF_ALU64 | BPF_MOV | BPF_K, .imm = 0 },
		{ BPF_JMP | BPF_EXIT },
	};

	load.prog_type = type, load.license = (long)"Dual MIT/GPL";
	load.insns = (long)code, load.insn_cnt = sizeof(code) / sizeof(code[0]);
	int program = bpf(BPF_PROG_LOAD, &load);

	if (program < 0)
		err(125, "BPF_PROG_LOAD");
	for_each_target (t) {
		union bpf_attr link = {};

		link.link_create.prog_fd = program, link.link_create.target_fd = fds[0][t];
		link.link_create.attach_type = BPF_PERF_EVENT;
		bpf_links[t] = by_link ? bpf(BPF_LINK_CREATE, &link)
				       : ioctl(fds[0][t], PERF_EVENT_IOC_SET_BPF, program);
		if (bpf_links[t] < 0)
			err(1, "cannot attach the BPF program");
	}
	close(program);
}

static void read_bpf_counts(void)
{
	union bpf_attr lookup = {};
	int key = 0;

	lookup.map_fd = bpf_map, lookup.key = (long)&key, lookup.value = (long)&bpf_after;
	if (bpf_map && bpf(BPF_MAP_LOOKUP_ELEM, &lookup))
		err(125, "BPF_MAP_LOOKUP_ELEM");
}
#endif

#ifndef WITHOUT_detach_bpf
static void detach_bpf(void)
{
	for_each_target (t)
		close(bpf_links[t]);
}
#endif
