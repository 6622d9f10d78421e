#pragma once

#include <filesystem>
#include <utility>

#include "base/text.h"

namespace pmucheck {

using Path = std::filesystem::path;

/// An owned file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  Fd(const Fd&) = delete;
  Fd& operator=(const Fd&) = delete;
  ~Fd() { close(); }

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  void close();

 private:
  int fd_ = -1;
};

/// A file of procfs or sysfs, trimmed; nothing if it cannot be read.
std::optional<std::string> read_kernel_file(const Path& path);
/// The text of such a file, or an empty one if the file cannot be read.
inline std::string kernel_text(const Path& path) { return read_kernel_file(path).value_or(""); }
inline Strings kernel_lines(const Path& path) { return split(kernel_text(path), '\n'); }
inline auto kernel_number(const Path& path) { return parse_integer(kernel_text(path)); }
/// The names in a folder, sorted; empty if it cannot be read.
Strings list_folder(const Path& path);
/// A user's text file, without its byte-order mark. Throws InputError.
std::string read_text_file(const Path& path, size_t most_bytes);

/// A file in $TMPDIR that has no name.
Fd temporary_file();
std::pair<Fd, Fd> socket_pair(int type);
void write_all(int fd, std::string_view bytes, const std::string& name);
/// Writes `path` whole or not at all. A file keeps its mode and its owner, and a symbolic link is
/// followed. "-" is standard output; devices and pipes are written in place.
void write_whole_file(const Path& path, std::string_view bytes);
/// Does as write_whole_file() for a path that is replaceable, and gives the new file.
Fd replace_file(const Path& path, std::string_view bytes);
/// Files that are written from now on are closed to the users who cannot read `source`.
void keep_outputs_as_private_as(const Path& source);
/// The absolute path that `path` leads to, which need not exist.
Path link_target(Path path);
bool is_stdout(const Path& path);
/// Whether write_whole_file replaces `path`, so that writing it again does not append.
bool is_replaceable(const Path& path);
/// Whether `path` is a file that begins as a perf.data does.
bool is_recording(const Path& path);
/// Throws InputError now if write_whole_file could not create `path` later.
void require_writable(const Path& path);

}  // namespace pmucheck
