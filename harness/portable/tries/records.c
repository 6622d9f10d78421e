#ifndef PRINTED
/* Programs that look at the records of a copy on themselves. */
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_try_count_samples
IN_CHILD(try_count_samples)
{
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);
	unsigned long samples;

	if (event.fd < 0)
		return NOT_PREPARED;
	enable_for(event.fd, work_brstack, (struct work){ .ms = 20 });
	samples = take_samples(&event);
	return count_of(event.fd).running ? has_found(samples, "the number of samples") : NOT_TRIED;
}
#endif

#ifndef WITHOUT_try_count_exact
IN_CHILD(try_count_exact)
{
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);
	unsigned long all = 0, exact = 0;
	struct sample sample;

	if (event.fd < 0)
		return NOT_PREPARED;
	enable_for(event.fd, work_brstack, (struct work){ .ms = 3 });
	for (; take_sample(&event, &sample); all++)
		exact += !!(sample.misc & PERF_RECORD_MISC_EXACT_IP);
	return all ? has_found(100 * exact / all, "the percentage of samples with EXACT_IP")
		   : NOT_TRIED;
}
#endif

#ifndef WITHOUT_try_first_period
IN_CHILD(try_first_period)
{
	struct own_event event __cleanup(close_own) = { -1 };
	struct perf_event_attr attr = a->attr;
	struct sample first;

	attr.sample_type |= PERF_SAMPLE_PERIOD;
	event = open_on_self(a, attr);
	if (event.fd < 0)
		return NOT_PREPARED;
	enable_for(event.fd, work_brstack, (struct work){ .ms = 20 });
	if (!take_sample(&event, &first))
		return NOT_TRIED;
	take_records(&event);
	return has_found(first.period, "the PERIOD of the first sample");
}
#endif

#ifndef WITHOUT_try_sample_own_pid
IN_CHILD(try_sample_own_pid)
{
	struct own_event event __cleanup(close_own) = { -1 };
	unsigned int own = getpid(), all = 0, foreign = 0;
	struct sample sample;

	settle_on_a_cpu(a);
	event = open_own(a->attr, 0, -1, -1);
	if (event.fd < 0)
		return NOT_PREPARED;
	enable_for(event.fd, work_brstack, (struct work){ .ms = 20 });
	for (; take_sample(&event, &sample); all++)
		foreign += sample.pid != own || sample.tid != own;
	if (!all)
		return NOT_TRIED;
	return has_found(foreign, "the number of samples, of %u, whose pid or tid is not %u", all,
			 own);
}
#endif

#ifndef WITHOUT_try_sample_inner_task
/* The first task of a new namespace forks a second, and those two have the pids 1 and 2 in there.
 */
IN_CHILD(try_sample_inner_task)
{
	struct own_event event __cleanup(close_own) = { -1 };
	struct perf_event_attr attr = a->attr;
	unsigned long all = 0, inner = 0;
	struct sample sample;

	attr.inherit = 1;
	event = open_own(attr, 0, settle_on_a_cpu(a), -1);
	if (event.fd < 0)
		return NOT_PREPARED;
	if (unshare(CLONE_NEWPID))
		return NOT_TRIED;
	enable_fd(event.fd);
	if (fork() == 0) {
		if (fork() == 0)
			run_work(work_brstack, (struct work){ .ms = 8 });
		else
			wait(NULL);
		_exit(0);
	}
	wait(NULL);
	disable_fd(event.fd);
	for (; take_sample(&event, &sample); all++)
		inner += sample.pid == 1 || sample.pid == 2;
	if (!all)
		return NOT_TRIED;
	return has_found(inner, "the number of samples with a pid of the inner namespace");
}
#endif

#ifndef WITHOUT_try_sample_physical
/* The raw data of an IBS op are four bytes of capabilities, and then its registers. */
IN_CHILD(try_sample_physical)
{
	enum { DC_PHYS_ADDR = 4 + 6 * 8 };
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);
	unsigned long all = 0, physical = 0;
	struct sample sample;

	if (event.fd < 0)
		return NOT_PREPARED;
	enable_for(event.fd, work_accesses, (struct work){ .ms = 10 });
	for (; take_sample(&event, &sample); all++)
		physical += sample.raw_bytes >= DC_PHYS_ADDR + 8 &&
			    memcmp(sample.raw + DC_PHYS_ADDR, &(__u64){ 0 }, 8);
	if (!all)
		return NOT_TRIED;
	return has_found(physical,
			 "the number of samples with a physical address in their raw data");
}
#endif

#ifndef WITHOUT_try_sample_after_another
#define IS_IN(function, address)                                                                   \
	({                                                                                         \
		extern const char __start_##function##_code[], __stop_##function##_code[];         \
		(address) >= (unsigned long)__start_##function##_code &&                           \
			(address) < (unsigned long)__stop_##function##_code;                       \
	})

static int has_call_of_brstack(const struct sample *sample)
{
	for (int i = 0; i < sample->branches; i++) {
		__u64 from = sample->branch[i].from;

		if (!is_of_wrong_path(&sample->branch[i]) &&
		    (IS_IN(brstack_loop, from) || IS_IN(brstack_outer, from) ||
		     IS_IN(brstack_inner, from) || IS_IN(brstack_pointed_to, from)))
			return 1;
	}
	return 0;
}

/*
 * The filter takes calls. An earlier event has filled the stack with those of brstack, and the
 * later one sees too few to fill it again.
 */
IN_CHILD(try_sample_after_another)
{
	struct own_place place = place_of_self(a);
	struct own_event event __cleanup(close_own) = open_own(a->attr, place.pid, place.cpu, -1);
	unsigned long all = 0, old = 0;
	struct sample sample;

	if (event.fd < 0)
		return NOT_PREPARED;
	/* The driver keeps a copy of the last sample's stack, which can show too. */
	enable_for(event.fd, work_brstack, (struct work){ .ms = 2 });
	if (!take_samples(&event))
		return NOT_TRIED;
	close_own(&event);
	event = open_own(a->attr, place.pid, place.cpu, -1);
	if (event.fd < 0)
		return NOT_PREPARED;
	enable_fd(event.fd);
	run_loop(1000000);
	disable_fd(event.fd);
	for (; take_sample(&event, &sample); all++)
		old += has_call_of_brstack(&sample);
	if (!all)
		return NOT_TRIED;
	return has_found(old,
			 "the number of samples with calls from before their event was opened");
}
#endif

#ifndef WITHOUT_try_sample_in_turns
/* Whether two copies run at once or in turns, each samples as often in the time that it runs. */
IN_CHILD(try_sample_in_turns)
{
	enum { LEAST_SAMPLES = 20 };
	struct own_events two __cleanup(close_each) = {};
	struct own_place place = place_of_self(a);
	unsigned long all = 0;
	double rates[2];
	int slower;

	for (int i = 0; i < 2; i++)
		add_own(&two, open_own(a->attr, place.pid, place.cpu, -1));
	if (two.each[0].fd < 0 || two.each[1].fd < 0)
		return NOT_PREPARED;
	for (int i = 0; i < 2; i++)
		enable_fd(two.each[i].fd);
	run_work(work_brstack, (struct work){ .ms = 40, .ticks = 10 });
	for (int i = 0; i < 2; i++)
		disable_fd(two.each[i].fd);
	for (int i = 0; i < 2; i++) {
		struct own_count count = count_of(two.each[i].fd);
		unsigned long samples;

		if (count.running <= count.enabled / 4)
			return NOT_TRIED;
		samples = take_samples(&two.each[i]);
		all += samples;
		rates[i] = (double)samples / count.running;
	}
	if (all < LEAST_SAMPLES)
		return NOT_TRIED;
	slower = rates[1] < rates[0];
	return has_found(
		100 * rates[slower] / rates[!slower],
		"the rate of samples of one of two like events, in percent of the other's,");
}
#endif

#ifndef WITHOUT_try_sample_exit
/* The event fires when an exiting task has given up its address space. */
IN_CHILD(try_sample_exit)
{
	struct own_event event __cleanup(close_own) = { -1 };
	struct own_place place = place_of_self(a);
	pid_t running __cleanup(kill_process) = 0, pid;
	unsigned long with_registers = 0;
	struct sample sample;
	int ends[2];
	char byte;

	make_sockets(ends);
	pid = running = start_process();
	if (pid == 0)
		_exit(recv(ends[1], &byte, 1, 0) < 0);
	event = open_own(a->attr, place.pid ? place.pid : pid, place.cpu, -1);
	if (event.fd < 0)
		return NOT_PREPARED;
	enable_fd(event.fd);
	send(ends[0], "!", 1, 0);
	await_process(&running);
	while (take_sample(&event, &sample))
		with_registers += sample.pid == pid && sample.regs_user;
	return has_found(with_registers,
			 "the number of samples with user registers from a task that "
			 "has no user memory");
}
#endif

#ifndef WITHOUT_try_defer_chains
IN_CHILD(try_defer_chains)
{
	/* These are PERF_RECORD_CALLCHAIN_DEFERRED and PERF_CONTEXT_USER_DEFERRED. */
	enum { DEFERRED_RECORD = 22, DEFERRED_CONTEXT = -640 };
	struct own_event event __cleanup(close_own) = open_on_self(a, a->attr);
	const struct perf_event_header *record;
	unsigned long deferred = 0, delivered = 0;
	struct sample sample;

	if (event.fd < 0)
		return NOT_PREPARED;
	enable_for(event.fd, work_zeroes, (struct work){ .ms = 10 });
	while ((record = take_record(&event, &sample))) {
		int defers = 0;

		delivered += record->type == DEFERRED_RECORD;
		for (int i = 0; record->type == PERF_RECORD_SAMPLE && i < sample.frames; i++)
			defers |= sample.chain[i] == (__u64)DEFERRED_CONTEXT;
		deferred += defers && sample.pid == getpid();
	}
	if (!deferred)
		return NOT_TRIED;
	return has_found(delivered,
			 "the number of CALLCHAIN_DEFERRED records for %lu deferred chains",
			 deferred);
}
#endif

#ifndef WITHOUT_try_map_for_two
static int take_build_ids(struct own_event *event)
{
	const struct perf_event_header *record;
	struct sample sample;
	int count = 0;

	while ((record = take_record(event, &sample)))
		count += record->type == PERF_RECORD_MMAP2 &&
			 record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID;
	return count;
}

/* The copy asks for build ids. An event before it and one after it do not. */
IN_CHILD(try_map_for_two)
{
	struct own_events three __cleanup(close_each) = {};
	struct perf_event_attr plain = a->attr;
	int program;

	plain.build_id = 0;
	for (int i = 0; i < 3; i++)
		add_own(&three, open_own(i == 1 ? a->attr : plain, 0, -1, -1));
	for (int i = 0; i < 3; i++) {
		if (three.each[i].fd < 0)
			return NOT_PREPARED;
		enable_fd(three.each[i].fd);
	}
	program = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	mmap(NULL, getpagesize(), PROT_READ | PROT_EXEC, MAP_PRIVATE, program, 0);
	if (!take_build_ids(&three.each[1]))
		return NOT_TRIED;
	return has_found(
		take_build_ids(&three.each[0]) + take_build_ids(&three.each[2]),
		"the number of MMAP2 records that claim a build id which was not asked for");
}
#endif

#ifndef WITHOUT_try_read_uprobe_page
/* A uretprobe maps a page for its trampoline, of which one probe uses only the first slots. */
IN_CHILD(try_read_uprobe_page)
{
	struct own_event event __cleanup(close_own) = open_own(a->attr, 0, -1, -1);
	long half = getpagesize() / 2, stale = 0;
	char bytes[2 * half], *maps, *line;
	int ends[2];

	if (event.fd < 0)
		return NOT_PREPARED;
	enable_fd(event.fd);
	settle_on_a_cpu(a);
	/* A pipe takes its pages where the kernel takes that one, which will be one of these. */
	if (pipe2(ends, O_NONBLOCK))
		give_up("make a pipe");
	memset(bytes, 1, sizeof(bytes));
	while (write(ends[1], bytes, sizeof(bytes)) > 0)
		continue;
	close(ends[1]);
	close(ends[0]);
	run_work(work_calls, (struct work){ .count = 1 });
	maps = text_in("/proc/self/maps");
	line = maps ? strstr(maps, "[uprobes]") : NULL;
	if (!line)
		return NOT_TRIED;
	while (line > maps && line[-1] != '\n')
		line--;
	/* The kernel copies it, since a page that can only be executed would kill this task. */
	make_sockets(ends);
	if (send(ends[0], (char *)strtoul(line, NULL, 16) + half, half, MSG_DONTWAIT) <= 0)
		return NOT_TRIED;
	for (long left = recv(ends[1], bytes, half, 0); left > 0; left--)
		stale += bytes[left - 1] != 0;
	return has_found(stale,
			 "the number of stale bytes in the unused half of the [uprobes] page");
}
#endif
