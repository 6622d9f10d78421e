#include "live/tries/x86_code.h"

#if defined(__x86_64__)

// The NOP before a conditional branch keeps the CPU from fusing the two, after which the LBR could
// name either instruction.
asm(R"(
.pushsection .data.rel.ro, "aw"
.balign 8
pmucheck_edges:
.popsection
.macro pmucheck_note from, to, type
  .pushsection .data.rel.ro, "aw"
  .quad \from, \to, \type
  .popsection
.endm
.macro pmucheck_jump type, instruction:vararg
  lea 2f(%rip), %rax; mov %rax, %r11; nop
1: \instruction
  int3
2: pmucheck_note 1b, 2b, \type
.endm
.macro pmucheck_call type, leaving, instruction:vararg
  lea 3f(%rip), %rax; mov %rax, %r11; mov %rax, (%rsp)
1: \instruction
2: .subsection 1
3: nop
4: \leaving
  .subsection 0
  pmucheck_note 1b, 3b, \type
  pmucheck_note 4b, 2b, 6
.endm

.pushsection .text.pmucheck_x86_code, "ax"
pmucheck_take_edges:
  push %rax
5: mov $0x7fffffff, %eax; add $1, %eax
  pmucheck_jump 1, jo 2f
  pmucheck_jump 1, jg 2f
  pmucheck_call 4, ret, call 3f
  pmucheck_jump 1, {disp32} jo 2f
  pmucheck_jump 1, {disp32} jg 2f
  pmucheck_call 5, ret, call *%r11
  pmucheck_jump 2, jmp 2f
  test %sil, %sil; jz 6f
  .rept 2
  mov $186, %eax; syscall
  .endr
6: mov $2, %ecx
  pmucheck_jump 1, loop 2f
  xor %ecx, %ecx
  pmucheck_jump 1, jrcxz 2f
  pmucheck_call 5, "ret $0", call *%rax
  pmucheck_jump 3, jmp *%rax
  pmucheck_jump 3, jmp *%r11
  pmucheck_call 5, ret, call *(%rsp)
1: call 2f
2: pop %rax
  pmucheck_note 1b, 2b, 4
  test %dl, %dl; jz 7f
  .rept 600
  imul %r8, %r8
  .endr
7: pmucheck_jump 2, {disp32} jmp 2f
  dec %rdi; jnz 5b
  pop %rax
  ret

pmucheck_cross_modes:
  mov %rdi, %r8; mov %rsi, %rdi
1: mov $28, %eax; mov $4096, %esi; mov $4, %edx  # madvise(page, 4096, MADV_DONTNEED)
pmucheck_syscall:
  syscall
  .rept 1000
  imul %r9, %r9
  .endr
pmucheck_store:
  mov %eax, (%rdi)
  .rept 1000
  imul %r9, %r9
  .endr
  dec %r8; jnz 1b
  ret

.balign 16
  .rept 20
  lea 1f(%rip), %rax; call 1f; ret
  .balign 16
1: lea 2f(%rip), %rax; call *%rax; ret
  .balign 16
2:
  .endr
pmucheck_bottom:
  mov %rdi, %r8; mov %rsi, %r9
1: mov (%r8), %rax; mov 8(%r8), %rdi; mov 16(%r8), %rsi; xor %edx, %edx
  syscall
  mov $100000, %ecx
2: dec %ecx; jnz 2b
  add $24, %r8; dec %r9; jnz 1b
pmucheck_bottom_end:
  ret

pmucheck_spin_with_frame:
  push %rbp; mov %rsi, %rbp
pmucheck_frame_spin:
  dec %rdi; jnz pmucheck_frame_spin
pmucheck_frame_spin_end:
  pop %rbp
  ret
.popsection

.pushsection .data.rel.ro, "aw"
pmucheck_edges_end:
.popsection
)");

// NOLINTBEGIN(modernize-avoid-c-arrays)
#pragma GCC visibility push(hidden)
extern "C" {
extern const pmucheck::x86_code::KnownBranch pmucheck_edges[], pmucheck_edges_end[];
extern const char pmucheck_syscall[], pmucheck_store[], pmucheck_bottom[], pmucheck_bottom_end[],
    pmucheck_frame_spin[], pmucheck_frame_spin_end[];
void pmucheck_take_edges(uint64_t turns, bool calls_kernel, bool is_slow);
void pmucheck_cross_modes(uint64_t turns, void* page);
void pmucheck_spin_with_frame(uint64_t turns, uint64_t frame_pointer);
}
#pragma GCC visibility pop
// NOLINTEND(modernize-avoid-c-arrays)

namespace pmucheck::x86_code {
namespace {

constexpr uint64_t kLevelBytes = 16, kLeaBytes = 7;

uint64_t at(const char* label) { return reinterpret_cast<uintptr_t>(label); }
uint64_t start_of(uint64_t level) { return at(pmucheck_bottom) - (kLevelBytes * (level + 1)); }

}  // namespace

std::span<const KnownBranch> edges() { return {&pmucheck_edges[0], &pmucheck_edges_end[0]}; }

void take_edges(uint64_t turns, bool calls_kernel, bool is_slow) {
  pmucheck_take_edges(turns, calls_kernel, is_slow);
}

void cross_modes(uint64_t turns, void* page) { pmucheck_cross_modes(turns, page); }

Crossings crossings() { return {at(pmucheck_syscall), at(pmucheck_store)}; }

uint64_t call_at(uint64_t level) { return start_of(level) + kLeaBytes; }

void descend(uint64_t levels, std::span<const SystemCall> calls) {
  using Level = void (*)(const SystemCall*, size_t);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the levels have no names
  reinterpret_cast<Level>(start_of(levels - 1))(calls.data(), calls.size());
}

Code bottom() { return {at(pmucheck_bottom), at(pmucheck_bottom_end)}; }

void spin_with_frame(uint64_t turns, uint64_t frame_pointer) {
  pmucheck_spin_with_frame(turns, frame_pointer);
}

Code frame_spin() { return {at(pmucheck_frame_spin), at(pmucheck_frame_spin_end)}; }

}  // namespace pmucheck::x86_code

#endif
