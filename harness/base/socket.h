#pragma once

#include <sys/socket.h>

#include <array>
#include <utility>

#include "base/error.h"
#include "base/file.h"

namespace pmucheck {

inline std::pair<Fd, Fd> socket_pair(int type) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("make a socket");
  return {Fd(ends[0]), Fd(ends[1])};
}

}  // namespace pmucheck
