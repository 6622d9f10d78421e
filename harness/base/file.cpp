#include "base/file.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <tuple>

#include "base/error.h"

namespace pmucheck {
namespace {

mode_t withheld_access = 0;

/// Reads until the end or past `most_bytes`. Leaves errno set when it gives nothing.
std::optional<std::string> read_up_to(const Path& path, size_t most_bytes) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  std::string text;
  std::array<char, 16384> block{};
  while (text.size() <= most_bytes) {
    const ssize_t got = read(file.get(), block.data(), block.size());
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) return std::nullopt;
    if (got == 0) break;
    text.append(block.data(), static_cast<size_t>(got));
  }
  return text;
}

}  // namespace

void Fd::close() {
  if (fd_ >= 0) ::close(std::exchange(fd_, -1));
}

std::optional<std::string> read_kernel_file(const Path& path) {
  const auto text = read_up_to(path, 16 << 20);
  return text ? std::optional(trim(*text)) : std::nullopt;
}

Strings list_folder(const Path& path) {
  Strings names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::string read_text_file(const Path& path, size_t most_bytes) {
  auto text = read_up_to(path, most_bytes);
  if (!text) {
    throw InputError(fmt::format("{}: cannot read it: {}", path.string(), errno_text(errno)));
  }
  if (text->size() > most_bytes) {
    throw InputError(fmt::format("{}: larger than the limit of {} bytes; is it the right file?",
                                 path.string(), grouped(most_bytes)));
  }
  if (text->starts_with("\xff\xfe") || text->starts_with("\xfe\xff")) {
    throw InputError(fmt::format("{}:1: the file is UTF-16; save it as UTF-8", path.string()));
  }
  if (text->starts_with("\xef\xbb\xbf")) text->erase(0, 3);
  return std::move(*text);
}

Fd temporary_file() {
  const char* folder = std::getenv("TMPDIR");
  std::string path =
      Path(folder != nullptr && *folder != '\0' ? folder : "/tmp") / "pmucheck-XXXXXX";
  Fd file(mkostemp(path.data(), O_CLOEXEC));
  if (!file) throw_errno("create a temporary file like " + path);
  unlink(path.c_str());
  return file;
}

std::pair<Fd, Fd> socket_pair(int type) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("make a socket");
  return {Fd(ends[0]), Fd(ends[1])};
}

void write_all(int fd, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw_errno("write " + name);
    bytes.remove_prefix(static_cast<size_t>(written));
  }
}

void keep_outputs_as_private_as(const Path& source) {
  struct stat status{};
  if (stat(source.c_str(), &status) != 0 || (status.st_mode & S_IROTH) != 0) return;
  const bool our_group_reads = (status.st_mode & S_IRGRP) != 0 && status.st_gid == getegid();
  withheld_access |= our_group_reads ? S_IRWXO : S_IRWXO | S_IRWXG;
}

Path link_target(Path path) {
  constexpr int kMostLinks = 40;  // as in the kernel
  std::error_code error;
  for (int links = 0; links < kMostLinks && std::filesystem::is_symlink(path, error); ++links)
    path = path.parent_path() / std::filesystem::read_symlink(path, error);
  const Path target = std::filesystem::weakly_canonical("." / path, error);
  if (error) return path;
  return target.has_filename() ? target : target.parent_path();
}

bool is_stdout(const Path& path) { return path == "-" || path == "/dev/stdout"; }

bool is_replaceable(const Path& path) {
  if (path == "-" || path.string().starts_with("/dev/fd/") || path.parent_path() == "/dev") {
    return false;
  }
  struct stat status{};
  return stat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode);
}

void write_whole_file(const Path& path, std::string_view bytes) {
  if (path == "-") {
    write_all(STDOUT_FILENO, bytes, "to standard output");
    return;
  }
  if (!is_replaceable(path)) {
    const Fd device(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY));
    if (!device) throw_errno("open " + path.string());
    write_all(device.get(), bytes, path);
    return;
  }
  replace_file(path, bytes);
}

Fd replace_file(const Path& path, std::string_view bytes) {
  const mode_t mask = umask(0);
  umask(mask);
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  // stat(2) fails for a link that fs.protected_symlinks forbids us to follow.
  if (!exists && errno != ENOENT) throw_errno("create " + path.string());
  const Path target = link_target(path);
  std::string temporary = target.parent_path() / ".pmucheck-XXXXXX";
  Fd file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) throw_errno("create " + path.string());
  try {
    // The old owner of the file may be one of the users who cannot read a private source.
    if (exists && withheld_access == 0)
      std::ignore = fchown(file.get(), geteuid() == 0 ? old.st_uid : geteuid(), old.st_gid);
    fchmod(file.get(), (exists ? old.st_mode & 0777 : 0666 & ~mask) & ~withheld_access);
    write_all(file.get(), bytes, path);
    if (fsync(file.get()) != 0 && errno != EINVAL) throw_errno("write " + path.string());
    if (rename(temporary.c_str(), target.c_str()) != 0) throw_errno("replace " + path.string());
  } catch (const HarnessError&) {
    unlink(temporary.c_str());
    throw;
  }
  return file;
}

bool is_recording(const Path& path) {
  const std::string head = is_replaceable(path) ? read_up_to(path, 0).value_or("") : "";
  return head.starts_with("PERFILE2") || head.starts_with("2ELIFREP");
}

void require_writable(const Path& path) {
  if (path == "-") return;
  std::error_code ignored;
  if (!path.has_filename() || std::filesystem::is_directory(path, ignored)) {
    throw InputError(fmt::format("{} is a folder; give the name of a file", path.string()));
  }
  const Path written = is_replaceable(path) ? link_target(path).parent_path() : path;
  if (access(written.c_str(), W_OK) != 0) {
    throw InputError(fmt::format("cannot write {}: {}: {}; choose another path", path.string(),
                                 written.string(), errno_text(errno)));
  }
}

}  // namespace pmucheck
