
#include "tools/reproduce/c_text.h"

namespace pmucheck {
namespace {

/// A part is printed if a later one, or main, has its name. So is a line after "?NAME ".
struct Part {
  const char* name;
  const char* text;
};

std::vector<Part> variables() {
  return {
      {"job",
       "static struct { void (*who)(void), (*work)(long); long tasks, count, word, signals, fd; } "
       "*job;"},
      {"child", "static int child, fd[MOST_CPUS][EVENTS], targets = 1, step, failed;"},
      {"cpus", "static int cpus, cpu[MOST_CPUS];"},
      {"ring", "static struct perf_event_mmap_page *ring[MOST_CPUS];"}};
}

std::vector<Part> helpers_and_workloads() {
  return {{"expect", R"(
static void expect(const char *what, long seen, long least, long most) {
	int ok = seen >= least && (most == ANY || seen <= most);
	printf("%-5s job %d: %s: saw %ld, expected %ld", ok ? "ok" : "WRONG", step, what, seen, least);
	printf(most == ANY ? " or more\n" : most > least ? " to %ld\n" : "\n", most);
	failed |= !ok;
})"},
          {"number_in", R"(
static long number_in(const char *path) {
	long number;
	FILE *file = fopen(path, "r");
	if (!file || fscanf(file, "%ld", &number) != 1) err(125, "%s", path);
	return number;
})"},
          {"GETPPID_SYMBOL", R"(
#define PLATFORM (*(char *)getauxval(AT_PLATFORM)) /* x86_64, aarch64, z15 or power9 */
#define GETPPID_SYMBOL (PLATFORM == 'x' ? "__x64_sys_getppid" : PLATFORM == 'a' ? \
	"__arm64_sys_getppid" : PLATFORM == 'z' ? "__s390x_sys_getppid" : "sys_getppid"))"},
          {"now_ns", R"(
static long now_ns(clockid_t clock) {
	struct timespec time;
	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
})"},
          {"leave_gap", R"(
/* What an overflow sets off comes a moment later, by irq_work. */
static void leave_gap(void) {
	for (long end = now_ns(CLOCK_MONOTONIC) + GAP_NS; now_ns(CLOCK_MONOTONIC) < end;) continue;
})"},
          {"take_faults", R"(
static void take_faults(long count) {
	char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (; count > 0; count--) *page = 1, madvise(page, 1, MADV_DONTNEED)$GAP;
})"},
          {"write_word", R"(
static void write_word(long count) {
	volatile long *page = mmap((void *)0x70000000, 1, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0);
	for (; count > 0; count--) page[job->word] = count$GAP;
})"},
          {"call_getppid", R"(
static void call_getppid(long count) { for (; count > 0; count--) syscall(SYS_getppid)$GAP; })"},
          {"probed", R"(
extern char __executable_start[];
static void probed(void) {}
static void (*volatile probed_pointer)(void) = probed;)"},
          {"call_probed", R"(
static void call_probed(long count) { for (; count > 0; count--) probed_pointer()$GAP; })"},
          {"count_to", R"(
static void count_to(long count) { for (volatile long i = 0; i < count; i++) continue; })"},
          {"spin_ms", R"(
static void spin_ms(long ms) {
	long end = now_ns(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000;
	while (now_ns(CLOCK_THREAD_CPUTIME_ID) < end) count_to(20000);
})"},
          {"sleep_us", R"(
static void sleep_us(long us) { usleep(us); })"}};
}

std::vector<Part> tasks() {
  return {{"itself", R"(
static void itself(void) { job->work(job->count); })"},
          {"in_threads", R"(
static void *thread_main(void *unused) { return itself(), unused; }
static void in_threads(void) {
	pthread_t thread;
	if (pthread_create(&thread, NULL, thread_main, NULL) || pthread_join(thread, NULL)) _exit(1);
})"},
          {"in_children", R"(
static void in_children(void) { if (fork() == 0) itself(), _exit(0); else wait(NULL); })"},
          {"in_resident", R"(
/* A grandchild that lives on between its jobs. */
static void in_resident(void) {
	static int pid;
	if (pid) kill(pid, SIGCONT);
	else if (!(pid = fork())) for (prctl(PR_SET_PDEATHSIG, SIGKILL);; raise(SIGSTOP)) itself();
	waitpid(pid, NULL, WUNTRACED);
})"},
          {"fork_sleeper", R"(
static void fork_sleeper(long outlives) {
	if (!fork()) prctl(PR_SET_PDEATHSIG, outlives ? 0 : SIGKILL), close(1), close(2), sleep(60), _exit(0);
})"},
          {"exit_with", R"(
static void exit_with(long status) { _exit(status); })"},
          {"exec_self", R"(
static void exec_self(long unused) { execl("/proc/self/exe", "child", "work", NULL), _exit(1); })"},
          {"on_signal", R"(
static void on_signal(int number) {
	__atomic_add_fetch(&job->signals, 1, __ATOMIC_RELAXED);
?clone 	ioctl(job->fd, PERF_EVENT_IOC_REFRESH, 1);
})"},
          {"do_jobs", R"(
/* The child is what the events watch. It stops after each job. */
static int do_jobs(void *unused) {
?each_fault,GAP_NS 	leave_gap(); /* a fault in the vDSO is never served if it raises a signal */
?each_fault,!GAP_NS,spin_ms 	spin_ms(0); /* a fault in the vDSO is never served if it raises a signal */
	for (prctl(PR_SET_PDEATHSIG, SIGKILL); kill(getpid(), SIGSTOP) == 0;)
		for (int i = 0; i < job->tasks; i++) job->who();
	return 1;
})"},
          {"choose_cpus", R"(
static void choose_cpus(void) {
	cpu_set_t set;
	sched_getaffinity(0, sizeof(set), &set);
	for (int i = 0; i < CPU_SETSIZE; i++)
		if (cpus == MOST_CPUS) CPU_CLR(i, &set); else if (CPU_ISSET(i, &set)) cpu[cpus++] = i;
	sched_setaffinity(0, sizeof(set), &set);
})"},
          {"migrate_to", R"(
static void migrate_to(int nth) {
	cpu_set_t set = {0};
	CPU_SET(cpu[nth % cpus], &set);
	sched_setaffinity(child, sizeof(set), &set);
})"}};
}

std::vector<Part> ioctls_and_reads() {
  return {{"control", R"(
static void control(int event, unsigned long request, long argument) {
	for (int t = 0; t < targets; t++) if (ioctl(fd[t][event], request, argument)) err(1, "ioctl");
})"},
          {"set_output", R"(
static void set_output(int event, int shared) {
	for (int t = 0; t < targets; t++)
		if (ioctl(fd[t][event], PERF_EVENT_IOC_SET_OUTPUT, shared ? fd[t][0] : -1L)) err(1, "ioctl");
})"},
          {"read_word", R"(
static long read_word(int event, int word) {
	long words[4 + 3 * EVENTS], sum = 0;
	for (int t = 0; t < targets; t++, sum += words[word])
		if (read(fd[t][event], words, sizeof(words)) <= 0) err(125, "read");
	return sum;
})"},
          {"expect_no_drop", R"(
static void expect_no_drop(void) {
	long lost = read_word(0, LOST_WORD);
	expect("lost records", lost, most_lost, ANY);
	most_lost = lost > most_lost ? lost : most_lost;
})"},
          {"hung_up", R"(
static int hung_up(void) {
	struct pollfd watched = {fd[0][0], POLLIN};
	return poll(&watched, 1, 0) > 0 && watched.revents & POLLHUP;
})"},
          {"drain_rings", R"(
static void drain_rings(void) { for (int t = 0; t < targets; t++) ring[t]->data_tail = ring[t]->data_head; })"},
          {"new_samples", R"(
static long new_samples(int t) {
	static __u64 next[MOST_CPUS];
	long found = 0, head = __atomic_load_n(&ring[t]->data_head, __ATOMIC_ACQUIRE);
	for (struct perf_event_header *record; next[t] < head; next[t] += record->size) {
		record = (void *)ring[t] + ring[t]->data_offset + next[t] % ring[t]->data_size;
		found += record->type == PERF_RECORD_SAMPLE;
?throttles 		throttles += record->type == PERF_RECORD_THROTTLE;
	}
?samples 	if (next[t] - ring[t]->data_tail > ring[t]->data_size - 1024) errx(125, "the ring is full");
?drains 	ring[t]->data_tail = next[t];
?all_samples 	all_samples += found;
	return found;
})"},
          {"run_job", R"(
static void run_job(void (*who)(void), int tasks, void (*work)(long), long count) {
	static struct rusage usage;
	int status;
	job->who = who, job->tasks = tasks, job->work = work, job->count = count, step++;
?counted 	for (int e = 0; e < EVENTS; e++) counted[e] = -COUNT_OF(e);
?faults 	faults = -usage.ru_minflt - usage.ru_majflt;
?cpu_ns 	wall_ns = -now_ns(CLOCK_MONOTONIC), cpu_ns = -CPU_NS(usage);
	kill(child, SIGCONT), wait4(child, &status, WUNTRACED, &usage);
	if (status != 0 && !WIFSTOPPED(status)) errx(125, "the child has died");
?cpu_ns 	wall_ns += now_ns(CLOCK_MONOTONIC), cpu_ns += CPU_NS(usage);
?counted 	for (int e = 0; e < EVENTS; e++) counted[e] += COUNT_OF(e);
?faults 	faults += usage.ru_minflt + usage.ru_majflt;
?samples 	for (int t = samples = 0; t < targets; t++) samples += new_samples(t);
?!samples,ring 	for (int t = 0; t < targets; t++) new_samples(t);
})"}};
}

std::vector<Part> headers() {
  return {{"err", "err.h"},
          {"fcntl", "fcntl.h"},
          {"HW_BREAKPOINT_W", "linux/hw_breakpoint.h"},
          {"perf_event_attr", "linux/perf_event.h"},
          {"poll", "poll.h"},
          {"pthread_t", "pthread.h"},
          {"cpu_set_t", "sched.h"},
          {"clone", "sched.h"},
          {"printf", "stdio.h"},
          {"getauxval", "sys/auxv.h"},
          {"ioctl", "sys/ioctl.h"},
          {"mmap", "sys/mman.h"},
          {"prctl", "sys/prctl.h"},
          {"rusage", "sys/resource.h"},
          {"syscall", "sys/syscall.h"},
          {"wait4", "sys/wait.h"},
          {"CLOCK_MONOTONIC", "time.h"},
          {"now_ns", "time.h"},
          {"read", "unistd.h"}};
}

/// The identifiers outside strings and comments.
void note_names(std::string_view code, std::set<std::string>& names) {
  std::string name;
  for (size_t i = 0; i < code.size(); ++i) {
    if (std::isalnum(static_cast<unsigned char>(code[i])) != 0 || code[i] == '_') {
      name += code[i];
      continue;
    }
    names.insert(std::exchange(name, ""));
    if (code[i] == '"')
      i = std::min(code.find('"', i + 1), code.size());
    else if (code.substr(i, 2) == "/*")
      i = std::min(code.find("*/", i), code.size());
  }
}

/// A condition is names that must all be in use, or with "!" not.
std::string wanted_lines(const char* text, const std::set<std::string>& names) {
  std::string kept;
  for (std::string line : split(text, '\n')) {
    if (line.starts_with('?')) {
      const size_t end = line.find(' ');
      const bool wanted =
          std::ranges::all_of(split(line.substr(1, end - 1), ','), [&](const std::string& name) {
            return name.starts_with('!') ? !names.contains(name.substr(1)) : names.contains(name);
          });
      if (!wanted) continue;
      line.erase(0, end + 1);
    }
    if (!line.empty()) kept += line + "\n";
  }
  return replace_all(kept, "$GAP", names.contains("GAP_NS") ? ", leave_gap()" : "");
}

}  // namespace

std::string with_its_parts(const std::string& constants, const std::string& main_text,
                           const Strings& traits) {
  std::set<std::string> names(traits.begin(), traits.end());
  note_names(constants + main_text, names);
  const std::set<std::string> asked = names;
  std::string code;
  // Each function comes after those that it calls.
  const auto parts =
      concatenated(concatenated(helpers_and_workloads(), tasks()), ioctls_and_reads());
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    if (!names.contains(part->name)) continue;
    const std::string text = wanted_lines(part->text, asked);
    note_names(text, names);
    // Functions of one line stand together.
    const bool both_short =
        std::ranges::count(text, '\n') == 1 && code.substr(0, code.find('\n')).ends_with('}');
    code.insert(0, text + (both_short ? "" : "\n"));
  }
  std::string front = "#define _GNU_SOURCE\n";
  for (const Part& header : headers()) {
    const std::string line = std::string("#include <") + header.text + ">\n";
    if (names.contains(header.name) && !front.ends_with(line)) front += line;
  }
  front += "\n" + constants;
  for (const Part& variable : variables())
    front += names.contains(variable.name) ? variable.text + std::string("\n") : "";
  const auto declare = [&](const Strings& counts, const char* what) {
    Strings used;
    for (const std::string& count : counts) {
      if (names.contains(split(count, '[')[0])) used.push_back(count);
    }
    if (!used.empty()) front += "static long " + join(used, ", ") + "; /* " + what + " */\n";
  };
  declare({"counted[EVENTS]", "samples", "faults", "cpu_ns", "wall_ns"}, "in the last job");
  declare({"all_samples", "throttles", "most_lost"}, "in all jobs");
  return front + "\n" + code + main_text;
}

}  // namespace pmucheck
