// In an arm64 kernel built with -Os, the call chain of a context switch starts at a dead frame.
// It needs perf_event_paranoid 1 or less, and can make the kernel warn: run it in a guest.
// Build with "cc -O2". Exits with 1 if the fault shows, 0 if not, and 125 if it cannot tell.
#define _GNU_SOURCE
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
  struct perf_event_attr attr = {.size = sizeof attr,
                                 .type = PERF_TYPE_SOFTWARE,
                                 .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
                                 .sample_period = 1,
                                 .sample_type = PERF_SAMPLE_CALLCHAIN,
                                 .exclude_callchain_user = 1};
  const int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
  if (fd < 0) err(125, "perf_event_open");
  const struct perf_event_mmap_page* page =
      mmap(NULL, 2 * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (page == MAP_FAILED) err(125, "mmap");
  usleep(10000);
  if (page->data_head == 0) errx(125, "a sleep gave no sample");
  // After the header comes the chain's length, which takes in PERF_CONTEXT_KERNEL.
  const long long frames = ((const long long*)((const char*)page + page->data_offset))[1] - 1;
  printf("expected at least 4 frames from the scheduler to the system call, and saw %lld\n",
         frames);
  return frames < 4;
}
