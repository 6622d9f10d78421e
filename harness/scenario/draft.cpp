#include "scenario/draft.h"

#include "base/mapping.h"

namespace pmucheck {
namespace {

void require_runnable(const Draft& draft) {
  const auto refuse_if = [](bool wrong, const char* cause) {
    if (wrong) throw Contradiction("steps", cause);
  };
  refuse_if(draft.workloads().empty(), "the steps hold no workload; add one such as spin");
  refuse_if(draft.has<op::End>(), "every run is given its end; remove that step");
  bool has_program = false;
  bool is_linked = false;
  for (const Operation& operation : draft.operations) {
    if (const auto* attach = std::get_if<op::AttachBpf>(&operation)) {
      refuse_if(has_program, "an event takes one BPF program at a time; detach the first");
      has_program = true;
      is_linked = attach->by == "link";
    } else if (std::holds_alternative<op::DetachBpf>(operation)) {
      refuse_if(!is_linked, "detach-bpf needs an attach-bpf with 'by: link' before it");
      has_program = is_linked = false;
    }
  }
  refuse_if(has_program && draft.on_each_cpu, "with 'on_each_cpu', the steps must end detached");
  const Draft but_last{.operations = {draft.operations.begin(), draft.operations.end() - 1}};
  refuse_if(but_last.has<op::Exec>(),
            "no step can follow a command, which takes the place of the workload's process");
  refuse_if(but_last.has<op::Exit>(), "no step can follow the exit of the workload's process");
  refuse_if(draft.has<op::JoinCgroup>() && draft.scope != Scope::kCgroup,
            "join-cgroup needs 'scope: cgroup'");
  for (const Operation& operation : draft.operations) {
    const auto* attempt = std::get_if<op::Try>(&operation);
    if (attempt == nullptr) continue;
    refuse_if(errnos_of(*attempt).empty(), "'errno' is empty; give one such as EINVAL, or none");
    refuse_if(attempt->call.ends_with("-file") == attempt->file.empty(),
              "the calls read-file and write-file need a 'file', and no other takes one");
    refuse_if(attempt->file.starts_with('/') || attempt->file.find("..") != std::string::npos ||
                  (attempt->call == "write-file" && attempt->file.find('/') != std::string::npos),
              "'file' must be a name in the PMU's folder in sysfs, such as rdpmc");
    for (const std::string& name : errnos_of(*attempt)) {
      if (!contains(errno_names(), name))
        throw Contradiction("steps", fmt::format("'errno' cannot be '{}'{}", name,
                                                 did_you_mean(name, errno_names())));
    }
  }
  refuse_if(draft.self_monitoring &&
                (draft.has<op::Exit>() || std::ranges::any_of(draft.workloads(), starts_tasks)),
            "with 'self_monitoring' the runner is the task, so no step may start another or exit");
  refuse_if(draft.drains && draft.has<op::Poll>(),
            "the runner's own polling would take the wake-ups; add 'drain: false'");
}

bool has_try(const Draft& draft, bool (*test)(const op::Try&)) {
  return std::ranges::any_of(draft.operations, [&](const Operation& operation) {
    const auto* attempt = std::get_if<op::Try>(&operation);
    return attempt != nullptr && test(*attempt);
  });
}

}  // namespace

uint64_t Draft::ring_bytes() const {
  return ring_pages ? *ring_pages * page_size() : kUsualRingBytes;
}

std::vector<Workload> Draft::workloads() const {
  std::vector<Workload> all;
  for (const Operation& operation : operations) {
    if (const Workload* workload = workload_of(operation)) all.push_back(*workload);
  }
  return all;
}

bool Draft::opens_late(size_t event) const {
  return std::ranges::count(operations, Operation(op::SetOpen{true, event})) > 0;
}

bool Draft::makes_cgroup() const {
  for (const Workload& workload : workloads()) {
    if (workload["cgroup"] != 0 || workload.innermost()["cgroup"] != 0) return true;
  }
  return scope == Scope::kCgroup || has_try(*this, [](const op::Try& attempt) {
           return attempt.call.find("cgroup") != std::string::npos;
         });
}

bool Draft::uses_bpf() const {
  return has<op::AttachBpf>() ||
         has_try(*this, [](const op::Try& attempt) { return attempt.call.starts_with("bpf-"); });
}

bool Draft::changes_system() const {
  return makes_cgroup() || has<op::Replug>() || has_try(*this, [](const op::Try& attempt) {
           return attempt.with.contains("policy") || attempt.call == "write-file" ||
                  attempt.call == "open-offline";
         });
}

void require_consistent(const Draft& draft) {
  require_runnable(draft);
  if (const std::string what = draft.perf ? what_perf_cannot_do(draft) : ""; !what.empty())
    throw Contradiction("perf",
                        fmt::format("a run through perf cannot have {}; remove that", what));
  const auto refuse_both = [](const char* key, bool set, bool other, const char* what) {
    if (set && other)
      throw Contradiction(key, fmt::format("'{}' does not go with {}; remove one", key, what));
  };
  const bool signals = draft.signal != Signal::kNone;
  const bool many_tasks = draft.scope != Scope::kTask;
  refuse_both("frequency", draft.frequency > 0, draft.period > 0, "'period'");
  refuse_both("watermark", draft.watermark > 0, draft.wakeup_events > 0, "'wakeup_events'");
  refuse_both("signal", signals, draft.scope > Scope::kInherit,
              "a scope other than task or inherit");
  refuse_both("signal", draft.signal == Signal::kRearm, many_tasks, "a scope other than task");
  refuse_both("signal", signals, draft.has<op::Exit>(), "the step exit");
  refuse_both("signal", draft.signal > Signal::kOverflow, draft.has<op::Exec>(), "a command");
  refuse_both("self_monitoring", draft.self_monitoring, many_tasks, "a scope other than task");
  refuse_both("self_monitoring", draft.self_monitoring, signals, "'signal'");
  refuse_both("overwrite", draft.overwrites, draft.has<op::Drain>(), "the step drain");
  refuse_both("on_each_cpu", draft.on_each_cpu, draft.has<op::Exit>(), "the step exit");
  refuse_both("on_each_cpu", draft.on_each_cpu, many_tasks, "a scope other than task");
  refuse_both("on_each_cpu", draft.on_each_cpu, draft.has<op::Exec>(), "a command");
  refuse_both("ring_pages", draft.ring_pages.has_value(), draft.wakeup_events > 0,
              "'wakeup_events', since half a ring wakes too");
}

}  // namespace pmucheck
