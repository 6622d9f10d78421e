#pragma once

#include "live/executor/worker.h"

namespace pmucheck {

/// perf has crashed, hung or refused its work. It is a finding, and no trouble of the harness.
class PerfFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A new folder in $TMPDIR, which is removed with this object. It is perf's home and working
/// folder.
class PerfHome {
 public:
  PerfHome();
  PerfHome(const PerfHome&) = delete;
  PerfHome& operator=(const PerfHome&) = delete;
  ~PerfHome();

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

/// The reading end and the writing end.
std::pair<Fd, Fd> new_pipe();

/// One run of perf, without the user's configuration, locale and debuginfod servers. It and all
/// that it has started end with this object.
class PerfProcess {
 public:
  struct Launch {
    Strings words;  // the program first
    uint64_t deadline = 0;
    std::vector<int> passed_fds{};
    std::optional<std::string_view> input{};  // It comes through a pipe.
  };
  PerfProcess(Launch launch, const PerfHome& home);

  [[nodiscard]] pid_t pid() const { return process_.pid(); }
  [[nodiscard]] int ended_fd() const { return process_.ended_fd(); }
  [[nodiscard]] std::vector<int> output_fds() const { return {out_.first.get(), err_.first.get()}; }
  [[nodiscard]] const std::string& output() const { return output_; }
  [[nodiscard]] const std::string& errors() const { return errors_; }
  /// A time at which errors() did not yet hold this text; 0 if none is known.
  [[nodiscard]] uint64_t last_seen_without(std::string_view text) const;

  /// Takes what it has printed so far. Throws PerfFailed after the deadline.
  void pump();
  /// Throws PerfFailed if it ends first. `what` is what it was to do.
  void wait_until(const std::function<bool()>& is_done, const char* what, int watched = -1);
  /// Waits for its end, and gives its wait status.
  int wait();
  /// Does that too, and throws PerfFailed unless it has exited with 0 or died of `sent_signal`.
  void finish(int sent_signal = 0);
  /// Throws PerfFailed for its end, which has come too early.
  [[noreturn]] void fail_early(const char* what);

 private:
  [[nodiscard]] int become_perf(const PerfHome& home) const;
  bool has_ended_within(int ms, int watched = -1);
  [[noreturn]] void fail(const std::string& how) const;

  Launch launch_;
  std::pair<Fd, Fd> out_ = new_pipe();
  std::pair<Fd, Fd> err_ = new_pipe();
  KeptProcess process_;
  std::string output_;
  std::string errors_;
  std::map<size_t, uint64_t> last_time_at_;  // by the size that errors_ had
};

}  // namespace pmucheck
