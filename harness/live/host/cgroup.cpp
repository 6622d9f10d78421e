#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "live/host/open_event.h"
#include "live/host/tuning.h"
#include "scenario/workloads/self.h"

namespace pmucheck {

Cgroup::Cgroup() {
  const auto own = own_cgroup();
  if (!own) {
    throw Unsupported("perf events do not go by a mounted cgroup2 hierarchy here",
                      "mount cgroup2, and leave perf_event out of any cgroup v1 mount");
  }
  folder_ = *own / fmt::format("pmucheck-{}", getpid());
  for (const Path& folder : {folder_, folder_ / "below"}) {
    if (mkdir(folder.c_str(), 0755) == 0 || errno == EEXIST) continue;
    const std::string cause = errno_text(errno);
    remove();
    throw Unsupported(fmt::format("--tune-system cannot make {}: {}", folder.string(), cause),
                      "run as root, with the cgroup2 hierarchy writable");
  }
  fd_ = open_folder("inside");
  const Attr dummy{
      .type = abi::type::kSoftware, .config = abi::software::kDummy, .flags = abi::flag::kDisabled};
  const auto cpu = static_cast<int>(allowed_cpus().at(0));
  if (try_open(dummy, {fd(), cpu, true}) || !try_open(dummy, {-1, cpu})) return;
  remove();
  // The kernel gives perf_event to new cgroups only once the root's controllers have been changed.
  throw Unsupported("a new cgroup has no perf_event controller",
                    "use a kernel with CONFIG_CGROUP_PERF, and enable any controller in the root's "
                    "cgroup.subtree_control");
}

std::string Cgroup::name() const {
  Path root = folder_;
  while (std::filesystem::exists(root.parent_path() / "cgroup.procs")) root = root.parent_path();
  return folder_.lexically_relative(root);
}

Cgroup::~Cgroup() { remove(); }

void Cgroup::remove() const {
  rmdir((folder_ / "below").c_str());
  rmdir(folder_.c_str());
}

Path Cgroup::folder_of(const std::string& place) const {
  if (place == "below") return folder_ / place;
  return place == "outside" ? folder_.parent_path() : folder_;
}

Fd Cgroup::open_folder(const std::string& place) const {
  return Fd(open(folder_of(place).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

void Cgroup::move(int pid, const std::string& place) const {
  const Path list = folder_of(place) / "cgroup.procs";
  const Fd file(open(list.c_str(), O_WRONLY | O_CLOEXEC));
  write_all(file.get(), std::to_string(pid), list);
}

}  // namespace pmucheck
