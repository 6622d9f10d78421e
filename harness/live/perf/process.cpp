#include "live/perf/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "live/host/host.h"
#include "scenario/workloads/children.h"

namespace pmucheck {
namespace {

void take_printed(const Fd& from, std::string& to) {
  constexpr size_t kMostBytes = 256 << 20;
  std::array<char, 1 << 14> block{};
  for (ssize_t got = 0; (got = read(from.get(), block.data(), block.size())) > 0;) {
    to.append(block.data(), static_cast<size_t>(got));
    if (to.size() > kMostBytes)
      throw HarnessError("perf printed over 256 MiB; use a longer period or a shorter workload");
  }
}

void leave_the_users_settings(const Path& home) {
  for (const char* name : {"PERF_BUILDID_DIR", "PERF_PAGER", "PAGER", "DEBUGINFOD_CACHE_PATH"})
    unsetenv(name);
  for (const char* name : {"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "TMPDIR"})
    setenv(name, home.c_str(), 1);
  setenv("PERF_CONFIG", "/dev/null", 1);
  setenv("DEBUGINFOD_URLS", "", 1);
  setenv("LC_ALL", "C", 1);
}

/// In perf's process, before the exec. A child does the writing, so that no other process holds
/// the pipe open.
int pipe_of(std::string_view bytes) {
  auto [from, to] = new_pipe();
  if (fork() != 0) return dup(from.get());
  from.close();
  try {
    write_all(to.get(), bytes, "to perf");
  } catch (const HarnessError&) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

PerfHome::PerfHome() {
  const char* given = std::getenv("TMPDIR");
  const Path folder = std::filesystem::absolute(given != nullptr && *given != 0 ? given : "/tmp");
  std::string name = folder / "pmucheck-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Unavailable(fmt::format("perf needs a folder, and none can be made in {}: {}",
                                  folder.string(), errno_text(errno)),
                      "set TMPDIR to a folder that can be written");
  }
  path_ = name;
}

PerfHome::~PerfHome() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::pair<Fd, Fd> new_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("make a pipe");
  return {Fd(ends[0]), Fd(ends[1])};
}

PerfProcess::PerfProcess(Launch launch, const PerfHome& home)
    : launch_(std::move(launch)), process_([&] { return become_perf(home); }) {
  for (const int fd : output_fds()) fcntl(fd, F_SETFL, O_NONBLOCK);
}

int PerfProcess::become_perf(const PerfHome& home) const {
  for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_DFL));
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(launch_.input ? pipe_of(*launch_.input) : open("/dev/null", O_RDONLY | O_CLOEXEC),
       STDIN_FILENO);
  dup2(out_.second.get(), STDOUT_FILENO);
  dup2(err_.second.get(), STDERR_FILENO);
  for (const int fd : launch_.passed_fds) fcntl(fd, F_SETFD, 0);
  leave_the_users_settings(home.path());
  Strings words = launch_.words;
  const std::vector<char*> arguments = argv_of(words);
  if (chdir(home.path().c_str()) == 0) execv(arguments[0], arguments.data());
  dprintf(STDERR_FILENO, "%s\n", errno_text(errno).c_str());
  return 127;
}

void PerfProcess::pump() {
  const uint64_t time = now();
  take_printed(out_.first, output_);
  take_printed(err_.first, errors_);
  last_time_at_[errors_.size()] = time;
  if (time > launch_.deadline) fail("had not ended at the case's time limit");
}

uint64_t PerfProcess::last_seen_without(std::string_view text) const {
  const auto after = last_time_at_.upper_bound(errors_.find(text));
  return after == last_time_at_.begin() ? 0 : std::prev(after)->second;
}

bool PerfProcess::has_ended_within(int ms, int watched) {
  throw_if_interrupted();
  std::vector<pollfd> fds = {{ended_fd(), POLLIN, 0}, {watched, POLLIN, 0}};
  for (const int fd : output_fds()) fds.push_back({fd, POLLIN, 0});
  if (poll(fds.data(), fds.size(), ms) < 0 && errno != EINTR) throw_errno("wait for perf");
  pump();
  return fds[0].revents != 0;
}

void PerfProcess::wait_until(const std::function<bool()>& is_done, const char* what, int watched) {
  while (!is_done()) {
    if (has_ended_within(5, watched) && !is_done()) fail_early(what);
  }
}

int PerfProcess::wait() {
  while (!has_ended_within(50)) {
  }
  return process_.wait_status();
}

void PerfProcess::finish(int sent_signal) {
  const int status = wait();
  if (status != 0 && !(WIFSIGNALED(status) && WTERMSIG(status) == sent_signal))
    fail(ending_text(status));
}

void PerfProcess::fail_early(const char* what) {
  fail(fmt::format("{} before it could {}", ending_text(wait()), what));
}

void PerfProcess::fail(const std::string& how) const {
  constexpr size_t kMostSaid = 300;
  const std::string said = join(words_of(replace_all(errors_, "\n", " ")), " ");
  // A full disk is the machine's trouble, and no fault of perf's.
  if (said.find(errno_text(ENOSPC)) != std::string::npos && said.find("write") != std::string::npos)
    throw HarnessError("perf cannot write to TMPDIR, which is full; make room, or choose another");
  throw PerfFailed(fmt::format("perf {} {}{}", launch_.words.at(1), how,
                               said.empty() ? "" : ": " + said.substr(0, kMostSaid)));
}

}  // namespace pmucheck
