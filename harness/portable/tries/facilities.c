#ifndef PRINTED
/* Programs that hold s390's drivers against what /proc/service_levels says of their facilities. */
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_try_facility_period
static unsigned long service_level(const char *levels, const char *key)
{
	const char *at = levels ? strstr(levels, key) : NULL;

	return at ? strtoul(at + strlen(key), NULL, 10) : 0;
}

/* The driver turns a frequency into whole microseconds, and holds an interval to its range. */
IN_CHILD(try_facility_period)
{
	const char *levels = text_in(path_of(a, "/proc/service_levels"));
	unsigned long least = service_level(levels, "min_rate=");
	unsigned long most = service_level(levels, "max_rate=");
	unsigned long per_us = service_level(levels, "cpu_speed="), due = a->attr.sample_period;
	long rate = number_in(path_of(a, "/proc/sys/kernel/perf_event_max_sample_rate"));
	struct own_event event __cleanup(close_own) = { -1 };
	struct perf_event_attr attr = a->attr;
	struct sample first;

	if (strcmp(a->pmu, "cpum_sf") || !least || !per_us ||
	    (attr.type == PERF_TYPE_HARDWARE && attr.config != PERF_COUNT_HW_CPU_CYCLES))
		return NOT_TRIED;
	if (attr.freq)
		due = 1000000 / attr.sample_freq * per_us;
	due = due < least ? least : due > most ? most : due;
	if (1000000 * per_us / due > (rate < 0 ? 0 : rate))
		return NOT_TRIED;
	attr.sample_type |= PERF_SAMPLE_PERIOD;
	event = open_on_self(a, attr);
	if (event.fd < 0)
		return NOT_PREPARED;
	enable_for(event.fd, work_brstack, (struct work){ .ms = 1 + 2 * due / (1000 * per_us) });
	if (!take_sample(&event, &first))
		return went_wrong("two intervals pass without a sample");
	take_records(&event);
	return has_found(
		difference_of(first.period, due),
		"the difference between the first PERIOD (%s) and the interval that is due (%s)",
		with_commas(first.period), with_commas(due));
}
#endif

#ifndef WITHOUT_try_open_authorised
/* What the LPAR is not authorised for is refused, and the basic counter set opens if it is. */
IN_CHILD(try_open_authorised)
{
	static const struct {
		int first, bit;
	} sets[] = { { 0, 2 }, { 32, 4 }, { 64, 8 }, { 128, 1 } };
	struct perf_event_attr diagnostic = {
		.type = PERF_TYPE_RAW, .config = 0xbd000, .sample_period = 1 << 27, .disabled = 1
	};
	const char *levels = text_in(path_of(a, "/proc/service_levels"));
	const char *key = levels ? strstr(levels, "authorization=") : NULL;
	long type = number_in(pmu_path(a, "cpum_cf", "type"));
	unsigned long granted;

	if (type < 0 || !key)
		return NOT_TRIED;
	granted = strtoul(strchr(key, '=') + 1, NULL, 16);
	for (int i = 0; i < 4; i++) {
		struct perf_event_attr attr = { .type = type,
						.config = sets[i].first,
						.disabled = 1 };
		int opens = could_open(open_perf_event(&attr, 0, -1, -1, 0));

		if (granted & sets[i].bit ? !opens && i == 0 : opens)
			return went_wrong("counter %d %s, and the authorization is 0x%lx",
					  sets[i].first, opens ? "opens" : "is refused", granted);
	}
	if (!strstr(levels, "mode=diagnostic") &&
	    (text_in(pmu_path(a, "cpum_sf", "events/SF_CYCLES_BASIC_DIAG")) ||
	     could_open(open_perf_event(&diagnostic, 0, -1, -1, 0))))
		return went_wrong(
			"diagnostic sampling is not authorised, and is listed in sysfs or opens");
	return ENDS_WITH(0);
}
#endif
