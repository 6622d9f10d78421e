#include "base/error.h"

#include <cerrno>
#include <system_error>

namespace pmucheck {

std::string errno_text(int error) { return std::generic_category().message(error); }

void throw_errno(const std::string& action) {
  const int error = errno;
  const char* remedy = "";
  if (error == EMFILE) remedy = "; raise the limit with 'ulimit -n'";
  if (error == EAGAIN) remedy = "; raise the limit on processes with 'ulimit -u'";
  if (error == ENOSPC) remedy = "; free some space or write elsewhere";
  if (error == ENOENT) remedy = "; check that the path exists";
  throw HarnessError(fmt::format("cannot {}: {}{}", action, errno_text(error), remedy));
}

}  // namespace pmucheck
