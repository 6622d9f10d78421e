// A uprobe event with enable_on_exec counts nothing when an ioctl enables it. It needs root.
// Build with "cc -O2". Exits with 1 if the fault shows, 0 if not, and 125 if it cannot tell.
#define _GNU_SOURCE
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

extern char __executable_start[];

__attribute__((noinline)) static void probed(void) { __asm__ volatile("nop"); }

static long long count_of_ten_calls(int enable_on_exec) {
  struct perf_event_attr attr = {.size = sizeof attr,
                                 .disabled = 1,
                                 .enable_on_exec = enable_on_exec,
                                 .uprobe_path = (unsigned long)"/proc/self/exe",
                                 .probe_offset = (char*)probed - __executable_start};
  FILE* type = fopen("/sys/bus/event_source/devices/uprobe/type", "r");
  if (!type || fscanf(type, "%u", &attr.type) != 1) errx(125, "there is no uprobe PMU");
  const int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
  if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) != 0) err(125, "perf_event_open");
  for (int i = 0; i < 10; i++) probed();
  long long count;
  if (read(fd, &count, sizeof count) != sizeof count) err(125, "read");
  close(fd);
  return count;
}

int main(void) {
  const long long with = count_of_ten_calls(1);
  if (count_of_ten_calls(0) != 10) errx(125, "a plain uprobe does not count either");
  printf("expected a count of 10, and saw %lld\n", with);
  return with != 10;
}
