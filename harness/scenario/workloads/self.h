// What a task can learn of itself without perf.

#pragma once

#include "base/file.h"

namespace pmucheck {

constexpr uint32_t kNobody = 65534;
constexpr int kCapPerfmon = 38;  // which older headers lack

uint32_t own_tid();
/// The page faults that getrusage(2) has for RUSAGE_SELF or RUSAGE_CHILDREN.
uint64_t faults_of(int who);
/// Where an address of this program lies in its file.
uint64_t offset_in_program(const void* address);
/// Throws InputError if the program was started as an argument of ld.so. /proc/self/exe is then the
/// loader, which the cases would probe, map and exec in place of this program.
void require_started_directly();
/// Empty if the program was linked without one.
std::vector<uint8_t> own_build_id();
/// The folder of this task's cgroup, if perf events go by the unified hierarchy and it is mounted.
std::optional<Path> own_cgroup();
bool is_in_first_pid_namespace();
/// Whether this task may open any event and lock any amount of memory.
bool has_every_privilege();
/// Whether kernel.perf_event_paranoid does not bind this process.
bool may_monitor();
/// 0 if there is no such file. That of a cgroup's folder is the cgroup's id.
uint64_t inode_of(const Path& path);

}  // namespace pmucheck
