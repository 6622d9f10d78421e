#ifndef PRINTED
/* Programs that hold what a PMU says in sysfs against what it does. */
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_try_read_file
IN_CHILD(try_read_file)
{
	const char *held = text_in(pmu_path(a, a->pmu, a->file));

	if (!held)
		return ENDS_WITH(ENOENT);
	if (a->text && *a->text && fnmatch(a->text, held, 0))
		return went_wrong("the file holds '%s'", held);
	return ENDS_WITH(0);
}
#endif

#ifndef WITHOUT_try_write_file
/* The file is to hold the text if it takes it, and else what it held. That is then put back. */
IN_CHILD(try_write_file)
{
	const char *path = pmu_path(a, a->pmu, a->file), *text = a->text ? a->text : "";
	const char *before = text_in(path), *after;
	int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
	struct ending ending;

	if (!before || fd < 0)
		return NOT_TRIED;
	ending = call_ends(pwrite(fd, text, strlen(text), 0) > 0);
	after = text_in(path);
	call_ends(pwrite(fd, before, strlen(before), 0) > 0);
	after = after ? after : "";
	if (strcmp(after, ending.error ? before : text))
		return went_wrong("the file held '%s', and then holds '%s'", before, after);
	return ending;
}
#endif

#ifndef WITHOUT_try_pmu_files
IN_CHILD(try_pmu_files)
{
	static const char *const folders[] = { "caps", "events", "format" };
	char **pmus = names_in(pmu_path(a, "", "")), file[300];

	for (char **pmu = pmus; *pmu; pmu++)
		if (!text_in(pmu_path(a, *pmu, "type")))
			return went_wrong("the PMU %s has no file 'type' in sysfs", *pmu);
	for (char **pmu = pmus; *pmu; pmu++) {
		for (int i = 0; i < 3 && is_core_pmu(a, *pmu); i++) {
			for (char **name = names_in(pmu_path(a, *pmu, folders[i])); *name; name++) {
				snprintf(file, sizeof(file), "%s/%s", folders[i], *name);
				if (!text_in(pmu_path(a, *pmu, file)))
					return went_wrong("%s/%s cannot be read", *pmu, file);
			}
		}
	}
	return *pmus ? ENDS_WITH(0) : NOT_TRIED;
}
#endif

#ifndef WITHOUT_try_open_most_precise
IN_CHILD(try_open_most_precise)
{
	long most = number_in(pmu_path(a, a->pmu, "caps/max_precise"));
	struct perf_event_attr attr = a->attr;

	if (most < 0)
		return NOT_TRIED;
	for (int level = 0; level <= 3; level++) {
		attr.precise_ip = level;
		if (could_open(open_at_target(a, &attr, -1)) != (level <= most))
			return went_wrong("caps/max_precise is %ld, and a precise_ip of %d %s",
					  most, level, level <= most ? "is refused" : "opens");
	}
	return ENDS_WITH(0);
}
#endif

#ifndef WITHOUT_try_open_over_threshold
/* Arm has the threshold in bits 5 to 16 of config1. */
IN_CHILD(try_open_over_threshold)
{
	long most = number_in(pmu_path(a, a->pmu, "caps/threshold_max"));
	struct perf_event_attr attr = a->attr;

	if (most < 0 || most >= 0xfff)
		return NOT_TRIED;
	attr.config1 |= (most + 1) << 5;
	return call_ends(could_open(open_at_target(a, &attr, -1)));
}
#endif

#ifndef WITHOUT_try_find_sw_incr
/* Only a write to PMSWINC raises that event, which the kernel lets no task make. */
IN_CHILD(try_find_sw_incr)
{
	if (!access(pmu_path(a, a->pmu, "events/sw_incr"), F_OK))
		return went_wrong("sysfs lists sw_incr, which never counts");
	return ENDS_WITH(0);
}
#endif
