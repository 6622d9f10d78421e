#include "cli/progress.h"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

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

void Checkpoint::save(const Report& report) {
  if (path_.empty()) return;
  const size_t settled = report.results.size() - 1;
  std::string text = file_ ? "" : R"({"results":[)";
  for (size_t i = settled_; i < settled; ++i) text += json_text(report.results[i], -1) + ",";
  const size_t settled_bytes = settled_bytes_ + text.size();
  text += json_text(report.results.back(), -1) + "]," +
          json_text(report_frame_json(report), -1).substr(1);
  if (!file_) {
    file_ = replace_file(path_, text);
  } else {
    // The file is first extended with blanks, so that a full disk cannot cut the JSON short.
    text.resize(std::max(text.size(), bytes_ - settled_bytes_), ' ');
    const auto offset = static_cast<off_t>(settled_bytes_);
    const std::string room(settled_bytes_ + text.size() - bytes_, ' ');
    lseek(file_.get(), static_cast<off_t>(bytes_), SEEK_SET);
    write_all(file_.get(), room, path_);
    lseek(file_.get(), offset, SEEK_SET);
    write_all(file_.get(), text, path_);
    fdatasync(file_.get());
  }
  bytes_ = settled_bytes_ + text.size();
  settled_ = settled;
  settled_bytes_ = settled_bytes;
}

}  // namespace pmucheck
