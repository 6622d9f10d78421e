// Shell completion, made from the commands' own descriptions so that it cannot go stale.

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "base/file.h"
#include "cli/command.h"
#include "scenario/workloads/workload.h"

namespace pmucheck {
namespace {

/// What may stand as an option's value, as told by the value's name.
struct Offer {
  bool files = false;
  bool folders = false;
  std::string words;  // fixed, with spaces between
  bool cases = false;
};

Offer offer_for(const Option& option) {
  const Strings names = split(option.value_name, '|');
  Strings words = contains(names, "WORKLOAD") ? workload_names() : Strings();
  for (const std::string& name : names) {
    if (!name.empty() && name == lower(name)) words.push_back(name);
  }
  return {contains(names, "FILE") || contains(names, "REPORT"), contains(names, "DIR"),
          join(words, " "), contains(names, "GLOB") || contains(names, "CASE")};
}

bool is_flag(const Option& option) { return option.name.starts_with('-'); }
std::string first_line(const std::string& text) { return split(text, '\n')[0]; }

std::string bash_action(const Option& option) {
  const Offer offer = offer_for(option);
  if (offer.files) return "compopt -o default";
  if (offer.folders) return "compopt -o dirnames";
  if (offer.cases) return R"(offers=$("$1" list 2>/dev/null | cut -d ' ' -f 1))";
  return "offers=" + shell_quote(offer.words);
}

std::string bash_completion(const std::vector<Command>& commands) {
  Strings names;
  std::string values;
  std::string flags;
  std::string arguments;
  for (const Command& command : commands) {
    names.push_back(command.name);
    Strings own = {"--help"};
    for (const Option& option : command.options) {
      if (!is_flag(option)) continue;
      own.push_back(option.name);
      if (option.value_name.empty()) continue;
      values +=
          fmt::format("    \"{} {} \"*) {} ;;\n", command.name, option.name, bash_action(option));
    }
    flags += fmt::format("    \"{} \"*\" -\"*) offers='{}' ;;\n", command.name, join(own, " "));
    const auto argument = std::ranges::find_if_not(command.options, is_flag);
    if (argument == command.options.end()) continue;
    arguments += fmt::format("    \"{} \"*) {} ;;\n", command.name, bash_action(*argument));
  }
  return fmt::format(R"(# bash completion for pmucheck
_pmucheck() {{
  local word=$2 before=$3 offers=
  # bash splits --flag=value into three words.
  [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD - 2]}}
  ((COMP_CWORD > 1)) || offers='{} --help --version'
  ((COMP_CWORD == 1)) || case "${{COMP_WORDS[1]}} $before $word" in
{}{}{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
}}
complete -F _pmucheck pmucheck
)",
                     join(names, " "), values, flags, arguments);
}

std::string zsh_spec(const Option& option) {
  const Offer offer = offer_for(option);
  std::string action = offer.words.empty() ? " " : "(" + offer.words + ")";
  if (offer.cases) action = "_pmucheck_cases";
  if (offer.folders) action = "_files -/";
  if (offer.files) action = "_files";
  const std::string value = fmt::format(":{}:{}", option.value_name, action);
  const std::string repeats = std::holds_alternative<Strings*>(option.target) ? "*" : "";
  if (!is_flag(option)) return repeats + value;
  const std::string about = replace_all(first_line(option.about), "]", "\\]");
  if (option.value_name.empty()) return fmt::format("{}[{}]", option.name, about);
  return fmt::format("{}{}=[{}]{}", repeats, option.name, about, value);
}

std::string zsh_completion(const std::vector<Command>& commands) {
  Strings described;
  std::string branches;
  for (const Command& command : commands) {
    described.push_back(shell_quote(command.name + ":" + command.about));
    Strings specs = {"'--help[Show the help]'"};
    for (const Option& option : command.options) specs.push_back(shell_quote(zsh_spec(option)));
    branches +=
        fmt::format("  {}) _arguments \\\n    {} ;;\n", command.name, join(specs, " \\\n    "));
  }
  return fmt::format(R"(#compdef pmucheck
local program=$words[1]
local -a described=(
  {}
)
_pmucheck_cases() {{ compadd -- $($program list 2>/dev/null | cut -d ' ' -f 1) }}
if ((CURRENT == 2)); then
  _describe command described
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     join(described, "\n  "), branches);
}

std::string fish_quote(const std::string& text) {
  return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
}

std::string fish_rule(const Option& option) {
  const Offer offer = offer_for(option);
  std::string rule;
  if (is_flag(option)) {
    rule = fmt::format(" -l {} -d {}", option.name.substr(2), fish_quote(first_line(option.about)));
    if (!option.value_name.empty()) rule += offer.files ? " -r" : " -x";
  }
  if (offer.files) return rule + " -F";
  if (offer.folders) return rule + " -a '(__fish_complete_directories)'";
  if (offer.cases) return rule + R"( -a '(pmucheck list 2>/dev/null | cut -d " " -f 1)')";
  return offer.words.empty() ? rule : rule + " -a " + fish_quote(offer.words);
}

std::string fish_completion(const std::vector<Command>& commands) {
  std::string text = "# fish completion for pmucheck\ncomplete -c pmucheck -f\n";
  for (const Command& command : commands) {
    text += fmt::format("complete -c pmucheck -n __fish_use_subcommand -a {} -d {}\n", command.name,
                        fish_quote(command.about));
    for (const Option& option : command.options) {
      text += fmt::format("complete -c pmucheck -n '__fish_seen_subcommand_from {}'{}\n",
                          command.name, fish_rule(option));
    }
  }
  return text;
}

int print_completion(const std::string& shell) {
  const std::string name = lower(shell);
  if (!contains({"bash", "zsh", "fish"}, name)) {
    throw InputError(fmt::format("there is no completion for '{}'; give bash, zsh or fish", shell));
  }
  if (name == "bash") write_whole_file("-", bash_completion(all_commands()));
  if (name == "zsh") write_whole_file("-", zsh_completion(all_commands()));
  if (name == "fish") write_whole_file("-", fish_completion(all_commands()));
  return 0;
}

}  // namespace

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  return {"completion",
          "Print the completion script for a shell",
          {{"shell", "bash|zsh|fish", "The shell: bash, zsh or fish", shell.get(), true}},
          [shell](const Strings&) { return print_completion(*shell); }};
}

}  // namespace pmucheck
