// On x86, the branch filter of the event that was added last applies to every event on the CPU.
// Build with "cc -O2". Exits with 1 if the fault shows, 0 if not, and 125 if it cannot tell.
#define _GNU_SOURCE
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((noinline)) static void callee(void) { __asm__ volatile(""); }

static int open_with_filter(unsigned long long kind) {
  struct perf_event_attr attr = {.size = sizeof attr,
                                 .config = PERF_COUNT_HW_INSTRUCTIONS,
                                 .sample_period = 100000,
                                 .sample_type = PERF_SAMPLE_BRANCH_STACK,
                                 .exclude_kernel = 1,
                                 .branch_sample_type = kind | PERF_SAMPLE_BRANCH_USER};
  const int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
  if (fd < 0) err(125, "perf_event_open");
  return fd;
}

int main(void) {
  const int fd = open_with_filter(PERF_SAMPLE_BRANCH_ANY_CALL);
  struct perf_event_mmap_page* page =
      mmap(NULL, 2 * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (page == MAP_FAILED) err(125, "mmap");
  open_with_filter(PERF_SAMPLE_BRANCH_COND);
  for (int turn = 0; turn < 100000; ++turn) callee();
  ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);

  const struct {
    struct perf_event_header header;
    unsigned long long count;
    struct perf_branch_entry entries[];
  }* first = (void*)((char*)page + page->data_offset);
  if (first->header.type != PERF_RECORD_SAMPLE) errx(125, "the first record is no sample");
  unsigned long long calls = 0;
  for (size_t i = 0; i < first->count; ++i) calls += first->entries[i].to == (size_t)callee;
  printf("expected a stack of calls, and saw %llu among %llu entries\n", calls, first->count);
  return calls == 0;
}
