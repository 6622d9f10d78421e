#ifndef PRINTED
/* A ring that the kernel overwrites, and which holds nothing but samples of one size. */
#endif

#ifndef WITHOUT_map_read_only
static const struct perf_event_mmap_page *read_only_ring;

static void map_read_only(long bytes)
{
	read_only_ring = mmap(NULL, getpagesize() + bytes, PROT_READ, MAP_SHARED, fds[0][0], 0);
	if (read_only_ring == MAP_FAILED)
		err(125, "cannot map a ring");
}

/* The nth newest record, or NULL unless it is a sample of this size. */
static const struct perf_event_header *nth_newest(long nth, long size)
{
	static __u64 copy[8192];
	const struct perf_event_header *record = (void *)copy;
	const char *data = (const char *)read_only_ring + read_only_ring->data_offset;
	__u64 at = read_only_ring->data_head + (attrs[0].write_backward ? nth : -nth - 1) * size;

	for (long i = 0; i < size; i += 8)
		memcpy(&copy[i / 8], data + (at + i) % read_only_ring->data_size, 8);
	return record->type == PERF_RECORD_SAMPLE && record->size == size ? record : NULL;
}

/* The count in each sample numbers it, so the ring shows which samples it has kept. */
static void expect_newest_samples(void)
{
	long size = 8, held = 0, counted = after[0].value, room;
	const struct perf_event_header *record;
	struct sample s;

	while (size < 0xfff8 && size < read_only_ring->data_size && !nth_newest(0, size))
		size += 8;
	room = read_only_ring->data_size / size;
	while (held < room && (record = nth_newest(held, size)) &&
	       !parse_sample(&attrs[0], record, &s) && LEADER_COUNT(&s) == counted - held)
		held++;
	expect("the newest samples in the ring, in order", held, counted < room ? counted : room,
	       room);
	if (counted <= room && !failed)
		skip("the ring did not fill");
}
#endif
