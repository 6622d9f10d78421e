#include <fcntl.h>

#include "base/error.h"
#include "base/file.h"
#include "base/mapping.h"
#include "workloads/repeat.h"

namespace pmucheck {

WorkloadType zeroes_workload() {
  return {"zeroes", "N long stays in the kernel, each a read of 4 MiB from /dev/zero",
          repeat_parameters("reads", 1000), [](const Step& step, Account& /*account*/) {
            const Fd zero(open("/dev/zero", O_RDONLY | O_CLOEXEC));
            const Mapping buffer(4 << 20, MAP_PRIVATE | MAP_ANONYMOUS);
            if (!zero || !buffer) throw_errno("prepare to read /dev/zero");
            repeat(step, 1, [&](uint64_t count) {
              for (uint64_t i = 0; i < count; ++i) {
                if (read(zero.get(), buffer.data(), buffer.size()) < 0)
                  throw_errno("read /dev/zero");
              }
            });
          }};
}

}  // namespace pmucheck
