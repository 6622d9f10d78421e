// What the programs of the step `try` share that load BPF programs.

#pragma once

#include "live/bpf/program.h"
#include "live/tries/own_event.h"

namespace pmucheck {

/// A BPF program that fills in one entry of an array at each of its first runs, and returns 1.
class BpfLog {
 public:
  using Entry = std::vector<uint64_t>;
  static constexpr uint32_t kEntries = 64;
  /// Every word of an entry holds this until the program writes it.
  static constexpr uint64_t kUnwritten = 0x5a5a'5a5a'5a5a'5a5a;

  /// On a tracepoint or a probe, the program passes over other processes.
  BpfLog(const Attr& attr, size_t words);

  /// To be continued by the caller, with the context in kR6 and the entry in kR7.
  BpfCode& code() { return code_; }
  /// Ends the code, and attaches it by ioctl or, with a cookie, by link. It gives how the try ends
  /// if that cannot be done.
  std::optional<Ending> attach(int event, std::optional<uint64_t> cookie = std::nullopt);
  void detach() { link_.close(); }
  [[nodiscard]] const Fd& program() const { return program_; }
  [[nodiscard]] const Fd& link() const { return link_; }
  [[nodiscard]] uint64_t runs() const;
  [[nodiscard]] std::vector<Entry> entries() const;

 private:
  bpf_prog_type type_;
  size_t words_;
  Fd map_;
  BpfCode code_;
  Fd program_;
  Fd link_;
};

/// Says what is wrong with one run of a program, or nothing.
using JudgeRun = std::function<std::string(const BpfLog::Entry&, const OwnEvent::Record&)>;

/// Samples some work under the program, and judges each of its runs beside its sample.
Ending judge_runs(const Attempt& attempt, BpfLog& log, const JudgeRun& judge,
                  std::optional<uint64_t> cookie = std::nullopt);

/// Runs a program once in this task, through BPF_PROG_TEST_RUN, and gives its result. It gives
/// nothing on a kernel that cannot.
std::optional<int32_t> run_bpf_here(const BpfCode& code);

/// Puts an event into a BPF_MAP_TYPE_PERF_EVENT_ARRAY. It gives false, with errno set, if the
/// kernel refuses.
bool put_event(const Fd& array, uint32_t index, int event);

}  // namespace pmucheck
