#include "scenario/workloads/self.h"

#include <elf.h>
#include <link.h>
#include <linux/capability.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cstring>
#include <span>

#include "base/error.h"

namespace pmucheck {
namespace {

dl_phdr_info loaded_program() {
  dl_phdr_info program{};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* first) {
        *static_cast<dl_phdr_info*>(first) = *info;
        return 1;
      },
      &program);
  return program;
}

}  // namespace

uint32_t own_tid() { return static_cast<uint32_t>(syscall(SYS_gettid)); }

uint64_t faults_of(int who) {
  rusage used{};
  getrusage(who, &used);
  return static_cast<uint64_t>(used.ru_minflt + used.ru_majflt);
}

uint64_t offset_in_program(const void* address) {
  const dl_phdr_info program = loaded_program();
  const uintptr_t linked = reinterpret_cast<uintptr_t>(address) - program.dlpi_addr;
  for (const auto& segment : std::span(program.dlpi_phdr, program.dlpi_phnum)) {
    if (segment.p_type == PT_LOAD && linked - segment.p_vaddr < segment.p_filesz)
      return linked - segment.p_vaddr + segment.p_offset;
  }
  return 0;
}

void require_started_directly() {
  const dl_phdr_info program = loaded_program();
  for (const auto& segment : std::span(program.dlpi_phdr, program.dlpi_phnum)) {
    // AT_BASE is where the kernel loaded the interpreter, and 0 if the kernel loaded none.
    if (segment.p_type != PT_INTERP || getauxval(AT_BASE) != 0) continue;
    throw InputError(
        "cases cannot run through ld.so, since they probe and exec /proc/self/exe; start pmucheck "
        "directly, with LD_LIBRARY_PATH for other libraries, or use a static build");
  }
}

std::vector<uint8_t> own_build_id() {
  const dl_phdr_info program = loaded_program();
  for (const auto& segment : std::span(program.dlpi_phdr, program.dlpi_phnum)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    const auto* notes = reinterpret_cast<const uint8_t*>(program.dlpi_addr + segment.p_vaddr);
    const auto padded = [](size_t size) { return (size + 3) / 4 * 4; };
    ElfW(Nhdr) note{};
    for (size_t at = 0; segment.p_type == PT_NOTE && at + sizeof note <= segment.p_memsz;) {
      std::memcpy(&note, notes + at, sizeof note);
      at += sizeof note + padded(note.n_namesz);
      if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU")
        return {notes + at, notes + at + note.n_descsz};
      at += padded(note.n_descsz);
    }
  }
  return {};
}

std::optional<Path> own_cgroup() {
  std::optional<std::string> own;
  for (const std::string& line : kernel_lines("/proc/self/cgroup")) {
    const Strings parts = split(line, ':');
    if (line.starts_with("0::/")) own = line.substr(4);
    if (parts.size() > 2 && contains(split(parts[1], ','), "perf_event")) return std::nullopt;
  }
  for (const std::string& line : kernel_lines("/proc/self/mountinfo")) {
    // The mount's root and its place are the fourth and the fifth word.
    const Strings words = split(line, ' ');
    if (own && line.find(" - cgroup2 ") != std::string::npos && words[3] == "/" &&
        !own->starts_with(".."))
      return Path(words[4]) / *own;
  }
  return std::nullopt;
}

bool is_in_first_pid_namespace() {
  constexpr uint64_t kFirst = 0xeffffffc;
  const uint64_t inode = inode_of("/proc/self/ns/pid");
  return inode == kFirst || (inode == 0 && inode_of("/proc/self/ns") != 0);
}

namespace {

/// Those that count for the whole machine, which none does inside a user namespace.
uint64_t effective_capabilities() {
  constexpr uint64_t kFirstUserNamespace = 0xEFFFFFFD;
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> sets{};
  const uint64_t space = inode_of("/proc/self/ns/user");
  if (syscall(SYS_capget, &header, sets.data()) != 0 ||
      (space != kFirstUserNamespace && space != 0))
    return 0;
  return sets[0].effective | (uint64_t{sets[1].effective} << 32);
}

}  // namespace

bool has_every_privilege() {
  constexpr uint64_t kNeeded =
      (1U << CAP_IPC_LOCK) | (1U << CAP_SYS_PTRACE) | (1U << CAP_SYS_ADMIN);
  return (effective_capabilities() & kNeeded) == kNeeded;
}

bool may_monitor() {
  return (effective_capabilities() & ((1ULL << kCapPerfmon) | (1U << CAP_SYS_ADMIN))) != 0;
}

uint64_t inode_of(const Path& path) {
  struct stat file{};
  return stat(path.c_str(), &file) == 0 ? file.st_ino : 0;
}

}  // namespace pmucheck
