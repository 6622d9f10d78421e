#pragma once

#include <string>

#include "report/history/history.h"

namespace pmucheck {

std::string history_json(const History& history);

}  // namespace pmucheck
