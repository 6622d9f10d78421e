#include "live/bpf/program.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include "scenario/workloads/self.h"

namespace pmucheck {
namespace {

/// libbpf gives a negative errno, and sets errno too.
Fd owned_by_us(int result) { return Fd(std::max(result, -1)); }

void require_loadable(bpf_prog_type type) {
  if (BpfCode().exit_with(1).load_as(type)) return;
  if (errno == EPERM || errno == EACCES) {
    throw Unsupported("this user may not load BPF programs",
                      "run as root, or with CAP_BPF and CAP_PERFMON; in a container, also allow "
                      "bpf(2) in its seccomp profile");
  }
  throw Unsupported("this kernel does not load BPF programs for perf events: " + errno_text(errno),
                    "use a kernel with CONFIG_BPF_SYSCALL and CONFIG_BPF_EVENTS");
}

void require_first_pid_namespace() {
  if (!is_in_first_pid_namespace()) {
    throw Unsupported("a BPF program knows tasks by their pids outside this PID namespace",
                      "run in the host's PID namespace");
  }
}

}  // namespace

BpfCode& BpfCode::add(unsigned code, BpfRegister to, BpfRegister from, int offset, int32_t value) {
  instructions_.push_back(
      {static_cast<uint8_t>(code), to, from, static_cast<int16_t>(offset), value});
  return *this;
}

BpfCode& BpfCode::add_wide(BpfRegister to, BpfRegister kind, uint64_t value) {
  return add(BPF_DW | BPF_IMM, to, kind, 0, static_cast<int32_t>(value))
      .add(0, kR0, kR0, 0, static_cast<int32_t>(value >> 32));
}

BpfCode& BpfCode::set(BpfRegister to, int64_t value) {
  return add_wide(to, kR0, static_cast<uint64_t>(value));
}

BpfCode& BpfCode::copy(BpfRegister to, BpfRegister from, int32_t plus) {
  add(BPF_ALU64 | BPF_MOV | BPF_X, to, from, 0, 0);
  return plus == 0 ? *this : apply(BPF_ADD, to, plus);
}

BpfCode& BpfCode::apply(uint8_t operation, BpfRegister to, int32_t value) {
  return add(BPF_ALU64 | operation, to, kR0, 0, value);
}

BpfCode& BpfCode::map(BpfRegister to, const Fd& map) {
  return add_wide(to, static_cast<BpfRegister>(BPF_PSEUDO_MAP_FD),
                  static_cast<uint64_t>(map.get()));
}

BpfCode& BpfCode::load(BpfRegister to, BpfRegister base, int offset, uint8_t width) {
  return add(BPF_LDX | BPF_MEM | width, to, base, offset, 0);
}

BpfCode& BpfCode::store(BpfRegister base, int offset, BpfRegister from) {
  return add(BPF_STX | BPF_MEM | BPF_DW, base, from, offset, 0);
}

BpfCode& BpfCode::count(BpfRegister base, int offset) {
  return set(kR1, 1).add(BPF_STX | BPF_XADD | BPF_DW, base, kR1, offset, 0);
}

BpfCode& BpfCode::call(bpf_func_id helper) { return add(BPF_JMP | BPF_CALL, kR0, kR0, 0, helper); }

BpfCode& BpfCode::exit() { return add(BPF_JMP | BPF_EXIT, kR0, kR0, 0, 0); }

BpfCode& BpfCode::exit_with(int32_t result) { return apply(BPF_MOV, kR0, result).exit(); }

BpfCode& BpfCode::exit_if(uint8_t test, BpfRegister left, int32_t right, int32_t result) {
  add(BPF_JMP | test, left, kR0, 1, right).add(BPF_JMP | BPF_JA, kR0, kR0, 2, 0);
  return exit_with(result);
}

BpfCode& BpfCode::element(BpfRegister to, const Fd& array) {
  constexpr int kKey = -4;
  add(BPF_STX | BPF_MEM | BPF_W, kFrame, kR0, kKey, 0);
  map(kR1, array).copy(kR2, kFrame, kKey).call(BPF_FUNC_map_lookup_elem);
  return exit_if(BPF_JEQ, kR0, 0, 1).copy(to, kR0);
}

BpfCode& BpfCode::only_in(uint32_t pid) {
  if (pid == 0) return *this;
  call(BPF_FUNC_get_current_pid_tgid).apply(BPF_RSH, kR0, 32);
  return exit_if(BPF_JNE, kR0, static_cast<int32_t>(pid), 1);
}

bool BpfCode::has_its_helpers(bpf_prog_type type) const {
  return std::ranges::all_of(instructions_, [&](const bpf_insn& each) {
    return each.code != (BPF_JMP | BPF_CALL) ||
           libbpf_probe_bpf_helper(type, static_cast<bpf_func_id>(each.imm), nullptr) == 1;
  });
}

Fd BpfCode::load_as(bpf_prog_type type) const {
  // The helpers for stacks and for output are given only to programs under the GPL.
  return owned_by_us(bpf_prog_load(type, "pmucheck", "Dual MIT/GPL", instructions_.data(),
                                   instructions_.size(), nullptr));
}

Fd new_bpf_map(bpf_map_type type, uint32_t value_bytes, uint32_t elements) {
  Fd map = owned_by_us(
      bpf_map_create(type, "pmucheck", sizeof(uint32_t), value_bytes, elements, nullptr));
  if (!map) throw_errno("make a BPF map");
  return map;
}

std::vector<uint64_t> bpf_element(const Fd& map, uint32_t key, size_t words) {
  std::vector<uint64_t> value(words);
  if (bpf_map_lookup_elem(map.get(), &key, value.data()) != 0) value.clear();
  return value;
}

bpf_prog_type program_type_for(const Attr& attr) {
  if (!attr.probe.empty()) return BPF_PROG_TYPE_KPROBE;
  return attr.type == abi::type::kTracepoint ? BPF_PROG_TYPE_TRACEPOINT : BPF_PROG_TYPE_PERF_EVENT;
}

bool attach_by_ioctl(const Fd& program, int event) {
  return ioctl(event, PERF_EVENT_IOC_SET_BPF, program.get()) == 0;
}

Fd attach_by_link(const Fd& program, int event, uint64_t cookie) {
  // libbpf wants its padding to be zeros.
  bpf_link_create_opts options;
  std::memset(&options, 0, sizeof options);
  options.sz = sizeof options;
  options.perf_event.bpf_cookie = cookie;
  return owned_by_us(bpf_link_create(program.get(), event, BPF_PERF_EVENT, &options));
}

bool has_perf_links() {
  // A kernel that knows the kind of link gets as far as the event's descriptor.
  return !attach_by_link(BpfCode().exit_with(1).load_as(BPF_PROG_TYPE_PERF_EVENT), -1) &&
         errno == EBADF;
}

void require_bpf_for(const Draft& draft, const Attr& first) {
  require_loadable(program_type_for(first));
  if (is_traced(first) || draft.scope >= Scope::kSystem) require_first_pid_namespace();
  for (const Operation& operation : draft.operations) {
    const auto* attach = std::get_if<op::AttachBpf>(&operation);
    if (attach != nullptr && attach->by == "link" && !has_perf_links())
      throw Unsupported("this kernel has no BPF links to perf events", "use Linux 5.15 or later");
  }
}

void require_bpf_with_btf(const Host& host) {
  require_loadable(BPF_PROG_TYPE_PERF_EVENT);
  require_first_pid_namespace();
  if (std::error_code ignored;
      !std::filesystem::exists(host.root() / "sys/kernel/btf/vmlinux", ignored))
    throw Unsupported("this kernel has no BTF, which perf's BPF programs need",
                      "use a kernel with CONFIG_DEBUG_INFO_BTF");
}

}  // namespace pmucheck
