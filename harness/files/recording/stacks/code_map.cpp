#include "files/recording/stacks/code_map.h"

#include <algorithm>
#include <array>

namespace pmucheck {
namespace {

constexpr size_t kMostCodeEntries = 250'000;  // about 25 MiB
constexpr int kMostForebears = 64;

std::string_view last_part_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

CodeMap::Role role_of(const Mmap& mapping) {
  using enum CodeMap::Role;
  if (mapping.name == "[stack]") return kMainStack;
  if (mapping.is_anonymous) return kGenerated;
  if (mapping.name.starts_with('[')) return kKernels;
  const std::string_view file = last_part_of(mapping.name);
  const auto has = [&](const char* part) { return file.find(part) != std::string_view::npos; };
  if (!file.ends_with(".so") && !has(".so.") && !has(".so ")) return kStaticProgram;
  const auto begins = [&](const char* start) { return file.starts_with(start); };
  // musl's loader is its libc too.
  if (std::ranges::any_of(std::array{"libc.", "libc-", "libpthread", "ld-musl", "libuClibc"},
                          begins))
    return kLibc;
  return std::ranges::any_of(std::array{"ld-", "ld.so", "ld64.so"}, begins) ? kLoader : kLibrary;
}

}  // namespace

CodeMap::Process* CodeMap::process_of(uint32_t pid) {
  ++added_;
  if (const auto found = processes_.find(pid); found != processes_.end()) return &found->second;
  if (entries_ >= kMostCodeEntries) return nullptr;
  ++entries_;
  return &processes_[pid];
}

const std::string* CodeMap::keep_name(std::string_view path) {
  constexpr size_t kMostNames = 16'384, kLongestName = 256;
  if (path.size() > kLongestName) path = last_part_of(path).substr(0, kLongestName);
  if (const auto found = names_.find(path); found != names_.end()) return &*found;
  return &*names_.emplace(names_.size() < kMostNames ? path : "other objects").first;
}

void CodeMap::add(const Mmap& mapping) {
  if (mapping.pid == Mmap::kKernel || (mapping.is_data && mapping.name != "[stack]")) return;
  Process* process = process_of(mapping.pid);
  if (process == nullptr) return;
  if (entries_ >= kMostCodeEntries) {
    process->lacks_objects = true;
    return;
  }
  auto& objects = process->objects;
  const Role role = role_of(mapping);
  // execve(2) maps the interpreter right after the program, and /proc lists libraries after it.
  if (const auto last = objects.find(process->last_mapped);
      last != objects.end() && last->second.role == Role::kStaticProgram &&
      (role == Role::kLoader || role == Role::kLibc || role == Role::kLibrary))
    last->second.role = Role::kDynamicProgram;
  if (role != Role::kMainStack) process->last_mapped = mapping.begin;

  const uint64_t end = mapping.begin + std::min(mapping.length, ~mapping.begin);
  entries_ -= objects.size();
  // What an older object has on either side of the new one stays.
  if (auto after = objects.lower_bound(end); after != objects.begin()) {
    if (const Object& cut = std::prev(after)->second; cut.end > end) objects.emplace(end, cut);
  }
  const auto next = objects.erase(objects.lower_bound(mapping.begin), objects.lower_bound(end));
  if (next != objects.begin())
    std::prev(next)->second.end = std::min(std::prev(next)->second.end, mapping.begin);
  objects.emplace(mapping.begin,
                  Object{end, keep_name(role == Role::kGenerated ? "//anon" : mapping.name), role});
  entries_ += objects.size();
}

void CodeMap::add(const Task& task) {
  // perf makes up FORK records with no time for tasks whose mappings it reads from /proc.
  if (task.pid != task.tid || (!task.exits && task.time == 0)) return;
  Process* process = process_of(task.pid);
  if (process == nullptr) return;
  if (task.exits) {
    process->exited = task.time;
  } else {
    process->parent = task.parent_pid;
    process->forked = task.time;
  }
}

const CodeMap::Object* CodeMap::at(uint32_t pid, uint64_t address) const {
  for (int i = 0; i < kMostForebears; ++i) {
    const auto found = processes_.find(pid);
    if (found == processes_.end() || found->second.lacks_objects) break;
    const Process& process = found->second;
    if (const auto after = process.objects.upper_bound(address);
        after != process.objects.begin() && address < std::prev(after)->second.end)
      return &std::prev(after)->second;
    if (!process.parent) break;
    pid = *process.parent;
  }
  return nullptr;
}

void CodeMap::forget_the_dead() {
  for (auto& [pid, process] : processes_) process.is_needed = false;
  for (auto& [pid, process] : processes_) {
    if (process.exited && *process.exited >= process.forked) continue;
    // A child runs the code that its ancestors mapped.
    for (Process* each = &process; each != nullptr && !each->is_needed;) {
      each->is_needed = true;
      const auto parent = each->parent ? processes_.find(*each->parent) : processes_.end();
      each = parent == processes_.end() ? nullptr : &parent->second;
    }
  }
  std::erase_if(processes_, [](const auto& each) { return !each.second.is_needed; });
  entries_ = added_ = 0;
  for (const auto& [pid, process] : processes_) entries_ += 1 + process.objects.size();
}

}  // namespace pmucheck
