#pragma once

#include "base/yaml.h"
#include "oracle/examine/check.h"

namespace pmucheck {

/// What a case needs of the machine. Where that is not to be had, the case skips.
struct Needs {
  uint64_t max_sample_rate = 0;       // at most this
  uint64_t cpu_time_max_percent = 0;  // this, and the usual rate limit or more
  uint64_t cpus = 0;
  bool whole_blocks = false;  // a rate limit under which s390's facility delivers them unthrottled
  bool user_access = false;   // kernel.perf_user_access, where the machine has that
  bool intrusive = false;     // --disposable, for a case that is not known to crash a kernel

  [[nodiscard]] bool sysctls() const { return max_sample_rate > 0 || cpu_time_max_percent > 0; }
  bool operator==(const Needs&) const = default;
};

struct Case {
  std::string id;
  std::string about;
  const CheckType* check = nullptr;
  Recipe recipe;
  Needs needs;
  bool is_long = false;   // it runs only when asked for
  std::string task_name;  // by which a recording of its workload is known
  std::string place;      // file and line
  std::string events_place;
};

/// The files that --cases `path` loads: the YAML files of a folder, or else `path` itself.
std::vector<Path> case_files(const Path& path);
/// The built-in cases, and those in the files and folders of `paths`. Throws InputError.
/// With `globs`, built-in ones that none of them can select may be left out.
std::vector<Case> load_cases(const Strings& paths, const Strings& globs = {});
/// The cases of one file.
std::vector<Case> parse_cases(const Node& root);
/// Names of tasks whose every child must block.
Strings blocking_task_names();

/// The keys of a case that say how to sample and what to run.
const Strings& recipe_keys();
Recipe parse_recipe(const Node& node);

/// A case file with one case, named `id`, that makes this run of `each` and no other.
std::string case_text(const std::string& id, const Case& each, const Draft& run);

/// The operations as a case's `steps` spells them.
std::string steps_text(const std::vector<Operation>& operations);

}  // namespace pmucheck
