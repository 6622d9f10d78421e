#pragma once

#include <map>
#include <string>

#include "base/yaml.h"
#include "scenario/trace.h"

namespace pmucheck {

/// What a `when` can test, each with its values.
using Traits = std::map<std::string, Strings>;
/// A `when`: globs, by the trait that one of them must select.
using Conditions = std::map<std::string, Strings>;

/// Those that a rule can test.
Traits traits_of(const Event& event, const std::string& case_id);
/// Those that a known issue can test: the same, and what the run does.
Traits traits_of(const Run& run, size_t event, const std::string& case_id);
/// Those of each of its events.
std::map<size_t, Traits> traits_of(const Run& run, const std::string& case_id);

/// `when` may be null. It may test the traits that `example` has.
Conditions parse_conditions(const Node* when, const Traits& example);
bool meets(const Traits& traits, const Conditions& conditions);

}  // namespace pmucheck
