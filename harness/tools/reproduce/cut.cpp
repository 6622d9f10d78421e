#include "tools/reproduce/cut.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/error.h"
#include "scenario/workloads/children.h"

namespace pmucheck {
namespace {

constexpr std::string_view kSectionPrefix = "WITHOUT_";

/// The files that portable/parts.h lists. The first has the system's headers.
Strings portable_files() {
  Strings texts;
  for (const std::string& line : split(embedded_files().at("harness/portable/parts.h"), '\n')) {
    if (line.starts_with("#include \""))
      texts.emplace_back(embedded_files().at("harness/" + split(line, '"').at(1)));
  }
  return texts;
}

/// The identifiers outside literals and comments.
std::set<std::string> names_in_c(std::string_view code) {
  std::set<std::string> names;
  std::string name;
  for (size_t i = 0; i < code.size(); ++i) {
    const char c = code[i];
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
      name += c;
      continue;
    }
    if (!name.empty()) names.insert(std::exchange(name, ""));
    if (code.substr(i, 2) == "/*") i = std::min(code.find("*/", i), code.size());
    if (code.substr(i, 10) == "#include <") i = std::min(code.find('>', i), code.size());
    if (c != '"' && c != '\'') continue;
    for (++i; i < code.size() && code[i] != c; ++i) i += code[i] == '\\' ? 1 : 0;
  }
  return names;
}

std::string through_unifdef(const Fd& source, const Strings& options) {
  const Fd output = temporary_file();
  lseek(source.get(), 0, SEEK_SET);
  const int status = run_tool(concatenated({"unifdef", "-x2", "-B", "-DPRINTED"}, options),
                              "unifdef", source.get(), output.get());
  std::string text(static_cast<size_t>(lseek(output.get(), 0, SEEK_END)), '\0');
  if (status != 0 || pread(output.get(), text.data(), text.size(), 0) != std::ssize(text))
    throw HarnessError("unifdef " + ending_text(status));
  return text;
}

}  // namespace

std::set<std::string> portable_names(const std::string& prefix) {
  std::set<std::string> names = names_in_c(join(portable_files(), "\n"));
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(prefix); });
  return names;
}

int run_tool(Strings words, const char* package, int input, int output) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw HarnessError(fmt::format("cannot run {}: {}{}", words[0], errno_text(error),
                                   *package != 0 ? std::string("; install ") + package : ""));
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  return status;
}

std::string cut_program(const ProgramParts& parts) {
  Strings files = portable_files();
  files.insert(files.begin() + 1, parts.constants);
  const std::string whole = join(files, "\n");
  const Fd source = temporary_file();
  write_all(source.get(), whole, "a program's source");
  std::set<std::string> sections = names_in_c(whole);
  std::erase_if(sections,
                [](const std::string& name) { return !name.starts_with(kSectionPrefix); });

  std::set<std::string> mentioned = names_in_c(parts.main);
  mentioned.insert(parts.traits.begin(), parts.traits.end());
  std::string text;
  // A section that is kept can mention further ones.
  for (Strings options, before = {""}; options != before;) {
    before = std::exchange(options, {});
    for (const std::string& section : sections) {
      const bool is_kept = mentioned.contains(section.substr(kSectionPrefix.size()));
      options.push_back((is_kept ? "-U" : "-D") + section);
    }
    if (options != before) text = through_unifdef(source, options);
    mentioned.merge(names_in_c(text));
  }
  for (size_t gap = 0; (gap = text.find("\n\n\n", gap)) != std::string::npos;) text.erase(gap, 1);
  return parts.head + trim(text) + "\n\n" + parts.main;
}

}  // namespace pmucheck
