#include <cerrno>
#include <ctime>

#include "workloads/workload.h"

namespace pmucheck {

WorkloadType sleep_workload() {
  return {"sleep",
          "N sleeps",
          {{"count", 10, 1'000'000, "how many sleeps"},
           {"us", 5000, 3'600'000'000, "microseconds that each lasts"}},
          [](const Step& step, Account& account) {
            const uint64_t each = step["us"] * 1000;
            for (uint64_t i = step["count"]; i > 0; --i) {
              timespec left{static_cast<time_t>(each / 1'000'000'000),
                            static_cast<long>(each % 1'000'000'000)};
              while (clock_nanosleep(CLOCK_MONOTONIC, 0, &left, &left) == EINTR) {
              }
              account.slept += each;
            }
          }};
}

}  // namespace pmucheck
