/* Exactly 2 instructions a turn. With a second argument, RDPMC measures them too. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void loop(unsigned long turns) {
#ifdef __s390x__
  asm volatile("0: aghi %0,-1; jne 0b" : "+d"(turns) : : "cc");
#else
  asm volatile("0: dec %0; jnz 0b" : "+r"(turns) : : "cc");
#endif
}

#ifdef __x86_64__
static int loop_under_rdpmc(unsigned long turns) {
  struct perf_event_attr attr = {
      .size = sizeof attr, .config = PERF_COUNT_HW_INSTRUCTIONS, .exclude_kernel = 1};
  const int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
  const volatile struct perf_event_mmap_page* page = mmap(0, 4096, PROT_READ, MAP_SHARED, fd, 0);
  if (page == MAP_FAILED || !page->cap_user_rdpmc) return 1;
  const unsigned long long before = __builtin_ia32_rdpmc(page->index - 1);
  loop(turns);
  printf("rdpmc %llu\n", __builtin_ia32_rdpmc(page->index - 1) - before);
  return 0;
}
#endif

int main(int argc, char** argv) {
#ifdef __x86_64__
  if (argc > 2) return loop_under_rdpmc(strtoul(argv[1], 0, 0));
#endif
  loop(strtoul(argv[1], 0, 0));
  return 0;
}
