#pragma once

#include <functional>

#include "abi/events/event_syntax.h"
#include "abi/records/event.h"
#include "base/error.h"
#include "live/host/host.h"

namespace pmucheck {

/// Looks an event up in libpfm4, sysfs or tracefs, and applies its modifiers. Throws InputError for
/// what is wrong on any machine, and Unavailable for what this one lacks.
Event encode_event(const EventText& text, const Host& host);

/// Whether any of a hybrid machine's core PMUs could count the event.
bool is_generic_hardware(const Event& event);
void bind_to_pmu(Event& event, const Pmu& pmu, const Host& host);

/// No PMU refuses this period for being too short.
constexpr uint64_t kLongPeriod = 1 << 27;

/// The kernel takes the event, but not with so short a period.
class PeriodRefused : public Unavailable {
 public:
  using Unavailable::Unavailable;
};

/// What an event watches. -1 stands for every task, or every CPU.
struct Target {
  int pid = 0;
  int cpu = -1;
  bool is_cgroup = false;  // then `pid` is a descriptor of its folder
};

/// perf_event_open(2). The result is false, with errno set, if the kernel refuses.
/// `change` can edit the bytes of the attr first.
Fd try_open(const Attr& attr, Target target, int leader = -1, unsigned long flags = 0,
            const std::function<void(std::string&)>& change = nullptr);
/// The same, but a refusal is traced to its cause and thrown as Unavailable, with the remedy.
Fd open_event(const Event& event, Target target, int leader, const Host& host);

/// Whether this kernel has PERF_FORMAT_LOST.
bool can_read_losses();

}  // namespace pmucheck
