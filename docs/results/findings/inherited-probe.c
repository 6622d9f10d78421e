// An inherited uprobe event makes fork(2) fail in the task that it watches. It needs root.
// Build with "cc -O2". Exits with 1 if the fault shows, 0 if not, and 125 if it cannot tell.
#define _GNU_SOURCE
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
  // The offset is of the ELF header, so the probe never fires.
  char path[] = "/proc/self/exe";
  struct perf_event_attr attr = {
      .size = sizeof attr, .inherit = 1, .uprobe_path = (unsigned long)path, .disabled = 1};
  FILE* type = fopen("/sys/bus/event_source/devices/uprobe/type", "r");
  if (!type || fscanf(type, "%u", &attr.type) != 1) errx(125, "there is no uprobe PMU");
  if (syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) < 0) err(125, "perf_event_open");
  memset(path, 0, sizeof path);
  __asm__ volatile("" : : "r"(path) : "memory");
  const pid_t child = fork();
  if (child < 0) err(1, "expected a child, but fork failed");
  if (child == 0) _exit(0);
  waitpid(child, NULL, 0);
  puts("fork gave a child, as expected");
  return 0;
}
