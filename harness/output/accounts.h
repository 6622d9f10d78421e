#pragma once

#include <pugixml.hpp>
#include <string>

#include "output/sections.h"

// The accounts of a report's recordings. Those of evidence are for machines alone.
namespace pmucheck {

std::string accounts_text(const Report& report);
Section accounts_section(const Report& report);
/// Samples, losses and throttles over time.
void draw_accounts(pugi::xml_node parent, const Report& report);

}  // namespace pmucheck
