// Does what side-band records tell of, and notes what each of them must say.

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>

#include "base/mapping.h"
#include "scenario/workloads/children.h"
#include "scenario/workloads/self.h"
#include "scenario/workloads/workload.h"

namespace pmucheck {
namespace {

constexpr uint64_t kAny = Notice::kAny;

/// Mappings with gaps between them, so that the kernel merges none.
class Announcer {
 public:
  explicit Announcer(WorkLog& work_log) : work_log_(work_log) {
    if (!arena_) throw_errno("reserve memory");
  }

  void map_program() {
    const Fd program(open("/proc/self/exe", O_RDONLY | O_CLOEXEC));
    const std::string name = std::filesystem::read_symlink("/proc/self/exe").filename();
    // On a stacked file system, device, inode and folder can be those of either layer.
    map(program.get(), 2, PROT_READ | PROT_EXEC, MAP_PRIVATE,
        {.values = {kAny, kAny, kAny}, .name = "/" + name, .build_id = own_build_id()});
  }

  void map_data() {
    const Fd file(static_cast<int>(syscall(SYS_memfd_create, "announced", 0)));
    struct stat facts{};
    if (fstat(file.get(), &facts) != 0) return;
    const Notice notice{.values = {major(facts.st_dev), minor(facts.st_dev), facts.st_ino},
                        .name = "/memfd:announced (deleted)"};
    map(file.get(), 5, PROT_READ | PROT_WRITE, MAP_SHARED, notice);
    map(file.get(), 7, PROT_READ, MAP_PRIVATE, notice);
    map(file.get(), 9, PROT_READ, MAP_SHARED | MAP_LOCKED, notice);
  }

  /// As a compiler of code at run time does.
  void map_anonymous() {
    const Notice notice{.values = {0, 0, 0}, .name = "//anon"};
    char* start = map(-1, 0, PROT_READ | PROT_WRITE, MAP_PRIVATE, notice);
    if (start != nullptr && mprotect(start, kPages * page_size(), PROT_READ | PROT_EXEC) == 0)
      note(start, kAny, PROT_READ | PROT_EXEC, MAP_PRIVATE, notice);
  }

 private:
  static constexpr size_t kPages = 3;

  /// A security policy may refuse any of these, and then no record is due.
  char* map(int fd, size_t first_page, int access, int sharing, const Notice& file) {
    next_ += (kPages + 1) * page_size();
    const size_t offset = first_page * page_size();
    if (mmap(arena_.data() + next_, kPages * page_size(), access,
             sharing | MAP_FIXED | (fd < 0 ? MAP_ANONYMOUS : 0), fd,
             static_cast<off_t>(offset)) == MAP_FAILED)
      return nullptr;
    note(arena_.data() + next_, fd < 0 ? kAny : offset, access, sharing, file);
    return arena_.data() + next_;
  }

  /// `notice` has the file's name, device and inode.
  void note(const char* start, uint64_t offset, int access, int sharing, Notice notice) {
    const bool code = (access & PROT_EXEC) != 0;
    notice.type = abi::record::kMmap2;
    notice.asked_by = code ? abi::flag::kMmap | abi::flag::kMmap2 : abi::flag::kMmapData;
    notice.misc = code ? 0 : abi::misc::kMmapData;
    notice.values.insert(notice.values.begin(),
                         {static_cast<uint64_t>(getpid()), own_tid(),
                          reinterpret_cast<uintptr_t>(start), kPages * page_size(), offset});
    notice.values.insert(notice.values.end(),
                         {kAny, static_cast<uint64_t>(access), static_cast<uint64_t>(sharing)});
    work_log_.add_notice(notice);
  }

  WorkLog& work_log_;
  Mapping arena_{32 * page_size(), MAP_PRIVATE | MAP_ANONYMOUS, -1, nullptr, PROT_NONE};
  size_t next_ = 0;
};

void announce_name(WorkLog& work_log, const char* name) {
  prctl(PR_SET_NAME, name);
  work_log.add_notice({.type = abi::record::kComm,
                       .asked_by = abi::flag::kComm,
                       .values = {static_cast<uint64_t>(getpid()), own_tid()},
                       .name = name});
}

void announce_task(WorkLog& work_log, uint32_t type, std::vector<uint64_t> values) {
  using namespace abi::flag;
  values.push_back(kAny);
  work_log.add_notice(
      {.type = type, .asked_by = kTask | kComm | kMmap | kMmap2 | kMmapData, .values = values});
}

/// Of a task that is in the caller's namespaces.
void announce_namespaces(WorkLog& work_log, uint64_t pid, uint64_t tid) {
  std::vector<uint64_t> values = {pid, tid, kAny};
  for (const char* name : {"net", "uts", "ipc", "pid", "user", "mnt", "cgroup"}) {
    struct stat link{};
    const bool known = stat(fmt::format("/proc/self/ns/{}", name).c_str(), &link) == 0;
    values.insert(values.end(), {known ? link.st_dev : kAny, known ? link.st_ino : kAny});
  }
  work_log.add_notice(
      {.type = abi::record::kNamespaces, .asked_by = abi::flag::kNamespaces, .values = values});
}

/// Records have the pids of the event's own namespace, and not the 1 that this child has inside.
void announce_inner_fork(WorkLog& work_log) {
  const auto inner = static_cast<uint64_t>(fork());
  if (inner == 0) _exit(0);
  if (waitpid(static_cast<pid_t>(inner), nullptr, 0) < 0) return;
  work_log.add_task(static_cast<uint32_t>(inner));
  announce_task(work_log, abi::record::kFork, {inner, own_tid(), inner, own_tid()});
}

void announce_cgroup(WorkLog& work_log) {
  const std::string name = fmt::format("pmucheck-announced-{}", getpid());
  const Path folder = own_cgroup().value_or("/proc") / name;
  if (mkdir(folder.c_str(), 0755) != 0) throw_errno("make the cgroup " + folder.string());
  work_log.add_notice({.type = abi::record::kCgroup,
                       .asked_by = abi::flag::kCgroup,
                       .values = {inode_of(folder)},
                       .name = "/" + name});
  rmdir(folder.c_str());
}

void announce(const Workload& workload, WorkLog& work_log) {
  const auto pid = static_cast<uint64_t>(getpid());
  Announcer mappings(work_log);
  mappings.map_program();
  mappings.map_data();
  announce_name(work_log, "fifteen-letters");

  work_log.add_task(run_threads(1, [&] {
    mappings.map_anonymous();
    announce_name(work_log, "a-thread");
    announce_task(work_log, abi::record::kExit, {pid, kAny, own_tid(), kAny});
  })[0]);
  announce_task(work_log, abi::record::kFork, {pid, pid, work_log.tasks[0], pid});

  Children children;
  const auto child = static_cast<uint32_t>(children.start([&] {
    announce_name(work_log, "child");
    if (unshare(CLONE_NEWUTS | CLONE_NEWPID) == 0) {
      announce_namespaces(work_log, own_tid(), own_tid());
      announce_inner_fork(work_log);
    }
    announce_task(work_log, abi::record::kExit, {own_tid(), pid, own_tid(), pid});
  }));
  children.wait();
  work_log.add_task(child);
  announce_task(work_log, abi::record::kFork, {child, pid, child, pid});
  announce_namespaces(work_log, child, child);
  if (workload["cgroup"] != 0) announce_cgroup(work_log);
}

}  // namespace

WorkloadType announce_workload() {
  return {
      .name = "announce",
      .about =
          "mappings, new names, a thread and a child, for each of which a side-band record is due",
      .parameters = {{"cgroup", 0, 1, "1 makes a cgroup too, and removes it"}},
      .run = announce,
      .starts_tasks = true,
      .announces = true};
}

}  // namespace pmucheck
