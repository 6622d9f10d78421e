// Page faults in a tree of functions, so that each function and each stack has a known share.

#include <fcntl.h>

#include "scenario/workloads/fresh_pages.h"
#include "scenario/workloads/functions.h"
#include "scenario/workloads/repeat.h"
#include "scenario/workloads/self.h"

// NOLINTBEGIN(bugprone-reserved-identifier,modernize-avoid-c-arrays,bugprone-macro-parentheses)
static volatile uint64_t stacks_result;

PMUCHECK_FUNCTION(stacks_leaf, volatile char* byte) {
  *byte = 1;
  // Asking for it makes a function that calls none set up a frame, and keep it until here.
  stacks_result = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
}

PMUCHECK_FUNCTION(stacks_twig, volatile char* byte) {
  *byte = 2;
  stacks_result = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
}

PMUCHECK_FUNCTION(stacks_bough, volatile char* byte, uint64_t depth, bool faults_itself) {
  if (depth > 0) {
    stacks_bough(byte, depth - 1, faults_itself);
  } else if (faults_itself) {
    *byte = 3;
  } else {
    stacks_leaf(byte);
  }
  stacks_result = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
}

/// Of seven faults, the leaf takes four, the twig two and the bough one.
PMUCHECK_FUNCTION(stacks_trunk, volatile char* byte, uint64_t depth, uint64_t turn) {
  if (turn % 7 == 2 || turn % 7 == 5) {
    stacks_twig(byte);
  } else {
    stacks_bough(byte, depth, turn % 7 == 3);
  }
  stacks_result = turn;
}
// NOLINTEND(bugprone-reserved-identifier,modernize-avoid-c-arrays,bugprone-macro-parentheses)

namespace pmucheck {
namespace {

void fault_in_stacks(const Workload& workload, WorkLog& work_log) {
  work_log.add_range(PMUCHECK_BOUNDS(stacks_trunk));
  work_log.add_range(PMUCHECK_BOUNDS(stacks_bough), "stacks_trunk");
  work_log.add_range(PMUCHECK_BOUNDS(stacks_leaf), "stacks_bough");
  work_log.add_range(PMUCHECK_BOUNDS(stacks_twig), "stacks_trunk");
  const uint64_t depth = workload["depth"];
  uint64_t turn = 0;
  FreshPages pages;
  work_log.caused = repeat(workload, FreshPages::kPages, [&](uint64_t count) {
    for (uint64_t i = 0; i < count; ++i) stacks_trunk(pages.next(), depth, turn++);
  });
}

/// The page keeps its content, but a reader of MMAP records has to split the program's mapping.
void map_own_code_again(const Workload& /*workload*/, WorkLog& /*work_log*/) {
  char* const code = reinterpret_cast<char*>(&probed_function);
  char* const page = code - (reinterpret_cast<uintptr_t>(code) % page_size());
  const Fd program(open("/proc/self/exe", O_RDONLY | O_CLOEXEC));
  const auto offset = static_cast<off_t>(offset_in_program(page));
  // Writable, so that the kernel does not merge it with its neighbours.
  if (mmap(page, page_size(), PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
           program.get(), offset) == MAP_FAILED)
    throw_errno("map a page of this program again");
}

}  // namespace

WorkloadType remap_workload() {
  return {.name = "remap",
          .about = "maps one page in the middle of its own code again",
          .run = map_own_code_again};
}

WorkloadType stacks_workload() {
  std::vector<Parameter> parameters = repeat_parameters("faults", 700);
  parameters.push_back({"depth", 0, 1000, "how often the middle function calls itself"});
  return {.name = "stacks",
          .about = "exactly N page faults, in three functions with known callers",
          .parameters = parameters,
          .run = fault_in_stacks,
          .source = Source::kFault,
          .names_functions = true};
}

}  // namespace pmucheck
