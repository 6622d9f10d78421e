#pragma once

#include <pugixml.hpp>

#include "report/report.h"

namespace pmucheck {

/// Draws what the result's series and metrics allow. Any JSON may stand in those.
void draw_plots(pugi::xml_node parent, const Result& result);

}  // namespace pmucheck
