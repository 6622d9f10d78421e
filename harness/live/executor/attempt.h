#pragma once

#include "live/host/open_event.h"
#include "scenario/trace.h"

namespace pmucheck {

/// Does an op::Try with a copy of `first`, which is open on `target` as `first_fd`.
void attempt(const op::Try& call, const Attr& first, Target target, int first_fd, const Host& host,
             Mark& mark);

}  // namespace pmucheck
