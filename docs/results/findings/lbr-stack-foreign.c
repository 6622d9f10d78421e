// After a task that has stopped its own event, an LBR call stack holds the calls of that task.
// Build with "cc -O2". Exits with 1 if the fault shows, 0 if not, and 125 if it cannot tell.
#define _GNU_SOURCE
#include <err.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int open_call_stack(void) {
  struct perf_event_attr attr = {
      .size = sizeof attr,
      .config = PERF_COUNT_HW_INSTRUCTIONS,
      .sample_period = 1000000,
      .sample_type = PERF_SAMPLE_BRANCH_STACK,
      .exclude_kernel = 1,
      .branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_USER};
  const int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
  if (fd < 0) err(125, "perf_event_open");
  return fd;
}

// Only the child calls this, so many times over that the parent's returns do not undo it.
__attribute__((noinline)) static void stop_in_child(int fd, int depth) {
  if (depth > 0) stop_in_child(fd, depth - 1);
  if (depth == 0) ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
  __asm__ volatile("");
}

int main(void) {
  cpu_set_t one = {0};
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  const int fd = open_call_stack();
  struct perf_event_mmap_page* page =
      mmap(NULL, 2 * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (page == MAP_FAILED) err(125, "mmap");
  if (fork() == 0) {
    stop_in_child(open_call_stack(), 10);
    _exit(0);
  }
  wait(NULL);
  for (volatile int turn = 0; turn < 1000000; ++turn) continue;
  ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);

  const struct {
    struct perf_event_header header;
    unsigned long long count;
    struct perf_branch_entry entries[];
  }* first = (void*)((char*)page + page->data_offset);
  if (first->header.type != PERF_RECORD_SAMPLE) errx(125, "the first record is no sample");
  unsigned long long foreign = 0;
  for (size_t i = 0; i < first->count; ++i)
    foreign += first->entries[i].to == (size_t)stop_in_child;
  printf("expected none of the child's calls, and saw %llu among %llu entries\n", foreign,
         first->count);
  return foreign > 0;
}
