#include "cases/case.h"

#include "base/embedded.h"
#include "oracle/checks/registry.h"

namespace pmucheck {
namespace {

constexpr std::string_view kEventsFile = "cases/events.yaml";
constexpr size_t kMostCases = 10'000;
constexpr size_t kMostVariables = 16;
constexpr size_t kMostExpandedMiB = 32;

bool fits_an_id(char c) {
  return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '-';
}

std::string as_id_part(const std::string& text) {
  std::string part = lower(text);
  std::ranges::replace_if(part, std::not_fn(fits_an_id), '-');
  return part;
}

std::string checked_id(const Node& node, const std::string& suffix) {
  constexpr size_t kLongest = 200;
  std::string id = lower(node.text()) + suffix;
  Strings parts = split(id, '.');
  std::erase(parts, "");
  std::ranges::transform(parts, parts.begin(), as_id_part);
  if (join(parts, ".") != id || id.starts_with('-')) {
    node.reject(fmt::format(
        "the id '{}' must be dot-separated parts of a-z, 0-9, _ and -; did you mean '{}'?", id,
        join(parts, ".")));
  }
  if (id.size() > kLongest)
    node.reject(fmt::format("the id is longer than {} characters; shorten it", kLongest));
  return id;
}

/// Whether a glob and a family's id agree as far as both are literal.
bool may_select(const Strings& globs, const std::string& family) {
  const std::string id = family.substr(0, family.find('$'));
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    const std::string literal = lower(glob.substr(0, glob.find_first_of("*?[\\")));
    return literal.starts_with(id) || id.starts_with(literal);
  });
}

/// In a built-in file every family begins with its id, so one can be passed over unparsed.
bool has_family_for(const Strings& globs, std::string_view text) {
  constexpr std::string_view kStart = "- id: ";
  return std::ranges::any_of(split(text, '\n'), [&](const std::string& line) {
    return line.starts_with(kStart) && may_select(globs, line.substr(kStart.size()));
  });
}

Strings case_keys() {
  return concatenated({"id", "about", "check", "for_each", "needs", "long", "task_name"},
                      recipe_keys());
}

Case parse_case(const Node& node, const std::string& id_suffix) {
  const Node& events = node.at("events");
  Case each{.id = checked_id(node.at("id"), id_suffix),
            .about = node.text_or_empty("about"),
            .check = find_check(node.at("check").word(check_names())),
            .recipe = parse_recipe(node),
            .task_name = node.text_or_empty("task_name"),
            .place = node.at("id").place(),
            .events_place = events.place()};
  each.recipe.draft.reference = each.check->needs_reference;
  if (const Node* is_long = node.find("long")) each.is_long = is_long->flag();
  if (const Node* needs = node.find("needs")) {
    needs->allow_keys({"throttling", "max_sample_rate", "cpu_time_max_percent", "cpus",
                       "whole_blocks", "user_access", "disposable", "intrusive"});
    if (const Node* rate = needs->find("max_sample_rate"))
      each.needs.max_sample_rate = rate->count(1, 1'000'000);
    if (const Node* percent = needs->find("cpu_time_max_percent"))
      each.needs.cpu_time_max_percent = percent->count(1, 99);
    if (const Node* cpus = needs->find("cpus")) each.needs.cpus = cpus->count(1);
    each.needs.whole_blocks = needs->flag("whole_blocks");
    each.needs.user_access = needs->flag("user_access");
    each.needs.intrusive = needs->flag("intrusive");
    each.recipe.draft.expects_throttling = needs->flag("throttling");
    each.recipe.draft.may_hang = needs->flag("disposable");
  }
  return each;
}

class CaseLoader {
 public:
  void add_file(const Node& root, const Strings& globs = {}) {
    for (const Node& family : root.list()) {
      if (!globs.empty() && !may_select(globs, family.at("id").text())) continue;
      family.allow_keys(case_keys());
      const Node* loops = family.find("for_each");
      // Each case copies its family, so the lists must not be in it.
      expand(family.without("for_each"), loops != nullptr ? loops->entries() : std::vector<Node>(),
             "");
    }
  }
  void add_built_in_files(std::string_view holding, const Strings& globs = {}) {
    for (const auto& [name, text] : embedded_files()) {
      if (name.starts_with("cases/") && name.ends_with(".yaml") && name != kEventsFile &&
          text.find(holding) != std::string_view::npos &&
          (globs.empty() || has_family_for(globs, text)))
        add_file(Node::parse(text, std::string(name)), globs);
    }
    for (const Case& each : cases_) built_in_.insert(each.id);
  }
  std::vector<Case> take() { return std::move(cases_); }

 private:
  /// Makes a case for each value of the first loop, and so on for the others.
  void expand(const Node& family, std::span<const Node> loops, const std::string& id_suffix) {
    if (loops.empty()) {
      add(parse_case(family, id_suffix));
      return;
    }
    if (loops.size() > kMostVariables)
      loops[0].reject(fmt::format("'for_each' is over the limit of {} variables", kMostVariables));
    const std::string& variable = loops[0].key();
    const bool id_has_it = family.at("id").text().find("$" + variable) != std::string::npos;
    if (loops[0].list().empty()) loops[0].reject("the list is empty, which would make no case");
    for (const Node& item : loops[0].list()) {
      Node one = family;
      if (item.is_map()) {
        item.allow_keys(concatenated(case_keys(), {"name"}));
        one = family.overlaid(item);
      }
      const Node& name = item.is_map() ? item.at("name") : item;
      expanded_bytes_ += one.bytes_after(variable, name);
      if (expanded_bytes_ > kMostExpandedMiB << 20) {
        loops[0].reject(
            fmt::format("with 'for_each' expanded, the cases pass the limit of {} MiB; shorten the "
                        "case or its lists",
                        kMostExpandedMiB));
      }
      if (const Node* alias = variable == "event" ? aliases_.find(lower(name.text())) : nullptr) {
        const Node id = one.at("id").substituted(variable, name);
        one = one.with(id);
        for (const Node& entry : alias->entries()) one = one.substituted(entry.key(), entry);
      }
      expand(one.substituted(variable, name), loops.subspan(1),
             id_has_it ? id_suffix : id_suffix + "." + as_id_part(name.text()));
    }
  }

  void add(Case each) {
    if (cases_.size() >= kMostCases) {
      throw InputError(fmt::format("{}: over the limit of {} cases; shorten 'for_each'", each.place,
                                   grouped(kMostCases)));
    }
    // A user's case replaces the built-in case of the same id.
    if (built_in_.erase(each.id) > 0) {
      places_.erase(each.id);
      std::erase_if(cases_, [&](const Case& other) { return other.id == each.id; });
    }
    if (const auto [other, is_new] = places_.emplace(each.id, each.place); !is_new) {
      throw InputError(fmt::format("{}: the id '{}' is taken by the case at {}; choose another",
                                   each.place, each.id, other->second));
    }
    cases_.push_back(std::move(each));
  }

  Node aliases_ = Node::parse(embedded_files().at(kEventsFile), std::string(kEventsFile));
  std::map<std::string, std::string> places_;
  size_t expanded_bytes_ = 0;
  std::set<std::string> built_in_;
  std::vector<Case> cases_;
};

}  // namespace

std::vector<Path> case_files(const Path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored)) return {path};
  std::vector<Path> files;
  for (const std::string& name : list_folder(path)) {
    const std::string extension = lower(Path(name).extension().string());
    if (!name.starts_with('.') && (extension == ".yaml" || extension == ".yml"))
      files.push_back(path / name);
  }
  if (files.empty()) {
    throw InputError(
        fmt::format("{}: the folder holds no .yaml file that can be read; is it the right one?",
                    path.string()));
  }
  return files;
}

std::vector<Case> load_cases(const Strings& paths, const Strings& globs) {
  CaseLoader loader;
  loader.add_built_in_files("", globs);
  for (const std::string& path : paths) {
    for (const Path& file : case_files(path)) loader.add_file(Node::read(file));
  }
  return loader.take();
}

std::vector<Case> parse_cases(const Node& root) {
  CaseLoader loader;
  loader.add_file(root);
  return loader.take();
}

Strings blocking_task_names() {
  Strings names;
  CaseLoader loader;
  loader.add_built_in_files("task_name");
  for (const Case& each : loader.take()) {
    if (!each.task_name.empty()) names.push_back(each.task_name);
  }
  return names;
}

}  // namespace pmucheck
