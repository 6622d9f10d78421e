// With the largest stack dump and the interrupt registers, a sample's size wraps around.
// Build with "cc -O2". Exits with 1 if the fault shows, 0 if not, and 125 if it cannot tell.
#define _GNU_SOURCE
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
  const long page = sysconf(_SC_PAGESIZE);
  struct perf_event_attr attr = {.size = sizeof attr,
                                 .type = PERF_TYPE_SOFTWARE,
                                 .config = PERF_COUNT_SW_PAGE_FAULTS,
                                 .sample_period = 1,
                                 .sample_type = PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR,
                                 .sample_stack_user = 65528,
                                 .sample_regs_intr = 0xff,
                                 .disabled = 1,
                                 .exclude_kernel = 1};
  const int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
  if (fd < 0) err(125, "perf_event_open");
  char* ring = mmap(NULL, page + (256 << 10), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  volatile char* fresh = mmap(NULL, page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (ring == MAP_FAILED || fresh == MAP_FAILED) err(125, "mmap");
  ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
  *fresh = 1;
  ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);

  const struct perf_event_header* first = (void*)(ring + page);
  if (first->type != PERF_RECORD_SAMPLE) errx(125, "there is no sample");
  const __u64 dump = *(const __u64*)(first + 1);
  printf("expected a size above the dump's %llu bytes, and saw %u\n", (unsigned long long)dump,
         first->size);
  return first->size < dump;
}
