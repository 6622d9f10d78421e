#include "oracle/checks/known_work/bounds.h"

namespace pmucheck {
namespace {

Bounds of_hardware(const Subject& subject, const Step& step, const Caused& caused) {
  const uint64_t tasks = 1 + (step.work != nullptr ? step.work->tasks.size() : 0);
  const bool loops = step.work != nullptr && step.work->known.source == Source::kInstruction;
  if (source_of(subject.run().events[subject.model.event()]) != Source::kInstruction)
    return {loops ? whole(real(step.work->known.count * caused.tasks.size()) /
                          subject.limits["widest_issue"])
                  : 0};
  const uint64_t error = whole(subject.limits["instruction_tolerance"] * real(caused.total()));
  const bool bounded = caused.exact && (loops || step.work == nullptr) &&
                       subject.attr().has(abi::flag::kExcludeKernel);
  return {caused.total() - error,
          bounded
              ? caused.total() + error + whole(subject.limits["stray_instructions"] * real(tasks))
              : Bounds::kUnknown};
}

/// The step before it in which the task ran was on another CPU.
bool follows_a_migration(const Model& model, const Step& step) {
  for (size_t i = step.index; i > 0 && step.in_force.cpu; --i) {
    const Step& earlier = model.steps()[i - 1];
    if (earlier.work != nullptr)
      return earlier.in_force.cpu && earlier.in_force.cpu != step.in_force.cpu;
  }
  return false;
}

}  // namespace

std::string Bounds::text() const {
  if (most == kUnknown) return "at least " + grouped(least);
  return least == most ? grouped(least) : fmt::format("{} to {}", grouped(least), grouped(most));
}

Bounds events_due_in(const Subject& subject, const Step& step, const Caused& caused) {
  const Attr& attr = subject.attr();
  if (caused.silent) return {0, 0};
  if (step.work != nullptr && step.in_force.overflows_left > 0)
    return {step.in_force.overflows_left, step.in_force.overflows_left};
  // The task's few events on its way to the exec are counted, and the program's are not.
  if (step.toggled_by_exec && caused.unseen > 0) return {0, caused.unseen - 1};
  if (subject.kind() == Kind::kHardware) return of_hardware(subject, step, caused);
  if (attr.is_software(abi::software::kContextSwitches))
    return {step.is_sampled() ? step.work->blocks + step.work->preemptions : 0};
  if (attr.is_software(abi::software::kMigrations))
    return {step.is_sampled() && follows_a_migration(subject.model, step) ? 1U : 0U};
  const Source source = source_of(subject.run().events[subject.model.event()]);
  if (!caused.exact || source == Source::kNothing) return {caused.total()};
  if (source != Source::kFault) return {caused.total(), caused.total()};
  const uint64_t faults = step.work != nullptr ? above(step.work->faults, caused.unseen) : 0;
  return {caused.total(), std::max(caused.total(), faults) + whole(subject.limits["stray_faults"])};
}

}  // namespace pmucheck
