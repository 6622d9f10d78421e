// On x86 a throttled event that is moved to another counter goes on from that counter's value.
// Build with "cc -O2", and run it on Ice Lake or later with kernel.perf_event_max_sample_rate at
// 2000. Exits with 1 if the fault shows, 0 if not, and 125 if it cannot tell.
#define _GNU_SOURCE
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_instructions(unsigned long long period, int precise_ip) {
  struct perf_event_attr attr = {.size = sizeof attr,
                                 .config = PERF_COUNT_HW_INSTRUCTIONS,
                                 .sample_period = period,
                                 .pinned = !precise_ip,
                                 .exclude_kernel = 1,
                                 .precise_ip = precise_ip};
  const int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
  if (fd < 0) err(125, "perf_event_open");
  return fd;
}

int main(void) {
  const int fd = open_instructions(10000, 0);
  for (int round = 0; round < 20; ++round) {
    for (volatile int turn = 0; turn < 100000; ++turn) continue;
    // This one needs the first fixed counter, which the throttled event has.
    const int neighbour = open_instructions(1 << 30, 3);
    for (volatile int turn = 0; turn < 300000; ++turn) continue;
    close(neighbour);
    close(open_instructions(1 << 30, 1));
  }
  unsigned long long count = 0;
  if (read(fd, &count, sizeof count) != sizeof count) errx(125, "the event has no counter");
  printf("expected under 100 million instructions, and saw %llu\n", count);
  return count > 100000000;
}
