#pragma once

#include <future>

#include "files/recording/recording.h"
#include "live/host/host.h"

namespace pmucheck {

/// Stands between perf and one of our own descriptors, as perf's standard output.
class Relay {
 public:
  /// With `keeps`, it is a pipe whose bytes are also kept in a temporary file. Without, it is a
  /// socket, which perf does not take for the place of its recording.
  Relay(int destination, bool keeps);

  [[nodiscard]] int entrance() const { return entrance_.get(); }
  /// Call this after perf has been forked with entrance() as its standard output.
  void start();
  /// Call this after perf has ended. Throws HarnessError if the copy could not be written.
  void finish();
  [[nodiscard]] Path kept() const;

 private:
  void pass_on();

  int destination_;
  Fd entrance_;
  Fd exit_;
  Fd copy_;
  std::string copy_error_;  // why the copy was given up, while perf's output went on
  std::pair<Fd, Fd> ending_;
  std::future<void> thread_;
};

/// One run of a user's `perf record`, beside reference counters.
class PerfRun {
 public:
  /// With `spares_stdout`, what perf and its workload print goes to standard error. Throws
  /// InputError for a command that would leave nothing to judge.
  PerfRun(Strings command, bool spares_stdout);

  /// The file that perf will write; "-" for standard output.
  [[nodiscard]] const std::string& output() const { return output_; }

  /// Throws HarnessError if perf cannot be started, or leaves no recording.
  void run(const Host& host);

  /// Where the recordings can be read; there are several under --switch-output.
  [[nodiscard]] const std::vector<Path>& files() const { return files_; }
  [[nodiscard]] const std::vector<SideCount>& counts() const { return counts_; }
  [[nodiscard]] const Strings& warnings() const { return warnings_; }
  /// How perf ended, unless that was by itself with status 0, or because it was told to.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }

 private:
  int run_beside_references(const Host& host);
  [[nodiscard]] std::map<Path, std::filesystem::file_time_type> outputs_at_hand() const;

  Strings command_;
  perfdata::RecordOptions options_;
  std::string output_;
  bool spares_stdout_;
  std::unique_ptr<Relay> relay_;
  std::vector<Path> files_;
  std::vector<SideCount> counts_;
  Strings warnings_;
  std::string trouble_;
};

}  // namespace pmucheck
