#ifndef PRINTED
/* The programs by the names of their calls. */
#include "portable/tries/try.h"

/* clang-format off */
#define PORTABLE_TRIES(X) \
	X(open) X(closes_on_exec) X(fdinfo) X(split_ring) X(join_member) X(map) X(read) \
	X(refresh) X(period) X(set_output) X(set_filter) X(pause_output) X(modify_attributes) \
	X(unknown_ioctl) X(own_output) X(set_bpf) X(read_file) X(write_file) X(pmu_files) \
	X(open_most_precise) X(open_over_threshold) X(find_sw_incr) X(add_members) \
	X(fill_group) X(sample_on_each) X(mix_widths) X(compare_members) X(run_on_each_cpu) \
	X(cross_cores) X(reschedule) X(poll_evicted) X(read_pmc) X(page_index) X(page_width) \
	X(page_capabilities) X(page_offset) X(read_idle_pmcs) X(map_beside_counters) \
	X(count_loop) X(count_beside) X(count_against_plain) X(count_against_leader) \
	X(sample_after_flood) X(poll_running) X(count_undrained) X(count_interrupts) \
	X(count_throttles) X(outlast_throttle) X(change_throttled) X(time_samples) \
	X(count_samples) X(count_exact) X(first_period) X(sample_own_pid) X(sample_inner_task) \
	X(sample_physical) X(sample_after_another) X(sample_in_turns) X(sample_exit) \
	X(defer_chains) X(map_for_two) X(read_uprobe_page) X(trap_data) X(read_forked) \
	X(open_after_fork) X(close_while_forking) X(join_after_exec) X(count_after_exec) \
	X(exec) X(exit) X(churn) X(shuffle) X(signal_each_thread) X(stop_at_counts) \
	X(sample_edges) X(time_edges) X(sample_crossings) X(keep_call_stack) X(follow_frames) \
	X(facility_period) X(open_authorised)
/* clang-format on */

#define DECLARE_TRY(name) struct ending try_##name(const struct attempt *a);
#define ROW_OF_TRY(name) { #name, try_##name },

PORTABLE_TRIES(DECLARE_TRY)

struct ending (*find_try(const char *call))(const struct attempt *)
{
	static const struct {
		const char *name;
		struct ending (*program)(const struct attempt *);
	} rows[] = { PORTABLE_TRIES(ROW_OF_TRY) };
	char name[64];

	snprintf(name, sizeof(name), "%s", call);
	for (char *at = name; *at; at++)
		if (*at == '-')
			*at = '_';
	for (int i = 0; i < sizeof(rows) / sizeof(*rows); i++)
		if (!strcmp(rows[i].name, name))
			return rows[i].program;
	return NULL;
}
#endif
