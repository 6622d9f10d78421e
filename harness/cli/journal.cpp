#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include "cli/progress.h"

namespace pmucheck {

Journal::Journal(const std::string& path) : path_(path) {
  if (path.empty()) return;
  file_ = Fd(path == "-"
                 ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                 : open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC, 0666));
  if (!file_)
    throw InputError(
        fmt::format("cannot write {}: {}; choose another path", path, errno_text(errno)));
}

void Journal::write(const Json& line) const {
  if (!file_) return;
  write_all(file_.get(), json_text(line, -1), "the journal " + path_);
  isatty(file_.get()) == 1 ? tcdrain(file_.get()) : fdatasync(file_.get());
}

}  // namespace pmucheck
