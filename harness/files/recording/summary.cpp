#include "files/recording/summary.h"

#include "files/recording/stacks/stacks.h"

namespace pmucheck {
namespace {

constexpr uint32_t kAuxRecord = 11;

class CountingSink final : public Sink {
 public:
  CountingSink(const SummarySource& source, Tally& tally)
      : events_(source.description.events),
        accounts_(events_.size()),
        stacks_(source.description, source.machine) {
    for (size_t event = events_.size(); event-- > 0;) {
      if (!takes_samples(events_[event].attr)) continue;
      accounts_[event] =
          std::make_unique<EventAccount>(source.run_of(event), event, source.request, tally);
      first_account_ = accounts_[event].get();
    }
  }

  void on_samples(Samples samples) override {
    samples_ += samples.size();
    for_each_event(samples, [&](size_t event, Samples own) {
      const Attr& attr = events_[event].attr;
      if (attr.samples(abi::sample::kPeriod)) count_periods(own);
      if (attr.samples(abi::sample::kBranchStack)) count_stacks(own, attr);
      stacks_.add(own);
      if (EventAccount* account = account_of(own.front())) {
        for (const Sample& sample : own) account->add(sample);
      }
    });
  }
  void on_throttle(const Throttle& throttle) override {
    ++(throttle.stops ? throttles_ : unthrottles_);
    if (EventAccount* account = account_of(throttle)) account->add(throttle);
  }
  void on_lost(const Lost& lost) override {
    if (!lost.only_samples) ++lost_records_;
    // A LOST record has the id of the next event that wrote to the ring, which may be the dummy.
    EventAccount* account = account_of(lost);
    if (account == nullptr && !lost.only_samples) account = first_account_;
    if (account != nullptr) account->add(lost);
  }
  void on_other(const OtherRecord& other) override {
    if (other.type == abi::record::kSample) ++samples_;
    has_aux_ = has_aux_ || other.type == kAuxRecord;
    stacks_.add(other);
  }
  void on_mmap(const Mmap& mapping) override { stacks_.add(mapping); }
  void on_comm(const Comm& comm) override { note_sign_of_life(comm.time); }
  void on_task(const Task& task) override {
    stacks_.add(task);
    note_sign_of_life(task.time);
    if (task.exits) last_exit_ = std::max(last_exit_, task.time);
  }

  /// Call this after the last record.
  [[nodiscard]] RecordingSummary summary() {
    stacks_.close();
    RecordingSummary summary;
    std::vector<JsonValue> accounts;
    for (size_t event = 0; event < accounts_.size(); ++event) {
      const EventAccount* account = accounts_[event].get();
      const uint64_t overflows = account != nullptr ? account->overflows() : 0;
      const bool traces = overflows == 0 && is_trace_unit(events_[event], has_aux_);
      summary.histories.push_back({overflows, above(last_exit_, first_sign_of_life_), traces});
      if (account == nullptr) continue;
      const auto causes = concatenated(account->shortfalls(), stacks_.shortfalls(event));
      accounts.push_back(
          account->json().with({{"shortfalls", named_json(causes)}, {"trace_unit", traces}}));
      if (!traces) summary.shortfalls.push_back({events_[event].name, causes});
    }
    summary.figures = figures(accounts);
    return summary;
  }

 private:
  static std::vector<JsonValue> named_json(const std::vector<Shortfall>& causes) {
    std::vector<JsonValue> named;
    for (const Shortfall& each : causes) {
      if (each.state != Shortfall::State::kNamed) continue;
      const JsonValue json = {{"cause", each.cause},
                              {"share", each.share},
                              {"text", each.text},
                              {"remedy", each.remedy}};
      named.push_back(each.objects.empty() ? json : json.with({{"objects", each.objects}}));
    }
    return named;
  }

  void note_sign_of_life(uint64_t time) {
    if (time > 0) first_sign_of_life_ = std::min(first_sign_of_life_, time);
  }

  [[nodiscard]] JsonValue figures(const std::vector<JsonValue>& accounts) const {
    const JsonValue sum = period_carries_ == 0
                              ? JsonValue(period_sum_)
                              : JsonValue((real(period_carries_) * 0x1p64) + real(period_sum_));
    return {{"accounts", accounts},
            {"samples", samples_},
            {"throttles", throttles_},
            {"unthrottles", unthrottles_},
            {"lost_records", lost_records_},
            {"period_sum", has_periods_ ? sum : JsonValue()},
            {"period_max", has_periods_ ? period_max_ : JsonValue()},
            {"branch_samples", branch_samples_},
            {"empty_branch_samples", empty_},
            {"empty_branch_samples_idle", empty_idle_}};
  }

  void count_periods(Samples samples) {
    has_periods_ = true;
    for (const Sample& sample : samples) {
      period_sum_ += sample.period;
      if (period_sum_ < sample.period) ++period_carries_;
      period_max_ = std::max(period_max_, sample.period);
    }
  }

  void count_stacks(Samples samples, const Attr& attr) {
    branch_samples_ += samples.size();
    for (const Sample& sample : samples) {
      if (!sample.branches.empty()) continue;
      ++empty_;
      if (attr.samples(abi::sample::kTid) && sample.pid == 0) ++empty_idle_;
    }
  }

  /// Null for an event that takes no samples, or that a pipe described late.
  [[nodiscard]] EventAccount* account_of(const Origin& record) const {
    return record.event < accounts_.size() ? accounts_[record.event].get() : nullptr;
  }

  const std::vector<Event>& events_;
  std::vector<std::unique_ptr<EventAccount>> accounts_;  // by event
  EventAccount* first_account_ = nullptr;
  Stacks stacks_;
  bool has_aux_ = false;
  uint64_t first_sign_of_life_ = UINT64_MAX;
  uint64_t last_exit_ = 0;
  uint64_t samples_ = 0;
  uint64_t throttles_ = 0;
  uint64_t unthrottles_ = 0;
  uint64_t lost_records_ = 0;
  bool has_periods_ = false;
  uint64_t period_sum_ = 0;
  uint64_t period_carries_ = 0;
  uint64_t period_max_ = 0;
  uint64_t branch_samples_ = 0;
  uint64_t empty_ = 0;
  uint64_t empty_idle_ = 0;
};

}  // namespace

RecordingSummary summarise_recording(const SummarySource& source,
                                     const std::function<perfdata::Ending(Sink&)>& replay,
                                     Examiner& examiner) {
  const std::string& file = source.file;
  const perfdata::Description& description = source.description;
  CountingSink counter(source, examiner.tally());
  examiner.observe(counter);
  const perfdata::Ending ending = replay(examiner);
  examiner.tally().close();

  RecordingSummary summary = counter.summary();
  summary.partial = ending.partial;
  summary.size_wraps = ending.size_wraps;
  Strings names;
  for (const Event& event : description.events) names.push_back(event.name);
  summary.figures = summary.figures.with(
      {{"file", file},
       {"arch", description.machine.arch},
       {"kernel", description.machine.kernel},
       {"byte_order", description.order == std::endian::big ? "big" : "little"},
       {"events", names},
       {"partial", !ending.partial.empty()}});
  if (!ending.partial.empty()) {
    summary.warnings.push_back(
        fmt::format("{} is partial, so nothing in it can pass: {}", file, ending.partial));
  }
  for (const std::string& warning : ending.warnings)
    summary.warnings.push_back(file + ": " + warning);
  return summary;
}

RecordingSummary summarise_recording(const std::string& file,
                                     const perfdata::Description& description,
                                     const std::function<const Run&(size_t event)>& run_of,
                                     const std::function<perfdata::Ending(Sink&)>& replay,
                                     Examiner& examiner) {
  const Request request(description.command, description.events);
  return summarise_recording({file, description, description.machine, request, run_of}, replay,
                             examiner);
}

Finding limited_by_partial(Finding finding, const std::string& partial) {
  if (partial.empty()) return finding;
  Violations others = finding.violations;
  std::erase_if(others, is_of_absence);
  for (Violation& each : others) each.reason += " (in a partial recording)";
  const std::string remedy = finding.remedy;
  finding.withdraw(
      "the recording is partial; as far as it goes, " + finding.reason,
      finding.outcome == Outcome::kUndecided ? finding.remedy : "copy or record all of it again");
  finding.add(others);
  if (!others.empty()) finding.remedy = remedy;
  return finding;
}

void Timeline::move_to(uint64_t time) {
  constexpr uint64_t kMostStretches = 64;
  stretches_[time >> shift_];
  while (stretches_.rbegin()->first - stretches_.begin()->first >= kMostStretches) {
    for (const auto& [stretch, sums] : std::exchange(stretches_, {})) {
      for (size_t row = 0; row < sums.size(); ++row) stretches_[stretch / 2][row] += sums[row];
    }
    ++shift_;
  }
  last_stretch_ = time >> shift_;
  last_ = &stretches_[last_stretch_];
}

JsonValue Timeline::json() const {
  if (stretches_.empty()) return {};
  const uint64_t first = stretches_.begin()->first;
  const auto row = [&](Row which) {
    std::vector<uint64_t> values(stretches_.rbegin()->first - first + 1);
    for (const auto& [stretch, sums] : stretches_) values[stretch - first] = sums[which];
    return values;
  };
  return {{"start", first << shift_},
          {"step_ns", uint64_t{1} << shift_},
          {"samples", row(kSamples)},
          {"lost", row(kLost)},
          {"throttled_ns", row(kThrottled)}};
}

}  // namespace pmucheck
