#include "files/diagnose/perf_run.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>

#include "files/diagnose/references.h"
#include "scenario/workloads/children.h"

namespace pmucheck {
namespace {

constexpr std::array kPassedOn = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR2};
volatile std::sig_atomic_t running_perf = 0;

/// Forwards the signals that pmucheck gets to perf, for as long as this object lives.
class SignalsToPerf {
 public:
  explicit SignalsToPerf(pid_t perf) {
    running_perf = perf;
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    action.sa_sigaction = [](int number, siginfo_t* from, void* /*context*/) {
      // A terminal sends Ctrl-C to perf too.
      if (from->si_code != SI_KERNEL || number == SIGHUP) kill(running_perf, number);
    };
    for (size_t i = 0; i < kPassedOn.size(); ++i) sigaction(kPassedOn[i], &action, &before_[i]);
  }
  SignalsToPerf(const SignalsToPerf&) = delete;
  SignalsToPerf& operator=(const SignalsToPerf&) = delete;
  ~SignalsToPerf() {
    for (size_t i = 0; i < kPassedOn.size(); ++i) sigaction(kPassedOn[i], &before_[i], nullptr);
  }

 private:
  std::array<struct sigaction, kPassedOn.size()> before_{};
};

bool is_pipe(int fd) {
  struct stat status{};
  return fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode);
}

/// Whether the program gains privileges, which it does not while an ordinary user traces it.
bool gains_privileges(const std::string& program) {
  const char* search = std::getenv("PATH");
  const bool is_path = program.find('/') != std::string::npos || search == nullptr;
  for (const std::string& folder : is_path ? Strings{"."} : split(search, ':')) {
    const Path file = Path(folder) / program;
    struct stat status{};
    if (access(file.c_str(), X_OK) != 0 || stat(file.c_str(), &status) != 0) continue;
    return geteuid() != 0 && ((status.st_mode & (S_ISUID | S_ISGID)) != 0 ||
                              getxattr(file.c_str(), "security.capability", nullptr, 0) > 0);
  }
  return false;
}

/// Waits for the other end of `gate` to send a byte. Sends the errno back if it cannot start.
[[noreturn]] void become(Strings command, int gate, int output) {
  const std::vector<char*> words = argv_of(command);
  for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_DFL));
  dup2(output, STDOUT_FILENO);
  char go = 0;
  if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1) _exit(1);
  execvp(words[0], words.data());
  const int error = errno;
  send(gate, &error, sizeof error, MSG_NOSIGNAL);
  _exit(1);
}

}  // namespace

PerfRun::PerfRun(Strings command, bool spares_stdout)
    : command_(std::move(command)), spares_stdout_(spares_stdout) {
  const auto options = perfdata::record_options(command_);
  if (!options) {
    throw InputError(
        "give a 'perf record' command after --, as in 'pmucheck diagnose -- perf record -g make'");
  }
  options_ = *options;
  // With no -o, perf writes to its standard output if that is a pipe.
  const char* usual = !spares_stdout && is_pipe(STDOUT_FILENO) ? "-" : "perf.data";
  output_ = options_.contains("output") ? options_["output"] : usual;
  if (output_ == "-" && spares_stdout)
    throw InputError("perf's '-o -' takes standard output; give the report a file");
  if (std::error_code ignored; output_ != "-" && !is_replaceable(output_) &&
                               !std::filesystem::is_directory(output_, ignored)) {
    throw InputError(fmt::format(
        "a recording in {} could not be read back; give perf's -o a file, or -", output_));
  }
}

std::map<Path, std::filesystem::file_time_type> PerfRun::outputs_at_hand() const {
  const Path named = output_;
  std::vector<Path> candidates = {named};
  // --switch-output and --timestamp-filename add the time to the name.
  for (const std::string& name : list_folder(named.has_parent_path() ? named.parent_path() : ".")) {
    const Path path = named.parent_path() / name;
    if (path.stem() == named.filename() && path.has_extension() &&
        parse_integer(path.extension().string().substr(1)))
      candidates.push_back(path);
  }
  std::map<Path, std::filesystem::file_time_type> times;
  for (const Path& path : candidates) {
    std::error_code missing;
    const auto time = std::filesystem::last_write_time(path, missing);
    if (!missing) times[path] = time;
  }
  return times;
}

int PerfRun::run_beside_references(const Host& host) {
  auto [ours, theirs] = socket_pair(SOCK_SEQPACKET);
  const int plain = spares_stdout_ ? STDERR_FILENO : STDOUT_FILENO;
  const pid_t perf = fork();
  if (perf < 0) throw_errno("start perf");
  if (perf == 0) {
    ours.close();
    become(command_, theirs.get(), relay_ ? relay_->entrance() : plain);
  }
  theirs.close();
  const SignalsToPerf signals(perf);
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;  // for as many references as perf has events
    setrlimit(RLIMIT_NOFILE, &files);
  }
  References references(host.machine());
  // With ranges, as in -D 10-20, perf switches its events more than once.
  const bool switches_late =
      options_.contains("control") ||
      (options_.contains("delay") && options_["delay"].find('-') != std::string::npos);
  Tracer tracer(perf, references, switches_late);
  std::string untraced = "perf ran in a child of the command, or no counter can follow its events";
  if (gains_privileges(command_[0])) {
    untraced = command_[0] + " would lose its privileges if it were traced; run as root";
  } else if (!tracer.attach()) {
    untraced = fmt::format("ptrace(2) is refused ({}); allow it", errno_text(errno));
  }
  if (relay_) relay_->start();
  send(ours.get(), "!", 1, MSG_NOSIGNAL);
  const int status = tracer.follow_to_its_end();
  counts_ = references.counts();
  warnings_ = references.refusals();
  if (counts_.empty() && warnings_.empty())
    warnings_.push_back("there is no reference counter, so the samples due are unknown: " +
                        untraced);
  if (relay_) relay_->finish();
  if (int error = 0; recv(ours.get(), &error, sizeof error, MSG_DONTWAIT) == sizeof error) {
    throw HarnessError(fmt::format(
        "cannot run {}: {}; install perf (Debian's package is linux-perf), or give its path",
        command_[0], errno_text(error)));
  }
  return status;
}

void PerfRun::run(const Host& host) {
  const bool piped = output_ == "-";
  if (piped) relay_ = std::make_unique<Relay>(STDOUT_FILENO, true);
  if (!piped && spares_stdout_ && is_pipe(STDERR_FILENO))
    relay_ = std::make_unique<Relay>(STDERR_FILENO, false);
  const auto before = outputs_at_hand();
  const int status = run_beside_references(host);
  const bool was_told =
      WIFSIGNALED(status) && (WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGTERM);
  if (status != 0 && !was_told) trouble_ = ending_text(status);
  if (piped && std::filesystem::file_size(relay_->kept()) > 0) files_ = {relay_->kept()};
  for (const auto& [path, time] : piped ? before : outputs_at_hand()) {
    if (!before.contains(path) || before.at(path) != time) files_.push_back(path);
  }
  if (files_.empty()) {
    throw HarnessError(fmt::format("perf {}, and wrote no recording to {}; see its messages above",
                                   ending_text(status), piped ? "standard output" : output_));
  }
  if (files_.size() > 1) {
    counts_.clear();
    warnings_.emplace_back("perf wrote several files, so the samples due in each are unknown");
  }
}

}  // namespace pmucheck
