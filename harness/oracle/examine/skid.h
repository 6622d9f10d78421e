#pragma once

#include "oracle/examine/check.h"

namespace pmucheck {

/// The limit "skid", or the skid that the trial's run at its longest period shows, if that is more.
/// It is never over the limit "most_skid".
double skid_of(const Subject& subject);

}  // namespace pmucheck
