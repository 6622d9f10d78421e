#include "scenario/workloads/workload.h"

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "cli/command.h"

namespace pmucheck {
namespace {

using Flags = std::map<std::string, std::string>;

Workload workload_of(const std::string& name, const Flags& flags) {
  const WorkloadType* type = find_workload(name);
  if (type == nullptr) {
    throw InputError(
        fmt::format("'{}' is not a workload{}", name, did_you_mean(name, workload_names())));
  }
  Strings valid;
  for (const Parameter& parameter : type->parameters) valid.push_back("--" + parameter.name);
  Workload workload{name};
  for (const auto& [flag, text] : flags) {
    if (text.empty()) continue;
    const auto found = std::ranges::find(valid, flag);
    if (found == valid.end()) {
      throw InputError(
          fmt::format("the workload {} has no flag {}{}", name, flag, did_you_mean(flag, valid)));
    }
    const Parameter& parameter = type->parameters.at(static_cast<size_t>(found - valid.begin()));
    workload.values[parameter.name] = count_option(flag, text, 0, parameter.most);
  }
  return workload;
}

/// Gives the words after -- to the workloads that take some.
void add_rest(Workload& workload, const Strings& rest) {
  if (workload.name == "command") {
    if (rest.empty())
      throw InputError("give the program to run: pmucheck workload command -- PROGRAM");
    workload.command = rest;
  } else if (find_workload(workload.name)->delegates && !rest.empty()) {
    Flags flags;
    for (size_t i = 1; i < rest.size(); i += 2)
      flags[rest[i]] = i + 1 < rest.size() ? rest[i + 1] : " ";
    workload.inner = {workload_of(rest[0], flags)};
    add_rest(workload.inner[0], {});
  } else if (!rest.empty()) {
    throw InputError(
        fmt::format("the workload {} takes flags only, not '{}'; see 'pmucheck workload --help'",
                    workload.name, rest[0]));
  }
}

}  // namespace

Command workload_command() {
  struct Arguments {
    std::string name;
    Strings rest;
    Flags flags;
  };
  const auto given = std::make_shared<Arguments>();
  Strings kinds;
  std::map<std::string, Strings> users;  // of each flag, by what it means to them
  for (const WorkloadType& type : all_workloads()) {
    kinds.push_back(fmt::format("{}: {}", type.name, type.about));
    for (const Parameter& parameter : type.parameters) {
      users["--" + parameter.name].push_back(
          fmt::format("{}: {} (default {})", type.name, parameter.about, parameter.usual));
    }
  }
  std::vector<Option> options = {
      {"name", "WORKLOAD", join(kinds, "\n"), &given->name, true},
      {"rest", "WORD", "After --: a program, or a workload for each task to run", &given->rest}};
  for (const auto& [flag, about] : users)
    options.push_back({flag, "N", join(about, "\n"), &given->flags[flag]});
  return {"workload", "Run one workload alone, to use under perf", options,
          [given](const Strings&) {
            Workload workload = workload_of(given->name, given->flags);
            add_rest(workload, given->rest);
            run_workload(workload, *std::make_unique<WorkLog>());
            return 0;
          }};
}

}  // namespace pmucheck
