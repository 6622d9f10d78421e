#include "oracle/examine/examiner.h"

namespace pmucheck {

template <typename Record>
void Examiner::tell_all(void (Sink::*handler)(const Record&), const Record& record) {
  tally_.add_size(record);
  for (Check* check : of_side_band_) {
    (check->*handler)(record);
    check->on_side_band(record);
  }
}

size_t Examiner::add(const CheckType& type, const Run& run, size_t event, const Limits& limits,
                     std::span<const Capture> trial) {
  auto model = std::make_unique<Model>(run, event);
  const Subject subject{*model, limits, tally_, trial};
  if (type.needs_reference) tally_.expect_reference(event);
  entries_.push_back({type, std::move(model), subject, type.make(subject)});
  Check* check = entries_.back().check.get();
  (type.intake == Intake::kWholeFile ? of_whole_file_ : by_event_[event]).push_back(check);
  if (type.intake != Intake::kOwnSamples) of_side_band_.push_back(check);
  return entries_.size() - 1;
}

[[gnu::flatten]] void Examiner::on_samples(Samples samples) {
  for (Check* check : of_whole_file_) check->on_samples(samples);
  if (observer_ != nullptr) observer_->on_samples(samples);
  for_each_event(samples, [&](size_t number, Samples own) {
    // A pipe can describe an event after its first records.
    if (number >= by_event_.size()) return;
    tally_.add(own);
    for (Check* check : by_event_[number]) check->on_samples(own);
  });
}

void Examiner::on_throttle(const Throttle& throttle) {
  if (throttle.event < by_event_.size()) tally_.add(throttle);
  tally_.add_size(throttle);
  if (observer_ != nullptr) observer_->on_throttle(throttle);
  if (throttle.event >= by_event_.size()) return;
  for (Check* check : by_event_[throttle.event]) check->on_throttle(throttle);
  for (Check* check : of_side_band_) check->on_side_band(throttle);
}

void Examiner::on_lost(const Lost& lost) {
  tally_.add(lost);
  if (observer_ != nullptr) observer_->on_lost(lost);
  if (!lost.filtered) tell_all(&Sink::on_lost, lost);
}

void Examiner::on_switch(const Switch& change) {
  tally_.add(change);
  tell_all(&Sink::on_switch, change);
}

void Examiner::on_task(const Task& task) {
  tally_.add(task);
  if (observer_ != nullptr) observer_->on_task(task);
  tell_all(&Sink::on_task, task);
}

void Examiner::on_comm(const Comm& comm) {
  if (observer_ != nullptr) observer_->on_comm(comm);
  tell_all(&Sink::on_comm, comm);
}

void Examiner::on_other(const OtherRecord& other) {
  if (observer_ != nullptr) observer_->on_other(other);
  tell_all(&Sink::on_other, other);
}

void Examiner::on_mmap(const Mmap& mapping) {
  if (observer_ != nullptr) observer_->on_mmap(mapping);
  if (mapping.pid == Mmap::kKernel) {
    for (const Entry& entry : entries_) entry.check->on_mmap(mapping);
  } else {
    for (Check* check : of_whole_file_) check->on_mmap(mapping);
  }
}

void Examiner::on_round() {
  for (Check* check : of_whole_file_) check->on_round();
}

void Examiner::on_raw(const RawRecord& record) {
  for (const Entry& entry : entries_) entry.check->on_raw(record);
}

Finding Examiner::finish(size_t number) {
  tally_.close();
  const auto& [type, model, subject, check] = entries_[number];
  Finding finding = check->finish(
      {subject.records().samples, throttles_in(subject).count, losses_in(subject).credited});
  if (subject.final_reading()) judge_any_event(type, subject, finding);
  for (Violation& violation : finding.violations) {
    violation.check = type.name;
    violation.event = model->event();
  }
  return finding;
}

}  // namespace pmucheck
