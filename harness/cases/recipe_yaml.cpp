
#include "abi/records/fields.h"
#include "cases/case.h"

namespace pmucheck {
namespace {

const Node& name_in(const Node& step) { return step.is_map() ? step.at("name") : step; }

void require_map(const Node& step, const std::string& name, const char* key) {
  if (!step.is_map())
    step.reject(fmt::format("{0} needs a value: write {{name: {0}, {1}: ...}}", name, key));
}

Workload parse_workload(const Node& node);

Workload parse_program(const Node& node) {
  Workload program{"command"};
  require_map(node, program.name, "command");
  node.allow_keys({"name", "command"});
  const Node& command = node.at("command");
  if (command.is_map()) {
    program.inner = {parse_workload(command)};
    return program;
  }
  if (!command.is_list()) program.command = {"sh", "-c", "exec " + command.text()};
  for (const Node& word : command.is_list() ? command.list() : std::vector<Node>())
    program.command.push_back(word.verbatim());
  if (program.command.empty() || program.command[0].empty())
    command.reject("'command' is empty; give a program and its arguments");
  return program;
}

Workload parse_workload(const Node& node) {
  Workload workload{name_in(node).word(workload_names())};
  if (workload.name == "command") return parse_program(node);
  if (!node.is_map()) return workload;
  const std::vector<Parameter>& parameters = find_workload(workload.name)->parameters;
  Strings keys = {"name"};
  for (const Parameter& parameter : parameters) keys.push_back(parameter.name);
  if (find_workload(workload.name)->delegates) keys.emplace_back("each");
  node.allow_keys(keys);
  for (const Parameter& parameter : parameters) {
    if (const Node* value = node.find(parameter.name))
      workload.values[parameter.name] = value->count(0, parameter.most);
  }
  if (const Node* each = node.find("each")) {
    workload.inner = {parse_workload(*each)};
    if (starts_tasks(workload.inner[0]))
      each->reject("'each' must be a workload of one task, such as spin");
  }
  return workload;
}

Settings parse_settings(const Node& node, const Strings& names) {
  node.allow_keys(names);
  Settings settings;
  for (const Node& entry : node.entries()) settings[entry.key()] = entry.count(0, UINT64_MAX);
  return settings;
}

void parse_arguments(const Node& node, Operation& operation) {
  Strings keys = {"name"};
  const std::vector<Argument> arguments = arguments_of(operation);
  for (const Argument& argument : arguments) {
    if (argument.required) require_map(node, name_of(operation), argument.key);
    keys.emplace_back(argument.key);
  }
  if (!node.is_map()) return;
  node.allow_keys(keys);
  for (const Argument& argument : arguments) {
    const Node* given = argument.required ? &node.at(argument.key) : node.find(argument.key);
    if (given == nullptr) continue;
    std::visit(
        Overloads{[&](uint64_t* number) { *number = given->count(argument.least, argument.most); },
                  [&](std::string* text) {
                    *text = argument.words.empty() ? join(given->texts(), " ")
                                                   : given->word(argument.words);
                  },
                  [&](Settings* settings) { *settings = parse_settings(*given, argument.words); }},
        argument.value);
  }
}

Operation parse_operation(const Node& node, const Strings& names) {
  Operation operation = *operation_named(name_in(node).word(names));
  if (Workload* workload = workload_of(operation)) {
    *workload = parse_workload(node);
  } else {
    parse_arguments(node, operation);
  }
  return operation;
}

std::vector<Operation> parse_operations(const Node& node) {
  const Node* list = node.find("steps");
  if (list == nullptr) return {parse_operation(node.at("workload"), workload_names())};
  if (node.find("workload") != nullptr) list->reject("give 'workload' or 'steps', not both");
  const Strings names = step_names();
  std::vector<Operation> operations;
  for (const Node& item : list->list()) operations.push_back(parse_operation(item, names));
  return operations;
}

template <typename Row, size_t kRows>
uint64_t parse_bits(const Node* node, const std::array<Row, kRows>& table) {
  if (node == nullptr) return 0;
  const Strings names = names_in(table, bits_with(table, &Row::by_name));
  uint64_t set = 0;
  for (const std::string& word : split(lower(join(node->texts(), ",")), ',')) {
    if (!contains(names, trim(word))) {
      node->reject(
          fmt::format("'{}' cannot be '{}'{}", node->key(), word, did_you_mean(word, names)));
    }
    set |= std::ranges::find(table, trim(word), &Row::name)->mask;
  }
  return set;
}

/// The value whose name the key holds, or the first.
template <typename Enum, size_t kValues>
Enum parse_choice(const Node* node, const std::array<const char*, kValues>& names) {
  if (node == nullptr) return {};
  Strings words(names.begin(), names.end());
  std::erase(words, "");
  return static_cast<Enum>(std::ranges::find(names, node->word(words)) - names.begin());
}

std::vector<EventText> parse_event_list(const Node& events) {
  const std::string text = join(events.texts(), ",");
  try {
    return parse_events(text);
  } catch (const InputError& error) {
    events.reject(error.what());
  }
}

PerfUse parse_perf_use(const Node& node) {
  if (!node.is_map()) node.reject("'perf' takes a map, as in {target: pid}; {} is the plain form");
  node.allow_keys({"target", "until", "pipe", "defaults", "repeat", "term", "delay", "call_graph",
                   "options", "read"});
  PerfUse use{.target = parse_choice<PerfUse::Target>(node.find("target"), PerfUse::kTargetNames),
              .until = parse_choice<PerfUse::Until>(node.find("until"), PerfUse::kUntilNames),
              .pipe = node.flag("pipe"),
              .defaults = node.flag("defaults"),
              .repeats = node.flag("repeat"),
              .by_term = node.flag("term"),
              .call_graph = node.text_or_empty("call_graph")};
  if (const Node* delay = node.find("delay")) use.delay = delay->count(1, 60'000);
  if (const Node* options = node.find("options")) use.options = options->texts();
  for (const Node& line :
       node.find("read") != nullptr ? node.at("read").list() : std::vector<Node>()) {
    const Strings words = words_of(line.text());
    if (words.empty() || !contains({"script", "report", "stat"}, words[0]))
      line.reject("'read' takes commands that begin with script, report or 'stat report'");
    use.read.push_back(line.text());
  }
  return use;
}

}  // namespace

const Strings& recipe_keys() {
  static const Strings keys = {
      "events",        "period",        "frequency",     "scope",           "attr",
      "sample",        "branch_filter", "switches",      "ring_pages",      "drain",
      "wakeup_events", "watermark",     "signal",        "rivals",          "on_each_cpu",
      "workload",      "steps",         "timeout",       "fit_to_machine",  "raw_attr",
      "read_format",   "overwrite",     "pinned_rivals", "self_monitoring", "perf"};
  return keys;
}

Recipe parse_recipe(const Node& node) {
  const auto count = [&](const char* key, uint64_t usual, uint64_t most) {
    const Node* found = node.find(key);
    return found == nullptr ? usual : found->count(1, most);
  };
  Recipe recipe{.fits_machine = node.flag("fit_to_machine")};
  Draft& draft = recipe.draft;
  draft.events = parse_event_list(node.at("events"));
  if (const Node* periods = node.find("period")) {
    // An empty list takes back the period of a family.
    for (const Node& period : periods->list())
      recipe.sweep.push_back(draft.period = period.count(1));
    if (recipe.sweep.size() == 1) recipe.sweep.clear();
  }
  draft.frequency = count("frequency", 0, 1'000'000);
  draft.scope = parse_choice<Scope>(node.find("scope"), kScopeNames);
  draft.flags = parse_bits(node.find("attr"), kAttrBits);
  if (node.flag("switches")) draft.flags |= abi::flag::kContextSwitch;
  draft.sample_fields = parse_bits(node.find("sample"), kSampleFields);
  draft.branch_filter = parse_bits(node.find("branch_filter"), kBranchFilters);
  if (draft.branch_filter != 0 && (draft.branch_filter & abi::branch::kKinds) == 0)
    draft.branch_filter |= abi::branch::kAny;
  if (const Node* pages = node.find("ring_pages")) draft.ring_pages = pages->count(1, 65536);
  if (const Node* format = node.find("read_format"))
    draft.read_format = format->list().empty() ? 0 : parse_bits(format, kReadFormats);
  if (const Node* raw = node.find("raw_attr"))
    draft.raw_attr = parse_settings(*raw, attr_setting_names());
  draft.overwrites = node.flag("overwrite");
  draft.self_monitoring = node.flag("self_monitoring");
  draft.drains = node.flag("drain", true);
  draft.wakeup_events = static_cast<uint32_t>(count("wakeup_events", 0, UINT32_MAX));
  draft.watermark = static_cast<uint32_t>(count("watermark", 0, UINT32_MAX));
  draft.signal = parse_choice<Signal>(node.find("signal"), kSignalNames);
  draft.rivals = count("rivals", 0, 64);
  draft.pinned_rivals = node.flag("pinned_rivals");
  draft.on_each_cpu = node.flag("on_each_cpu");
  draft.operations = parse_operations(node);
  draft.timeout = count("timeout", draft.timeout, 86'400);
  if (const Node* perf = node.find("perf")) {
    draft.perf = parse_perf_use(*perf);
  } else if (lower(node.text_or_empty("id")).starts_with("perf.") && !draft.operations.empty() &&
             what_perf_cannot_do(draft).empty()) {
    draft.perf.emplace();
  }
  try {
    require_consistent(draft);
  } catch (const Contradiction& error) {
    node.at(error.key()).reject(error.what());
  }
  return recipe;
}

}  // namespace pmucheck
