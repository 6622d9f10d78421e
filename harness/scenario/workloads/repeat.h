#pragma once

#include "scenario/workloads/workload.h"

namespace pmucheck {

/// The parameters of a workload that repeats one thing.
inline std::vector<Parameter> repeat_parameters(const std::string& things, uint64_t usual) {
  return {{"count", usual, 1'000'000'000'000, "how many " + things},
          {"ms", 0, 3'600'000, "in place of a count, go on for this much CPU time"},
          {"ticks", 0, 100'000, "with ms, go on for at least this many of the kernel's ticks"},
          {"nap", 0, 3'600'000'000, "with ms, leave the CPU after each so many microseconds"},
          {"uneven", 0, 1, "1 makes each stay between two naps from half to all of that"},
          {"gap", 0, 1'000'000, "microseconds to spin after each"}};
}

/// A parameter of a workload, and the field of `struct work` that holds it.
struct WorkField {
  const char* parameter;
  const char* name;
  long work::* member;
};
inline constexpr auto kWorkFields =
    std::to_array<WorkField>({{"count", "count", &work::count},
                              {"ms", "ms", &work::ms},
                              {"ticks", "ticks", &work::ticks},
                              {"nap", "nap_us", &work::nap_us},
                              {"burst", "nap_us", &work::nap_us},
                              {"uneven", "uneven", &work::uneven},
                              {"gap", "gap_us", &work::gap_us},
                              {"us", "sleep_us", &work::sleep_us},
                              {"word", "word", &work::word},
                              {"depth", "depth", &work::depth},
                              {"huge", "huge_page", &work::huge_page},
                              {"probed", "inside_probe", &work::inside_probe}});

inline work portable_form(const Workload& workload) {
  work form{};
  for (const WorkField& field : kWorkFields)
    form.*field.member += static_cast<long>(workload[field.parameter]);
  return form;
}

/// Calls `some(n)`, which does a thing n times, until the step is done.
/// `batch` things should take well under a millisecond.
template <typename Some>
void repeat(const Workload& workload, long batch, Some some) {
  const work form = portable_form(workload);
  repeat_work(
      &form, batch,
      [](long count, void* state) { (*static_cast<Some*>(state))(static_cast<uint64_t>(count)); },
      &some);
}

}  // namespace pmucheck
