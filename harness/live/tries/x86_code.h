// Code in x86's assembly whose every branch and frame is known. Other architectures have none of
// these functions.

#pragma once

#include <cstdint>
#include <span>

namespace pmucheck::x86_code {

struct KnownBranch {
  uint64_t from;
  uint64_t to;
  uint64_t type;  // PERF_BR_*
};

struct Code {
  uint64_t begin;
  uint64_t end;

  [[nodiscard]] bool holds(uint64_t address) const { return address >= begin && address < end; }
};

/// One branch in each encoding, in the order in which a turn takes them. The last is the slow one.
std::span<const KnownBranch> edges();
/// With `calls_kernel`, each turn makes two system calls in its middle. With `is_slow`, it has
/// hundreds of dependent multiplications before its last branch.
void take_edges(uint64_t turns, bool calls_kernel, bool is_slow);

/// Each turn makes a system call and has a page fault, and then goes long without a branch.
void cross_modes(uint64_t turns, void* page);
struct Crossings {
  uint64_t syscall;  // the instruction, of two bytes
  uint64_t store;
};
Crossings crossings();

/// The number of a system call, and its two arguments.
struct SystemCall {
  uint64_t number;
  uint64_t first = 0;
  uint64_t second = 0;
};
constexpr uint64_t kLevels = 40;
/// Goes down through so many functions, by direct and indirect calls in turn. At the bottom it
/// makes each call and spins, with no call of a function in between.
void descend(uint64_t levels, std::span<const SystemCall> calls);
/// The address of the call by the function that is so many levels above the bottom, from 0.
uint64_t call_at(uint64_t level);
Code bottom();

void spin_with_frame(uint64_t turns, uint64_t frame_pointer);
Code frame_spin();

}  // namespace pmucheck::x86_code
