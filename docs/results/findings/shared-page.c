// An event that is redirected to another's ring writes its own count into that one's mapped page.
// Build with "cc -O2". Exits with 1 if the fault shows, 0 if not, and 125 if it cannot tell.
#define _GNU_SOURCE
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_event(int config, int leader) {
  struct perf_event_attr attr = {
      .size = sizeof attr, .type = PERF_TYPE_SOFTWARE, .config = config, .exclude_kernel = 1};
  const int fd = syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
  if (fd < 0) err(125, "perf_event_open");
  return fd;
}

// A schedule-in writes the page.
static long long count_in(const volatile struct perf_event_mmap_page* page) {
  usleep(10000);
  return page->offset;
}

int main(void) {
  const int clock = open_event(PERF_COUNT_SW_TASK_CLOCK, -1);
  const int dummy = open_event(PERF_COUNT_SW_DUMMY, clock);
  const void* page = mmap(NULL, 2 * getpagesize(), PROT_READ, MAP_SHARED, clock, 0);
  if (page == MAP_FAILED) err(125, "mmap");
  const long long before = count_in(page);
  if (before == 0) errx(125, "the page has no count even while the ring is not shared");
  if (ioctl(dummy, PERF_EVENT_IOC_SET_OUTPUT, clock) != 0) err(125, "SET_OUTPUT");
  const long long after = count_in(page);
  printf("expected a count of %lld or more in the clock's page, and saw %lld\n", before, after);
  return after < before;
}
