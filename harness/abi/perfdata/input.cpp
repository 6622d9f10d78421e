#include "abi/perfdata/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"

namespace pmucheck::perfdata {
namespace {

// Small enough to stay in the L2 cache between the kernel's copy and the decoder.
constexpr size_t kReadSize = 128 << 10;
constexpr size_t kLongestRecord = 64 << 10;
constexpr size_t kCacheLine = 64;
constexpr size_t kInputBufferSize = kLongestRecord + kCacheLine + kReadSize;

}  // namespace

Input::Input(const Path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      buffer_(std::make_unique_for_overwrite<char[]>(kInputBufferSize)),  // NOLINT(*-c-arrays)
      buffered_(buffer_.get(), 0) {
  file_ = Fd(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                         : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  struct stat status{};
  if (!file_ || fstat(file_.get(), &status) != 0) {
    const int error = errno;
    throw InputError(fmt::format(
        "{}: cannot open it: {}; {}", name_, errno_text(error),
        error == EACCES ? "perf lets only the owner read a recording" : "check the path"));
  }
  if (isatty(file_.get()) == 1) {
    throw InputError(name_ + " is a terminal; pipe a recording in, or give its path");
  }
  if (S_ISREG(status.st_mode) && lseek(file_.get(), 0, SEEK_CUR) == 0) size_ = status.st_size;
}

size_t Input::read_some(char* to, size_t most, uint64_t offset) const {
  if (size_ && offset >= *size_) return 0;
  while (true) {
    const ssize_t got = size_ ? pread(file_.get(), to, most, static_cast<off_t>(offset))
                              : read(file_.get(), to, most);
    if (got >= 0) return static_cast<size_t>(got);
    if (errno != EINTR) {
      throw InputError(
          fmt::format("{}: cannot read it at offset {}: {}", name_, offset, errno_text(errno)));
    }
  }
}

std::string_view Input::peek(size_t least) {
  if (buffered_.size() >= least) return buffered_;
  // The kernel copies twice as fast between addresses that are aligned alike.
  char* fresh = buffer_.get() + kLongestRecord;
  fresh += (read_to_ - reinterpret_cast<uintptr_t>(fresh)) % kCacheLine;
  const size_t kept = buffered_.size();
  std::memmove(fresh - kept, buffered_.data(), kept);
  size_t added = 0;
  while (kept + added < least && read_to_ < end_) {
    const size_t room = std::min<uint64_t>(kReadSize - added, end_ - read_to_);
    const size_t got = read_some(fresh + added, room, read_to_);
    if (got == 0) break;
    added += got;
    read_to_ += got;
  }
  buffered_ = {fresh - kept, kept + added};
  return buffered_;
}

bool Input::skip(uint64_t size) {
  if (size_ && size > buffered_.size()) {
    const uint64_t left = std::min(end_, *size_) - offset();
    select(offset() + std::min(size, left), end_);
    return size <= left;
  }
  while (size > 0) {
    const size_t step = std::min<uint64_t>(size, peek(1).size());
    if (step == 0) return false;
    consume(step);
    size -= step;
  }
  return true;
}

void Input::make_seekable() {
  if (size_) return;
  Fd copy = temporary_file();
  while (!peek(1).empty()) {
    write_all(copy.get(), buffered_, "a temporary copy of " + name_);
    consume(buffered_.size());
  }
  file_ = std::move(copy);
  size_ = read_to_;
  select(0, kNoEnd);
}

std::optional<std::string> Input::read_at(uint64_t offset, uint64_t size) const {
  if (size > 0 && (offset > this->size() || size > this->size() - offset)) return std::nullopt;
  std::string bytes(size, '\0');
  for (size_t held = 0; held < size;) {
    const size_t got = read_some(&bytes[held], size - held, offset + held);
    if (got == 0) return std::nullopt;
    held += got;
  }
  return bytes;
}

void Input::select(uint64_t begin, uint64_t end) {
  consume(buffered_.size());
  read_to_ = begin;
  end_ = end;
}

void Input::reject(uint64_t offset, const std::string& cause) const {
  throw InputError(
      fmt::format("{}: at offset {} ({:#x}): {}; copy the file again in binary mode, or record it "
                  "again",
                  name_, offset, offset, cause));
}

}  // namespace pmucheck::perfdata
