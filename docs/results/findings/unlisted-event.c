// A CPU's event that asks for NAMESPACES records alone gets none. It needs root.
// Build with "cc -O2". Exits with 1 if the fault shows, 0 if not, and 125 if it cannot tell.
#define _GNU_SOURCE
#include <err.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int records_of_an_unshare(int cpu, int comm) {
  struct perf_event_attr attr = {.size = sizeof attr,
                                 .type = PERF_TYPE_SOFTWARE,
                                 .config = PERF_COUNT_SW_DUMMY,
                                 .comm = comm,
                                 .namespaces = 1};
  const int fd = syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0);
  if (fd < 0) err(125, "perf_event_open");
  const struct perf_event_mmap_page* page =
      mmap(NULL, 9 * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (page == MAP_FAILED || unshare(CLONE_NEWUTS) != 0) err(125, "mmap or unshare");
  int records = 0;
  for (unsigned long at = 0, head = page->data_head; at < head;) {
    const struct perf_event_header* record =
        (const void*)((const char*)page + page->data_offset + at);
    records += record->type == PERF_RECORD_NAMESPACES;
    at += record->size;
  }
  return records;
}

int main(void) {
  const int cpu = sched_getcpu();
  cpu_set_t cpus = {0};
  CPU_SET(cpu, &cpus);
  if (sched_setaffinity(0, sizeof cpus, &cpus) != 0) err(125, "sched_setaffinity");
  const int alone = records_of_an_unshare(cpu, 0);
  if (records_of_an_unshare(cpu, 1) == 0) errx(125, "there is no record beside 'comm' either");
  printf("expected a NAMESPACES record, and saw %d\n", alone);
  return alone == 0;
}
