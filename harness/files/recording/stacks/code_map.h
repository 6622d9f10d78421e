#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "abi/records/record.h"

namespace pmucheck {

/// Which object each process has at an address, and where its main stack is. Records may come in
/// any order. Its memory is bounded, since it can forget the processes that have ended.
class CodeMap {
 public:
  enum class Role : uint8_t {
    kStaticProgram,
    kDynamicProgram,
    kLibrary,
    kLibc,       // It calls main() and starts threads, so sound chains end in it.
    kLoader,     // ld.so
    kGenerated,  // code in anonymous memory, as from a JIT
    kKernels,    // such as the vDSO
    kMainStack,
  };
  struct Object {
    uint64_t end = 0;
    const std::string* name = nullptr;  // It lives as long as the map.
    Role role = Role::kLibrary;
  };

  void add(const Mmap& mapping);
  void add(const Task& task);

  /// What the process or an ancestor has mapped there, or null. The next change can end the object.
  [[nodiscard]] const Object* at(uint32_t pid, uint64_t address) const;
  /// Null for the stack too.
  [[nodiscard]] const Object* code_at(uint32_t pid, uint64_t address) const {
    const Object* object = at(pid, address);
    return object != nullptr && object->role != Role::kMainStack ? object : nullptr;
  }

  /// Whether forget_the_dead() is due.
  [[nodiscard]] bool is_crowded() const { return added_ >= std::max(kFewEntries, entries_ / 2); }
  void forget_the_dead();

 private:
  static constexpr size_t kFewEntries = 20'000;
  struct Process {
    std::map<uint64_t, Object> objects;  // by their first address
    uint64_t last_mapped = 0;            // the first address of the newest
    std::optional<uint32_t> parent;
    uint64_t forked = 0;
    std::optional<uint64_t> exited;
    bool lacks_objects = false;  // There was no room for one.
    bool is_needed = false;
  };

  /// Null if there is no room for one more.
  Process* process_of(uint32_t pid);
  const std::string* keep_name(std::string_view path);

  std::unordered_map<uint32_t, Process> processes_;
  std::set<std::string, std::less<>> names_;
  size_t entries_ = 0;  // processes and objects
  size_t added_ = 0;    // since the dead were last forgotten
};

}  // namespace pmucheck
