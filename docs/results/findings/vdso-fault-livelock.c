// A signal for each page fault keeps a task at its first fault in the vDSO.
// Build with "cc -O2". Exits with 1 if the fault shows, 0 if not, and 125 if it cannot tell.
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MOST_SIGNALS = 10000 };
static volatile sig_atomic_t signals;
static int fd;

static void on_signal(int number) {
  (void)number;
  if (++signals == MOST_SIGNALS) ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
}

int main(void) {
  struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                 .config = PERF_COUNT_SW_PAGE_FAULTS,
                                 .size = sizeof attr,
                                 .sample_period = 1,
                                 .disabled = 1,
                                 .exclude_kernel = 1};
  struct timespec now;
  fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
  if (fd < 0) err(125, "perf_event_open");
  signal(SIGIO, on_signal);
  if (fcntl(fd, F_SETOWN, getpid()) || fcntl(fd, F_SETFL, O_ASYNC)) err(125, "fcntl");
  ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
  clock_gettime(CLOCK_MONOTONIC, &now);
  ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
  printf("one clock_gettime() raised %d signals, expected a few\n", (int)signals);
  return signals >= MOST_SIGNALS;
}
