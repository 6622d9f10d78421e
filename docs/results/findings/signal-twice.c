// With wakeup_events, each overflow in a thread that inherited the event sends two signals.
// Build with "cc -O2 -pthread". Exits with 1 if the fault shows, 0 if not, and 125 if it cannot
// tell.
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void* fault_slowly(void* unused) {
  char* pages = mmap(NULL, 50 * getpagesize(), PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) err(125, "mmap");
  for (int i = 0; i < 50; i++) {
    pages[i * getpagesize()] = 1;
    usleep(1000);
  }
  return unused;
}

int main(void) {
  // An inherited event has a ring only if it is bound to a CPU.
  const int cpu = sched_getcpu();
  cpu_set_t cpus = {0};
  CPU_SET(cpu, &cpus);
  if (sched_setaffinity(0, sizeof cpus, &cpus) != 0) err(125, "sched_setaffinity");
  sigset_t queued;
  sigemptyset(&queued);
  sigaddset(&queued, SIGRTMIN);
  sigprocmask(SIG_BLOCK, &queued, NULL);

  struct perf_event_attr attr = {.size = sizeof attr,
                                 .type = PERF_TYPE_SOFTWARE,
                                 .config = PERF_COUNT_SW_PAGE_FAULTS,
                                 .sample_period = 1,
                                 .wakeup_events = 1,
                                 .disabled = 1,
                                 .inherit = 1,
                                 .exclude_kernel = 1};
  const int fd = syscall(SYS_perf_event_open, &attr, 0, cpu, -1, 0);
  if (fd < 0 || mmap(NULL, 9 * getpagesize(), PROT_READ, MAP_SHARED, fd, 0) == MAP_FAILED ||
      fcntl(fd, F_SETSIG, SIGRTMIN) || fcntl(fd, F_SETOWN, getpid()) ||
      fcntl(fd, F_SETFL, O_ASYNC) || ioctl(fd, PERF_EVENT_IOC_ENABLE, 0))
    err(125, "opening the event");
  // A second event keeps the kernel from swapping the two threads' events at a switch.
  struct perf_event_attr dummy = {.size = sizeof dummy,
                                  .type = PERF_TYPE_SOFTWARE,
                                  .config = PERF_COUNT_SW_DUMMY,
                                  .exclude_kernel = 1};
  if (syscall(SYS_perf_event_open, &dummy, 0, -1, -1, 0) < 0) err(125, "opening the dummy");

  pthread_t thread;
  if (pthread_create(&thread, NULL, fault_slowly, NULL) != 0) errx(125, "there is no thread");
  pthread_join(thread, NULL);
  ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
  long long overflows, signals = 0;
  if (read(fd, &overflows, sizeof overflows) != sizeof overflows) err(125, "read");
  while (sigtimedwait(&queued, NULL, &(struct timespec){0, 50000000}) > 0) signals++;
  printf("expected at most %lld signals, one for each overflow, and saw %lld\n", overflows,
         signals);
  return signals > overflows;
}
