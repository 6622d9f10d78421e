#pragma once

#include "base/yaml.h"
#include "scenario/draft.h"

namespace pmucheck {

/// The keys of a case that say how to sample and what to run.
const Strings& recipe_keys();
Recipe parse_recipe(const Node& node);

}  // namespace pmucheck
