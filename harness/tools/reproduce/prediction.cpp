#include "tools/reproduce/prediction.h"

#include <cmath>

namespace pmucheck {

/// What a run measures of one step. A quantity that is varied is raised by kStride of its units.
struct Prediction::Measures {
  static constexpr uint64_t kStride = 1000;

  uint64_t periods = kStride;  // that the event counted, and sampled
  uint64_t caused = kStride;   // the periods of events of a workload that goes on for a time
  uint64_t faults = 0;         // periods of them beyond the workload's own
  uint64_t switches = 0;
  uint64_t targets = 1;
  uint64_t reference_factor = 1;
};

namespace {

void add_tasks(const Workload& workload, Work& work, uint32_t& last_pid) {
  work.tasks_stay = workload.name == "resident";
  work.tasks_are_threads = workload.name == "threads" || workload["thread"] != 0;
  const bool starts_one = work.tasks_stay || workload.name == "idle-child";
  for (uint64_t left = starts_one ? 1 : workload["threads"] + workload["children"]; left > 0;
       --left)
    work.tasks.push_back(++last_pid);
}

/// The scenario's outline, with what each workload will say of itself for certain.
Run predicted_run(const Original& original) {
  constexpr uint64_t kStepLength = 1'000'000'000'000'000;
  const Draft& draft = original.draft();
  Run run = Scenario(draft, original.planned.events, {0, 1}).outline();
  uint32_t last_pid = run.pid = 1;
  size_t migrations = 0;
  uint64_t time = 0;
  for (Mark& mark : run.marks) {
    mark.begin = time + 1;
    mark.end = time += kStepLength;
    if (std::holds_alternative<op::Migrate>(mark.operation))
      mark.result = run.cpus[migrations++ % run.cpus.size()];
    if (std::holds_alternative<op::Replug>(mark.operation)) mark.result = run.cpus.back();
    if (const Workload* workload = workload_of(mark.operation)) {
      mark.work.emplace().known = known_of(*workload, (*workload)["count"]);
      add_tasks(*workload, *mark.work, last_pid);
    }
  }
  using namespace abi::format;
  const bool has_own_format = draft.read_format || draft.raw_attr.contains("read_format");
  for (size_t i = 0; i < run.events.size(); ++i) {
    Event& event = run.events[i];
    event.ids = {i + 1};
    if (!has_own_format)
      event.attr.read_format =
          kTimeEnabled | kTimeRunning | kId | kGroup | (original.reads_losses ? kLost : 0);
  }
  run.least_period = original.least_period;
  run.tick = original.tick;
  run.ring_bytes = draft.ring_bytes();
  // Only /proc/stat bounds what a hypervisor steals, which a program does not read.
  run.stolen_at_most = original.is_guest ? kStepLength : 0;
  return run;
}

std::vector<Model> models_of(const Run& run) {
  std::vector<Model> models;
  models.reserve(run.events.size());
  for (size_t i = 0; i < run.events.size(); ++i) models.emplace_back(run, i);
  return models;
}

Range widest_bounds(Row row) {
  for (Allowance& each : row.allowances) each.basis = Basis::kLimit;
  return row.bounds();
}

/// A bound, as a constant and a factor for each measured quantity.
class Linear {
 public:
  explicit Linear(uint64_t at_base) : at_base_(at_base), constant_(real(at_base)) {}

  /// The bound is `moved` when the quantity `name` has gone from `base` up by `stride`.
  void add(const std::string& name, uint64_t moved, double base, double stride) {
    if (at_base_ == Range::kAny || moved == at_base_) return;
    const double factor = (real(moved) - real(at_base_)) / stride;
    constant_ -= factor * base;
    is_rounded_ = is_rounded_ || factor != std::floor(factor);
    text_ +=
        fmt::format("{}{}{}",
                    text_.empty() ? (factor < 0 ? "-" : "")
                    : factor < 0  ? " - "
                                  : " + ",
                    std::abs(factor) == 1 ? "" : fmt::format("{:.6g} * ", std::abs(factor)), name);
  }

  /// `outwards` is -1 for a lower bound. The ledger rounds each allowance, for which one more is
  /// allowed.
  [[nodiscard]] std::string text(double outwards) const {
    if (at_base_ == Range::kAny) return "ANY";
    if (text_.empty()) return std::to_string(at_base_);
    const double constant = std::round(constant_) + (is_rounded_ ? outwards : 0);
    return constant == 0
               ? text_
               : fmt::format("{} {} {:.0f}", text_, constant < 0 ? '-' : '+', std::abs(constant));
  }

 private:
  uint64_t at_base_;
  double constant_;
  bool is_rounded_ = false;
  std::string text_;
};

}  // namespace

Prediction::Prediction(const Original& original, std::vector<Limits> limits)
    : run_(predicted_run(original)),
      limits_(std::move(limits)),
      models_(models_of(run_)),
      no_records_(run_) {}

uint64_t Prediction::period_in(size_t event, std::optional<size_t> step) const {
  constexpr uint64_t kLongest = 1'000'000'000'000;
  const Subject of = subject(event);
  if (only_counts(of.attr())) return 1;
  return std::min(Ledger(of).period(step ? &of.model.steps()[*step] : nullptr), kLongest);
}

Row Prediction::row_at(const Measures& measures, size_t event, std::optional<size_t> step,
                       const RowOf& row_of) const {
  // What a whole run measures is all put into its first workload.
  const std::span<const Step> steps = models_.at(event).steps();
  const auto first = std::ranges::find_if(steps, &Step::is_sampled);
  const size_t index = step.value_or(first == steps.end() ? 0 : first->index);
  const uint64_t period = period_in(event, step);
  const uint64_t count = measures.periods * period;
  Run run = run_;
  for (Event& each : run.events) each.ids.resize(measures.targets);
  for (size_t i = 0; i < run.marks.size(); ++i) {
    const uint64_t value = i >= index ? count : 0;
    run.marks[i].readings.assign(run.events.size(), {value, value, value, 0});
    if (run.reference)
      run.reference = run.marks[i].reference = {value * measures.reference_factor, value, value};
  }
  if (auto& work = run.marks[index].work) {
    const Workload& workload = *workload_of(run.marks[index].operation);
    if (workload["ms"] > 0) work->known.count = measures.caused * period;
    const uint64_t own = work->known.count * std::max<size_t>(work->tasks.size(), 1);
    work->faults = (work->known.source == Source::kFault ? own : 0) + (measures.faults * period);
    work->blocks = measures.switches;
    work->cpu_time = count;
  }
  for (Mark& mark : run.marks) {
    if (name_of(mark.operation) == "spin") mark.work->turn_time = {mark.work->cpu_time};
  }
  Tally tally(run);
  Sample sample;
  sample.event = event;
  sample.time = run.marks[index].begin;
  sample.pid = sample.tid = run.pid;
  if (takes_samples(run.events[event].attr)) tally.add(std::vector(measures.periods, sample));
  const Model model(run, event);
  return row_of({model, limits_.at(event), tally}, step ? &model.steps()[*step] : nullptr);
}

CBounds Prediction::bounds(size_t event, std::optional<size_t> step, const RowOf& row_of) const {
  constexpr uint64_t kStride = Measures::kStride;
  const Range base = widest_bounds(row_at({}, event, step, row_of));
  Linear least(base.least);
  Linear most(base.most);
  const auto vary = [&](const char* name, uint64_t Measures::* quantity, double from,
                        double stride) {
    Measures moved;
    moved.*quantity += quantity == &Measures::targets ? 1 : kStride;
    const Range range = widest_bounds(row_at(moved, event, step, row_of));
    least.add(name, range.least, from, stride);
    most.add(name, range.most, from, stride);
    return range != base;
  };
  const double events = real(kStride * period_in(event, step));
  const bool has_periods = vary("periods", &Measures::periods, kStride, kStride);
  if (step) {
    const Mark& mark = run_.marks[*step];
    const bool is_timed = mark.work && (*workload_of(mark.operation))["ms"] > 0;
    const bool faults = mark.work && mark.work->known.source == Source::kFault;
    // A workload's faults rise with what it causes, so the two are one quantity.
    if (is_timed) vary("job->done.caused", &Measures::caused, events, events);
    const uint64_t own =
        faults ? mark.work->known.count * std::max<size_t>(mark.work->tasks.size(), 1) : 0;
    vary(is_timed && faults ? "(job->faults - job->done.caused)" : "job->faults", &Measures::faults,
         is_timed ? 0 : real(own), events);
  }
  vary("job->switches", &Measures::switches, 0, kStride);
  if (models_[event].follows_children()) vary("targets", &Measures::targets, 1, 1);
  return {least.text(-1), most.text(1), has_periods};
}

bool Prediction::goes_by_reference(size_t event, std::optional<size_t> step) const {
  const auto events = [](const Subject& subject, const Step* of) {
    return Row{Ledger(subject).events(of)};
  };
  return row_at({.reference_factor = 2}, event, step, events).due !=
         row_at({}, event, step, events).due;
}

}  // namespace pmucheck
