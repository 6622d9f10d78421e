// The bits of perf_event_attr and the fields of a sample. Cases, the decoder, the model, the perf
// line and reports all go by these rows, so a new bit or field needs no more than its own.

#pragma once

#include <array>
#include <optional>

#include "abi/records/attr.h"
#include "abi/records/record.h"

namespace pmucheck {

struct AttrBit {
  std::string_view name;  // in perf_event_attr
  uint64_t mask;
  bool by_name = false;          // a case may list it under `attr`; else another key sets it
  std::string_view perf_option;  // of perf record
  bool adds_records = false;     // other than samples
  std::optional<bool> enabled_after_exec;
};

inline constexpr auto kAttrBits = std::to_array<AttrBit>({
    {"disabled", abi::flag::kDisabled},
    {"inherit", abi::flag::kInherit},
    {"pinned", abi::flag::kPinned},
    {"exclusive", abi::flag::kExclusive},
    {"exclude_user", abi::flag::kExcludeUser},
    {"exclude_kernel", abi::flag::kExcludeKernel},
    {"exclude_hv", abi::flag::kExcludeHv},
    {"exclude_idle", abi::flag::kExcludeIdle},
    {"mmap", abi::flag::kMmap, true, "", true},
    {"comm", abi::flag::kComm, true, "", true},
    {"freq", abi::flag::kFreq},
    {"inherit_stat", abi::flag::kInheritStat, true, "--stat", true},
    {"enable_on_exec", abi::flag::kEnableOnExec, true, "", false, true},
    {"task", abi::flag::kTask, true, "", true},
    {"watermark", abi::flag::kWatermark},
    {"precise_ip", abi::flag::kPreciseMask},
    {"mmap_data", abi::flag::kMmapData, true, "", true},
    {"sample_id_all", abi::flag::kSampleIdAll},
    {"exclude_host", abi::flag::kExcludeHost},
    {"exclude_guest", abi::flag::kExcludeGuest},
    {"exclude_callchain_kernel", abi::flag::kExcludeCallchainKernel, true, "--user-callchains"},
    {"exclude_callchain_user", abi::flag::kExcludeCallchainUser, false, "--kernel-callchains"},
    {"mmap2", abi::flag::kMmap2, true, "", true},
    {"comm_exec", 1 << 24, true},
    {"use_clockid", abi::flag::kUseClockid},
    {"context_switch", abi::flag::kContextSwitch, true, "--switch-events", true},
    {"write_backward", abi::flag::kWriteBackward},
    {"namespaces", abi::flag::kNamespaces, true, "--namespaces", true},
    {"ksymbol", 1 << 29, true, "", true},
    {"bpf_event", 1 << 30, true, "", true},
    {"aux_output", 1U << 31},
    {"cgroup", abi::flag::kCgroup, true, "", true},
    {"text_poke", 1ULL << 33, true, "", true},
    {"build_id", abi::flag::kBuildId, true, "--buildid-mmap"},
    {"inherit_thread", abi::flag::kInheritThread},
    {"remove_on_exec", abi::flag::kRemoveOnExec, true, "", false, false},
    {"sigtrap", abi::flag::kSigtrap},
    {"defer_callchain", 1ULL << 38},
    {"defer_output", 1ULL << 39},
    {"reserved_1", ~0ULL << 40},
});

struct AttrField {
  std::string_view name;  // in perf_event_attr; a union has a row for each of its names
  uint64_t Attr::* wide = nullptr;
  uint32_t Attr::* narrow = nullptr;
};

inline constexpr auto kAttrFields = std::to_array<AttrField>({
    {"type", nullptr, &Attr::type},
    {"config", &Attr::config},
    {"sample_period", &Attr::sample_period},
    {"sample_freq", &Attr::sample_period},
    {"sample_type", &Attr::sample_type},
    {"read_format", &Attr::read_format},
    {"wakeup_events", nullptr, &Attr::wakeup},
    {"wakeup_watermark", nullptr, &Attr::wakeup},
    {"bp_type", nullptr, &Attr::bp_type},
    {"config1", &Attr::config1},
    {"bp_addr", &Attr::config1},
    {"config2", &Attr::config2},
    {"bp_len", &Attr::config2},
    {"branch_sample_type", &Attr::branch_sample_type},
    {"sample_regs_user", &Attr::sample_regs_user},
    {"sample_stack_user", nullptr, &Attr::sample_stack_user},
    {"clockid", nullptr, &Attr::clockid},
    {"sample_regs_intr", &Attr::sample_regs_intr},
    {"aux_watermark", nullptr, &Attr::aux_watermark},
    {"sample_max_stack", nullptr, &Attr::sample_max_stack},
    {"aux_sample_size", nullptr, &Attr::aux_sample_size},
    {"aux_action", nullptr, &Attr::aux_action},
    {"sig_data", &Attr::sig_data},
    {"config3", &Attr::config3},
});

struct ReadFormat {
  std::string_view name;  // after PERF_FORMAT_
  uint64_t mask;
  bool by_name = true;
};

inline constexpr auto kReadFormats = std::to_array<ReadFormat>({
    {"total_time_enabled", abi::format::kTimeEnabled},
    {"total_time_running", abi::format::kTimeRunning},
    {"id", abi::format::kId},
    {"group", abi::format::kGroup},
    {"lost", abi::format::kLost},
});

enum class FieldForm : uint8_t {
  kWord,
  kTask,
  kCpu,
  kCounts,
  kCallchain,
  kRaw,
  kBranches,
  kUserRegisters,
  kInterruptRegisters,
  kStack,
  kSized,
};

struct SampleField {
  std::string_view name;  // after PERF_SAMPLE_
  uint64_t mask;
  FieldForm form = FieldForm::kWord;
  bool by_name = false;               // a case may list it under `sample`
  std::string_view perf_option;       // of perf record
  uint64_t Sample::* word = nullptr;  // without one, Sample::word() gives a kWord
};

/// In the order in which a sample holds them.
inline constexpr auto kSampleFields = std::to_array<SampleField>({
    {"identifier", abi::sample::kIdentifier, FieldForm::kWord, false, "", &Sample::id},
    {"ip", abi::sample::kIp, FieldForm::kWord, false, "", &Sample::ip},
    {"tid", abi::sample::kTid, FieldForm::kTask},
    {"time", abi::sample::kTime, FieldForm::kWord, false, "", &Sample::time},
    {"addr", abi::sample::kAddr, FieldForm::kWord, true, "-d", &Sample::addr},
    {"id", abi::sample::kId, FieldForm::kWord, true, "", &Sample::id},
    {"stream_id", abi::sample::kStreamId, FieldForm::kWord, true, "", &Sample::stream_id},
    {"cpu", abi::sample::kCpu, FieldForm::kCpu},
    {"period", abi::sample::kPeriod, FieldForm::kWord, false, "", &Sample::period},
    {"read", abi::sample::kRead, FieldForm::kCounts},
    {"callchain", abi::sample::kCallchain, FieldForm::kCallchain, true, "-g"},
    {"raw", abi::sample::kRaw, FieldForm::kRaw, true, "-R"},
    {"branch_stack", abi::sample::kBranchStack, FieldForm::kBranches},
    {"regs_user", abi::sample::kRegsUser, FieldForm::kUserRegisters, true, "--user-regs"},
    {"stack_user", abi::sample::kStackUser, FieldForm::kStack, true},
    {"weight", abi::sample::kWeight, FieldForm::kWord, true, "-W"},
    {"weight_struct", abi::sample::kWeightStruct, FieldForm::kWord, true},
    {"data_src", abi::sample::kDataSrc, FieldForm::kWord, true},
    {"transaction", abi::sample::kTransaction, FieldForm::kWord, true, "--transaction"},
    {"regs_intr", abi::sample::kRegsIntr, FieldForm::kInterruptRegisters, true, "-I"},
    {"phys_addr", abi::sample::kPhysAddr, FieldForm::kWord, true, "--phys-data"},
    {"cgroup", abi::sample::kCgroup, FieldForm::kWord, true, "--all-cgroups"},
    {"data_page_size", abi::sample::kDataPageSize, FieldForm::kWord, true, "--data-page-size"},
    {"code_page_size", abi::sample::kCodePageSize, FieldForm::kWord, true, "--code-page-size"},
    {"aux", abi::sample::kAux, FieldForm::kSized},
});

struct BranchFilter {
  std::string_view name;  // after perf's -j
  uint64_t mask;
  bool by_name = true;
};

inline constexpr auto kBranchFilters = std::to_array<BranchFilter>({
    {"any", abi::branch::kAny},
    {"any_call", abi::branch::kAnyCall},
    {"any_ret", abi::branch::kAnyReturn},
    {"ind_call", abi::branch::kIndCall},
    {"ind_jmp", abi::branch::kIndJump},
    {"call", abi::branch::kCall},
    {"cond", abi::branch::kCond},
    {"stack", abi::branch::kCallStack},
    {"abort_tx", abi::branch::kAbortTx},
    {"in_tx", abi::branch::kInTx},
    {"no_tx", abi::branch::kNoTx},
    {"no_flags", abi::branch::kNoFlags},
    {"no_cycles", abi::branch::kNoCycles},
    {"save_type", abi::branch::kTypeSave},
    {"hw_index", abi::branch::kHwIndex},
    {"priv", abi::branch::kPrivSave},
    {"counter", abi::branch::kCounters},
    {"u", abi::branch::kUser},
    {"k", abi::branch::kKernel},
    {"hv", abi::branch::kHv},
});

/// The names of the rows of `table` that are set in `bits`.
template <typename Table>
std::vector<std::string> names_in(const Table& table, uint64_t bits) {
  std::vector<std::string> names;
  for (const auto& row : table) {
    if ((row.mask & bits) != 0) names.emplace_back(row.name);
  }
  return names;
}

/// The bits of the rows that have `column` set.
template <typename Row, size_t kRows>
constexpr uint64_t bits_with(const std::array<Row, kRows>& table, bool Row::* column) {
  uint64_t bits = 0;
  for (const Row& row : table) bits |= row.*column ? row.mask : 0;
  return bits;
}

}  // namespace pmucheck
