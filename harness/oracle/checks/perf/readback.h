// The parts of the check perf-readback.

#pragma once

#include "oracle/examine/views.h"

namespace pmucheck {

/// What the run knows of an address, without perf.
struct KnownPlace {
  uint64_t address = 0;
  bool in_kernel = false;
  const AddressRange* object = nullptr;
  std::vector<const AddressRange*> functions{};  // its aliases; empty if it is not known
  bool is_in_no_known_function = false;          // It is the workload's, and in none of them.
};

/// A sample as perf must show it. One that reads a group is shown once for each member that rose.
struct ShownSample {
  const Sample& sample;
  size_t event;
  uint64_t period;
  std::string comm;  // empty if it is not known
  KnownPlace place;
  /// Its call graph, from the file. It is absent where perf has to unwind a stack dump, to put an
  /// LBR call stack together, or to refuse a chain that has a false marker of context.
  std::optional<std::vector<KnownPlace>> frames;
  std::vector<std::pair<KnownPlace, KnownPlace>> branches;
  /// Its function and those that call it, innermost first, if it lies in one of the workload's.
  Strings callers;
  uint64_t first_time = 0;  // of the file's first sample
};

/// The options of a command that reads a file back.
class ReadOptions {
 public:
  explicit ReadOptions(const Strings& words) : words_(words) {}

  [[nodiscard]] bool has(const char* option) const { return contains(words_, option); }
  /// The word after an option; empty without the option.
  [[nodiscard]] std::string value_of(const char* option) const;
  /// As in "perf script -F +pid", without what the runner adds.
  [[nodiscard]] std::string command() const;

  enum class Passes : uint8_t { kNo, kMaybe, kYes };
  /// By --time, -C, --pid, --tid, --comms and --symbols.
  [[nodiscard]] Passes filter(const ShownSample& shown) const;
  [[nodiscard]] bool filters() const;

 private:
  const Strings& words_;
};

/// The records of a file that are no samples, by the keys of ScriptListing::records.
using RecordCounts = std::map<std::string, uint64_t>;

/// Holds what one command printed against the samples of the file.
class Readback {
 public:
  Readback() = default;
  Readback(const Readback&) = delete;
  Readback& operator=(const Readback&) = delete;
  virtual ~Readback() = default;

  virtual void add(const ShownSample& shown) = 0;
  virtual void finish(const RecordCounts& records) = 0;
};

std::unique_ptr<Readback> script_readback(const Subject& subject, const PerfOutput& output,
                                          Mismatches& found);
std::unique_ptr<Readback> report_readback(const Subject& subject, const PerfOutput& output,
                                          Mismatches& found);

}  // namespace pmucheck
