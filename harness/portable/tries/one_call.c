#ifndef PRINTED
/* Programs that make one system call on the copy. They run in their caller's process. */
#include "portable/tries/support.h"
#endif

#ifndef WITHOUT_prepare_copy
struct copy {
	int fd, is_ready;
#ifndef WITHOUT_setting_mapped_pages
	void *ring;
	long bytes;
#endif
};

#ifndef WITHOUT_move_about
/* Moves a mapping away and back, so that its VMA is opened and closed twice. */
static int move_about(void *ring, long bytes)
{
	void *away = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int flags = MREMAP_MAYMOVE | MREMAP_FIXED;

	if (away == MAP_FAILED)
		return 0;
	if (mremap(ring, bytes, bytes, flags, away) == away &&
	    mremap(away, bytes, bytes, flags, ring) == ring)
		return 1;
	munmap(away, bytes);
	return 0;
}
#endif

static struct copy prepare_copy(const struct attempt *a)
{
	struct copy copy = { open_copy(a) };

	copy.is_ready = copy.fd >= 0;
#ifndef WITHOUT_setting_mapped_pages
	if (copy.is_ready && setting_of(a, "mapped_pages")) {
		copy.bytes = setting_of(a, "mapped_pages") * getpagesize();
		copy.ring = map_pages(copy.fd, setting_of(a, "mapped_pages"));
		copy.is_ready = copy.ring != NULL;
	}
#ifndef WITHOUT_setting_moved
	if (copy.ring && setting_of(a, "moved"))
		copy.is_ready = move_about(copy.ring, copy.bytes);
#endif
#ifndef WITHOUT_setting_unmapped
	if (copy.ring && setting_of(a, "unmapped") && !munmap(copy.ring, copy.bytes))
		copy.ring = NULL;
#endif
#endif
	return copy;
}

static void release_copy(struct copy *copy)
{
#ifndef WITHOUT_setting_mapped_pages
	if (copy->ring)
		munmap(copy->ring, copy->bytes);
#endif
	if (copy->fd >= 0)
		close(copy->fd);
}
#endif

#ifndef WITHOUT_try_open
struct ending try_open(const struct attempt *a)
{
	struct copy copy __cleanup(release_copy) = prepare_copy(a);

	return copy.fd < 0 || copy.is_ready ? call_ends(copy.is_ready) : NOT_PREPARED;
}
#endif

#ifndef WITHOUT_try_closes_on_exec
struct ending try_closes_on_exec(const struct attempt *a)
{
	struct copy copy __cleanup(release_copy) = prepare_copy(a);

	if (!copy.is_ready)
		return NOT_PREPARED;
	return ENDS_WITH(fcntl(copy.fd, F_GETFD) & FD_CLOEXEC ? 0 : EINVAL);
}
#endif

#ifndef WITHOUT_try_fdinfo
/* The fdinfo of older kernels has no perf_event_attr lines, and so agrees. */
struct ending try_fdinfo(const struct attempt *a)
{
	static const char *const names[] = { "type", "config", "config1", "config2" };
	__u64 due[] = { a->attr.type, a->attr.config, a->attr.config1, a->attr.config2 };
	struct copy copy __cleanup(release_copy) = prepare_copy(a);
	char line[256], name[32], value[32];
	int error = 0;
	FILE *file;

	if (!copy.is_ready)
		return NOT_PREPARED;
	snprintf(line, sizeof(line), "/proc/self/fdinfo/%d", copy.fd);
	file = fopen(line, "re");
	while (file && fgets(line, sizeof(line), file)) {
		if (sscanf(line, "perf_event_attr.%31[^:]:%31s", name, value) != 2)
			continue;
		for (int i = 0; i < 4; i++)
			if (!strcmp(name, names[i]) && strtoull(value, NULL, 0) != due[i])
				error = EINVAL;
	}
	if (file)
		fclose(file);
	return ENDS_WITH(error);
}
#endif

#ifndef WITHOUT_try_split_ring
struct ending try_split_ring(const struct attempt *a)
{
	struct copy copy __cleanup(release_copy) = prepare_copy(a);
	char *ring = copy.is_ready ? map_pages(copy.fd, 3) : NULL;
	struct ending ending;

	if (!ring)
		return NOT_PREPARED;
	ending = call_ends(!munmap(ring + getpagesize(), getpagesize()));
	munmap(ring, 3L * getpagesize());
	return ending;
}
#endif

#ifndef WITHOUT_try_join_member
struct ending try_join_member(const struct attempt *a)
{
	struct copy copy __cleanup(release_copy) = prepare_copy(a);
	struct perf_event_attr member = member_attr(a);
	int first __cleanup(close_fd) = -1;

	if (!copy.is_ready)
		return NOT_PREPARED;
	first = open_at_target(a, &member, copy.fd);
	return call_ends(first >= 0 && could_open(open_at_target(a, &member, first)));
}
#endif

#ifndef WITHOUT_try_map
struct ending try_map(const struct attempt *a)
{
	struct copy copy __cleanup(release_copy) = prepare_copy(a);
	unsigned long bytes = setting_of(a, "pages") * getpagesize();
	void *ring;

	if (!copy.is_ready)
		return NOT_PREPARED;
	ring = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
		    setting_of(a, "private") ? MAP_PRIVATE : MAP_SHARED, copy.fd,
		    setting_of(a, "offset") * getpagesize());
	if (ring != MAP_FAILED)
		munmap(ring, bytes);
	return call_ends(ring != MAP_FAILED);
}
#endif

#ifndef WITHOUT_try_read
struct ending try_read(const struct attempt *a)
{
	struct copy copy __cleanup(release_copy) = prepare_copy(a);
	unsigned long bytes = setting_of(a, "value");
	char room[getpagesize()];

	if (!copy.is_ready)
		return NOT_PREPARED;
	return call_ends(read(copy.fd, room, bytes < sizeof(room) ? bytes : sizeof(room)) >= 0);
}
#endif

#ifndef WITHOUT_ioctl_on_copy
static struct ending ioctl_on_copy(const struct attempt *a, unsigned long request, long argument)
{
	struct copy copy __cleanup(release_copy) = prepare_copy(a);

	return copy.is_ready ? call_ends(ioctl(copy.fd, request, argument) >= 0) : NOT_PREPARED;
}
#endif

#ifndef WITHOUT_try_refresh
struct ending try_refresh(const struct attempt *a)
{
	return ioctl_on_copy(a, PERF_EVENT_IOC_REFRESH, setting_of(a, "value"));
}
#endif

#ifndef WITHOUT_try_period
struct ending try_period(const struct attempt *a)
{
	__u64 period = setting_of(a, "value");

	return ioctl_on_copy(a, PERF_EVENT_IOC_PERIOD, (long)&period);
}
#endif

#ifndef WITHOUT_try_set_output
struct ending try_set_output(const struct attempt *a)
{
	return ioctl_on_copy(a, PERF_EVENT_IOC_SET_OUTPUT,
			     has_setting(a, "value") ? setting_of(a, "value") : a->first_fd);
}
#endif

#ifndef WITHOUT_try_set_filter
struct ending try_set_filter(const struct attempt *a)
{
	return ioctl_on_copy(a, PERF_EVENT_IOC_SET_FILTER, (long)"no_such_field == 1");
}
#endif

#ifndef WITHOUT_try_pause_output
struct ending try_pause_output(const struct attempt *a)
{
	return ioctl_on_copy(a, PERF_EVENT_IOC_PAUSE_OUTPUT, setting_of(a, "value"));
}
#endif

#ifndef WITHOUT_try_modify_attributes
struct ending try_modify_attributes(const struct attempt *a)
{
	struct perf_event_attr attr = a->attr;

	attr.size = sizeof(attr);
	return ioctl_on_copy(a, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, (long)&attr);
}
#endif

#ifndef WITHOUT_try_unknown_ioctl
struct ending try_unknown_ioctl(const struct attempt *a)
{
	return ioctl_on_copy(a, _IO('$', 0xff), 0);
}
#endif

#ifndef WITHOUT_ioctl_with_own_fd
static struct ending ioctl_with_own_fd(const struct attempt *a, unsigned long request)
{
	struct copy copy __cleanup(release_copy) = prepare_copy(a);

	return copy.is_ready ? call_ends(ioctl(copy.fd, request, (long)copy.fd) >= 0)
			     : NOT_PREPARED;
}
#endif

#ifndef WITHOUT_try_own_output
struct ending try_own_output(const struct attempt *a)
{
	return ioctl_with_own_fd(a, PERF_EVENT_IOC_SET_OUTPUT);
}
#endif

#ifndef WITHOUT_try_set_bpf
struct ending try_set_bpf(const struct attempt *a)
{
	return ioctl_with_own_fd(a, PERF_EVENT_IOC_SET_BPF);
}
#endif
