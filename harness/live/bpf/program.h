// BPF programs are assembled here and loaded through libbpf, so that no compiler is needed.

#pragma once

#include <linux/bpf.h>

#include "live/host/host.h"
#include "scenario/draft.h"

namespace pmucheck {

/// A call takes its arguments in kR1 to kR5, overwrites those, and leaves its result in kR0.
enum BpfRegister : uint8_t { kR0, kR1, kR2, kR3, kR4, kR5, kR6, kR7, kR8, kR9, kFrame };

/// Straight code with early returns. Registers have 64 bits.
class BpfCode {
 public:
  BpfCode& set(BpfRegister to, int64_t value);
  BpfCode& copy(BpfRegister to, BpfRegister from, int32_t plus = 0);
  /// `operation` is BPF_ADD, BPF_AND or the like.
  BpfCode& apply(uint8_t operation, BpfRegister to, int32_t value);
  BpfCode& map(BpfRegister to, const Fd& map);
  /// `width` is BPF_DW, BPF_W, BPF_H or BPF_B.
  BpfCode& load(BpfRegister to, BpfRegister base, int offset, uint8_t width = BPF_DW);
  BpfCode& store(BpfRegister base, int offset, BpfRegister from);
  /// Adds one to a word, atomically. It overwrites kR1.
  BpfCode& count(BpfRegister base, int offset);
  BpfCode& call(bpf_func_id helper);
  BpfCode& exit_with(int32_t result);
  /// Returns what is in kR0.
  BpfCode& exit();
  /// `test` is BPF_JEQ, BPF_JNE or the like.
  BpfCode& exit_if(uint8_t test, BpfRegister left, int32_t right, int32_t result);
  /// Points `to` at the element of an array whose index is in kR0, or else returns 1.
  BpfCode& element(BpfRegister to, const Fd& array);
  /// Returns 1 unless the running task is of this process. A pid of 0 stands for any.
  BpfCode& only_in(uint32_t pid);

  /// Whether the kernel gives programs of this type every helper that the code calls.
  [[nodiscard]] bool has_its_helpers(bpf_prog_type type) const;
  /// The result is false, with errno set, if the kernel refuses it.
  [[nodiscard]] Fd load_as(bpf_prog_type type) const;

 private:
  BpfCode& add(unsigned code, BpfRegister to, BpfRegister from, int offset, int32_t value);
  BpfCode& add_wide(BpfRegister to, BpfRegister kind, uint64_t value);

  std::vector<bpf_insn> instructions_;
};

/// A map with keys of 32 bits. Throws HarnessError.
Fd new_bpf_map(bpf_map_type type, uint32_t value_bytes, uint32_t elements);
/// An element as words; empty if the map has none under that key.
std::vector<uint64_t> bpf_element(const Fd& map, uint32_t key, size_t words);

/// The type of the programs that can be attached to such an event.
bpf_prog_type program_type_for(const Attr& attr);
/// PERF_EVENT_IOC_SET_BPF. It gives false, with errno set, if the kernel refuses.
bool attach_by_ioctl(const Fd& program, int event);
/// The link is false, with errno set, if the kernel refuses.
Fd attach_by_link(const Fd& program, int event, uint64_t cookie = 0);
/// Whether the kernel has links to perf events, as Linux 5.15 has.
bool has_perf_links();

/// Throws Unavailable unless this user and this kernel can run the draft's programs.
void require_bpf_for(const Draft& draft, const Attr& first);
/// The same for perf's own programs, which need the kernel's BTF too.
void require_bpf_with_btf(const Host& host);

}  // namespace pmucheck
