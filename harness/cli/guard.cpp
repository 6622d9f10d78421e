#include <sys/stat.h>

#include "abi/perfdata/description.h"
#include "base/json.h"
#include "cases/case.h"
#include "cli/command.h"
#include "verdict/profiles/profile.h"

namespace pmucheck {
namespace {

struct OutputFile {
  std::string flag;
  Path path;
  std::string claims{};  // if `path` is a folder, a glob of the names that are written in it
};

struct NamedFiles {
  std::vector<Path> inputs;
  std::vector<OutputFile> outputs;
};

/// The same text for all names of one file, even of one that does not exist yet. It is empty for a
/// device or a pipe, which a write does not replace.
std::string file_identity(const Path& path) {
  struct stat file{};
  const bool exists = stat(path == "-" ? "/dev/stdout" : path.c_str(), &file) == 0;
  if (exists && (S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)))
    return fmt::format("{}:{}", file.st_dev, file.st_ino);
  if (is_stdout(path)) return "-";
  return exists ? "" : link_target(path);
}

Strings values_given(const Option& option) {
  if (Strings* const* list = std::get_if<Strings*>(&option.target)) return **list;
  std::string* const* text = std::get_if<std::string*>(&option.target);
  return text == nullptr || (*text)->empty() ? Strings() : Strings{**text};
}

/// An operand can be a folder of evidence, which has a subfolder for each case.
void add_operand(const Path& path, NamedFiles& files, int levels = 2) {
  files.inputs.push_back(path);
  keep_outputs_as_private_as(path);
  for (const std::string& name : levels > 0 ? list_folder(path) : Strings())
    add_operand(path / name, files, levels - 1);
}

void add_input(const std::string& flag, const Path& path, NamedFiles& files) {
  if (flag == "--cases") {
    files.inputs = concatenated(files.inputs, case_files(path));
  } else if (flag == "--profile" && is_replaceable(path)) {  // a pipe could be read only once
    for (const std::string& name : load_profile(path, {}).note.chain) {
      if (!contains(built_in_profiles(), name)) files.inputs.emplace_back(name);
    }
  } else {
    files.inputs.push_back(path);
  }
}

/// perf writes its recording, after it has renamed the previous one. Any other word of its command
/// line may name a file that the workload reads.
void add_perf_files(const Strings& words, NamedFiles& files) {
  auto options = perfdata::record_options(words).value_or(perfdata::RecordOptions());
  const std::string recording = options.emplace("output", "perf.data").first->second;
  std::ranges::remove_copy(words, std::back_inserter(files.inputs), recording);
  if (recording == "-") return;
  files.outputs.push_back({"perf record", recording, "data*"});
  files.outputs.push_back({"perf record", recording + ".old", "data*"});
}

NamedFiles files_named_by(const Command& command, const Strings& line) {
  NamedFiles files;
  for (const Option& option : command.options) {
    const std::string role = path_role(option.name);
    for (const std::string& value : values_given(option)) {
      const Path source = value == "-" ? "/dev/stdin" : value;
      if (role == "writes" && option.value_name == "DIR") {
        files.outputs.push_back(
            {option.name, value, option.name == "--evidence" ? "evidence.json" : "explore.*.yaml"});
      } else if (role == "writes" || role == "converts") {
        files.outputs.push_back({option.name, value});
      } else if (!role.empty()) {
        add_input(option.name, source, files);
      } else if (!option.name.starts_with('-') && has_path_operands(command.name)) {
        add_operand(source, files);
      }
    }
  }
  if (command.takes_a_command) add_perf_files(words_after_dashes(line), files);
  return files;
}

/// A report has the member "schema" beside its "machine", and the index of evidence has "format".
bool is_our_json(const Path& path, const char* member) {
  try {
    const Json json = read_json_file(path, {"results"});
    return json.contains(member) && json.contains("machine");
  } catch (const InputError&) {
    return false;
  }
}

/// Only the --json of a command that reaches verdicts renews a report. `report` copies one, so in
/// "report --json a.json b.json" both words are likely to be meant as inputs.
bool may_replace_a_report(const OutputFile& output, const Command& command, const Strings& line) {
  if (output.flag != "--json") return false;
  if (command.name != "report")
    return contains({"run", "check", "diagnose", "explore"}, command.name);
  return std::ranges::find(line, values_given(command.options[0])[0]) <
         std::ranges::find(line, output.path.string());
}

/// In "check --json *.data" the flag takes the first input for its output. So a file of a kind that
/// pmucheck reads is replaced only by another of that kind, even if no option names it as an input.
void require_kept(const OutputFile& output, bool is_protected, const char* kind) {
  if (!is_protected) return;
  throw InputError(fmt::format("{} is {}, and would be overwritten; give {} a file of its own",
                               output.path.string(), kind, output.flag));
}

void require_no_input(const OutputFile& output, const std::vector<Path>& inputs) {
  const std::string identity = file_identity(output.path);
  for (const Path& input : inputs) {
    std::error_code missing;
    if (!std::filesystem::is_regular_file(input, missing) || file_identity(input) != identity)
      continue;
    throw InputError(fmt::format("{} would overwrite the input {}; give it another file",
                                 output.flag, input.string()));
  }
}

void require_apart(const OutputFile& one, const OutputFile& other) {
  const std::string identity = file_identity(one.path);
  if (identity.empty()) return;
  const Path target = link_target(other.path);
  const bool is_claimed = identity == file_identity(target.parent_path()) &&
                          glob_matches(one.claims, target.filename());
  if (!is_claimed && identity != file_identity(other.path)) return;
  throw InputError(fmt::format(
      "{} and {} would both write {}, which holds one format only; give each its own file",
      one.flag, other.flag, is_stdout(other.path) ? "standard output" : other.path.string()));
}

}  // namespace

void guard_files(const Command& command, const Strings& line) {
  const NamedFiles files = files_named_by(command, line);
  for (const OutputFile& output : files.outputs) {
    const Path& path = output.path;
    std::error_code missing;
    const bool replaces =
        output.claims.empty() && is_replaceable(path) && std::filesystem::exists(path, missing);
    const bool is_yaml = contains({".yaml", ".yml"}, lower(path.extension().string()));
    require_kept(output, replaces && is_recording(path), "a recording");
    require_kept(output, replaces && is_yaml && !contains({"--tmt", "--out"}, output.flag), "YAML");
    require_no_input(output, files.inputs);
    require_kept(output, replaces && is_our_json(path, "format"), "evidence");
    require_kept(
        output,
        replaces && !may_replace_a_report(output, command, line) && is_our_json(path, "schema"),
        "a report");
    for (const OutputFile& other : files.outputs) {
      if (&other != &output) require_apart(output, other);
    }
    // A folder or a journal is opened before the run begins, and says then if it cannot be.
    if (output.claims.empty() && output.flag != "--journal") require_writable(path);
  }
}

}  // namespace pmucheck
