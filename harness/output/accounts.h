#pragma once

#include <pugixml.hpp>
#include <string>

#include "output/sections.h"

// The samples, losses and throttles of a report's recordings. For evidence, only the JSON has them.
namespace pmucheck {

std::string accounts_text(const Report& report);
Section accounts_section(const Report& report);
/// Samples, losses and throttles over time.
void draw_accounts(pugi::xml_node parent, const Report& report);

}  // namespace pmucheck
