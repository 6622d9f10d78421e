#pragma once

#include <string>

#include "output/sections.h"

namespace pmucheck {

/// Aligned tables for a terminal, which end with the headline.
std::string sections_text(const std::vector<Section>& sections, const std::string& headline);

}  // namespace pmucheck
