#pragma once

#include <pugixml.hpp>

#include "output/sections.h"
#include "report/history/history.h"

// A history for people. Its size is bounded, and the JSON has what it leaves out.
namespace pmucheck {

std::string headline_of(const History& history);
/// What needs action comes first.
std::vector<Section> sections_of(const History& history);
/// The latest runs of each machine.
Section runs_section(const History& history);
void draw_drifts(pugi::xml_node parent, const History& history);

}  // namespace pmucheck
