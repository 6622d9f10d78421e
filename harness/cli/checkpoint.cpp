#include <fcntl.h>
#include <unistd.h>

#include "cli/progress.h"

namespace pmucheck {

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
