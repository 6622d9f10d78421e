// Samples fit their attr and have known ids, their times and counts move forward, and throttles
// pair up.

#include <unordered_map>

#include "abi/records/fields.h"
#include "oracle/checks/any_file/common.h"

namespace pmucheck {
namespace {

bool has_only_known_fields(const Attr& attr) {
  uint64_t unknown = attr.sample_type;
  for (const SampleField& field : kSampleFields) unknown &= ~field.mask;
  return unknown == 0;
}

/// A PEBS drain, or another member's overflow in the same interrupt, is counted against an event
/// that is throttled already, and then the kernel forgets that it is.
bool throttles_in_pairs(const Run& run, size_t event) {
  const auto samples_in_its_group = [&](const Event& other) {
    return other.leader == run.events[event].leader && takes_samples(other.attr);
  };
  return !run.events[event].attr.has(abi::flag::kPreciseMask) &&
         std::ranges::count_if(run.events, samples_in_its_group) <= 1;
}

class FileStream final : public LoopedCheck<FileStream> {
 public:
  explicit FileStream(const Subject& subject)
      : LoopedCheck(subject),
        run_(subject.run()),
        slack_(whole(subject.limits["time_slack"])),
        longest_nesting_(whole(subject.limits["longest_nesting"])) {
    for (const Event& event : run_.events) events_.push_back(rules_for(event));
  }

  void on_sample(const Sample& sample) override {
    if (sample.event >= events_.size()) return;
    Rules& rules = events_[sample.event];
    sized_ += rules.sizes ? 1 : 0;
    if ((sample.spare > 0 && rules.sizes) || sample.stray || sample.overran) [[unlikely]] {
      note_misfit(sample, rules);
      return;
    }
    if (rules.ring == Ring::kUnknown) return;
    if (rules.ring == Ring::kByRound) {
      step_to(sample.time, rules.in_round);
      ++rules.in_round.samples;
      return;
    }
    const uint64_t key = rules.ring == Ring::kById ? sample.id : sample.cpu;
    if (rules.last == nullptr || key != rules.last_key) {
      if (rules.rings.size() > kMostRings) return;
      rules.last = &rules.rings[key];
      rules.last_key = key;
    }
    if (rules.counts && !sample.counts.empty()) follow_count(sample, *rules.last);
    step_to(sample.time, *rules.last);
    ++rules.last->samples;
  }

  void on_other(const OtherRecord& record) override {
    if (record.type == abi::record::kSample) note_stray(record.id);
  }

  void on_round() override {
    for (size_t event = 0; event < events_.size(); ++event) {
      Order& order = events_[event].in_round;
      if (order.samples > 0) close(std::exchange(order, {}), run_.events[event].ids.size());
    }
  }

  Finding finish(const Seen& /*seen*/) override {
    for (const Rules& rules : events_) {
      for (const auto& [key, order] : rules.rings) close(order, 1);
    }
    const uint64_t paired = judge_throttles();
    const JsonValue metrics = {{"sizes_judged", sized_},
                               {"times_judged", ordered_},
                               {"steps_back", steps_back_},
                               {"throttle_records_judged", paired}};
    Violations found = misfits_.examples();
    const uint64_t allowed = whole(subject_.limits["reordered_share"] * real(ordered_));
    if (far_back_ || (steps_back_ > allowed && !are_few(subject_, steps_back_))) {
      found.push_back(
          {"time-goes-back",
           far_back_ ? fmt::format("in one ring, time goes back by {} to {}; {} allowed",
                                   duration_text(real(far_back_->by)), far_back_->to,
                                   duration_text(real(longest_nesting_)))
                     : fmt::format("in {} of {} samples, the time in a ring goes back; {} allowed",
                                   grouped(steps_back_), grouped(ordered_), grouped(allowed))});
    }
    if (!found.empty()) return violated(found, metrics);
    if (const auto doubt = misfits_.finding(metrics)) return *doubt;
    return verdict_without_violation(paired, metrics);
  }

 private:
  static constexpr size_t kMostRings = 1 << 16;
  /// How a sample's ring is told. With kByRound it is not: time may then go back once a round
  /// for each further ring.
  enum class Ring : uint8_t { kUnknown, kById, kByCpu, kByRound };
  struct Jump {
    uint64_t by = 0;
    uint64_t to = 0;
  };
  struct Order {
    uint64_t time = 0;
    uint64_t count = 0;
    uint64_t samples = 0;
    uint64_t steps_back = 0;
    uint64_t jumps_back = 0;
    Jump last_jump;
  };
  struct Rules {
    bool sizes = false;
    Ring ring = Ring::kUnknown;
    bool counts = false;  // An id stands for one instance, whose count nothing resets.
    Order in_round{};
    std::unordered_map<uint64_t, Order> rings{};
    uint64_t last_key = 0;
    Order* last = nullptr;
  };

  [[nodiscard]] Rules rules_for(const Event& event) const {
    using namespace abi::sample;
    const Attr& attr = event.attr;
    if (!event.made_by.empty()) return {};
    Rules rules{.sizes = is_verbatim(run_) && has_only_known_fields(attr)};
    const bool settable = attr.has(abi::flag::kUseClockid) &&
                          (attr.clockid == CLOCK_REALTIME || attr.clockid == CLOCK_TAI);
    if (!attr.samples(kTime) || attr.has(abi::flag::kWriteBackward) || settable ||
        !run_.recorded.rewritten_by.empty())
      return rules;
    if (attr.samples(kId | kIdentifier)) {
      rules.ring = Ring::kById;
      rules.counts =
          (run_.system_wide || !run_.events[event.leader].attr.has(abi::flag::kInherit)) &&
          subject_.model.first_step_outside(~operations<op::Reset>()) == nullptr;
    } else if (attr.samples(kCpu) && run_.system_wide) {
      rules.ring = Ring::kByCpu;
    } else if (!event.ids.empty() && run_.recorded.by_perf_record) {
      rules.ring = Ring::kByRound;
    }
    return rules;
  }

  void follow_count(const Sample& sample, Order& order) {
    const uint64_t before = std::exchange(order.count, sample.counts[0].value);
    if (order.count < before && sample.time > order.time) [[unlikely]] {
      note_fall(sample, before);
    }
  }

  [[gnu::noinline]] void note_fall(const Sample& sample, uint64_t before) {
    misfits_.unless(false, "count-goes-back",
                    "the sample at time {} has the count {}, after one with {}", sample.time,
                    grouped(sample.counts[0].value), grouped(before));
  }

  /// Gives the number of throttle records that were judged.
  uint64_t judge_throttles() {
    uint64_t judged = 0;
    for (size_t event = 0; event < events_.size(); ++event) {
      const Tally::OfEvent& records = subject_.tally.of(event);
      if (records.throttles + records.unpaired == 0 || has_gaps(Model(run_, event)) ||
          !throttles_in_pairs(run_, event))
        continue;
      judged += records.throttles + records.unthrottles;
      if (records.unpaired > 0)
        misfits_.add(settle(Ledger(subject_).recorded(records.unpaired, 0)), "unpaired",
                     records.first_unpaired);
    }
    return judged;
  }

  void step_to(uint64_t time, Order& order) const {
    const uint64_t back = above(order.time, time);
    order.time = time;
    if (back <= slack_) return;
    ++order.steps_back;
    if (back <= longest_nesting_) return;
    ++order.jumps_back;
    order.last_jump = {back, time};
  }

  void close(const Order& order, uint64_t rings) {
    ordered_ += order.samples;
    steps_back_ += above(order.steps_back + 1, rings);
    if (order.jumps_back >= rings && !far_back_) far_back_ = order.last_jump;
  }

  void note_stray(uint64_t id) {
    misfits_.unless(!is_verbatim(run_), "unknown-id",
                    "a sample has the id {}, which belongs to no event", id);
  }

  [[gnu::noinline]] void note_misfit(const Sample& sample, const Rules& rules) {
    misfits_.unless(!sample.overran, "wrong-time",
                    "the sample at time {} has a time_running over its time_enabled", sample.time);
    if (sample.stray) note_stray(sample.id);
    misfits_.unless(sample.spare == 0 || !rules.sizes, "wrong-size",
                    "the sample at time {} has {} bytes more than its attr asks for", sample.time,
                    sample.spare);
  }

  [[nodiscard]] Finding verdict_without_violation(uint64_t paired, const JsonValue& metrics) const {
    Strings held;
    if (sized_ > 0) held.push_back(fmt::format("{} samples fit their attr", grouped(sized_)));
    if (ordered_ > 0) {
      held.push_back(fmt::format(
          "time moves forward in the rings of {} samples{}", grouped(ordered_),
          steps_back_ > 0 ? fmt::format(", but for {} nested ones", grouped(steps_back_)) : ""));
    }
    if (paired > 0) held.push_back(fmt::format("{} throttle records pair up", grouped(paired)));
    if (!are_few(subject_, std::max({sized_, ordered_, paired})))
      return holds(join(held, "; "), metrics);
    if (!run_.recorded.rewritten_by.empty()) {
      return undecided("the sizes and the order of the records are those that " +
                           run_.recorded.rewritten_by + " gave them, and not the kernel's",
                       "judge a file as 'perf record' wrote it", metrics);
    }
    if (!held.empty() || is_verbatim(run_))
      return too_few(std::max(sized_, ordered_), "samples that the kernel wrote", metrics);
    const std::string flags =
        flags_to_add(subject_.attr(), abi::sample::kTime | abi::sample::kIdentifier);
    return undecided(
        "no CMDLINE feature says that perf wrote the file, and its samples lack TIME, or ID",
        flags.empty() ? "record with a perf that writes its command line" : "record with " + flags,
        metrics);
  }

  const Run& run_;
  uint64_t slack_;
  uint64_t longest_nesting_;
  std::vector<Rules> events_;
  Mismatches misfits_;
  std::optional<Jump> far_back_;
  uint64_t sized_ = 0;
  uint64_t ordered_ = 0;
  uint64_t steps_back_ = 0;
};

/// 1,000 samples a millisecond apart. `change` is given each with its number.
Fault fault_in_stream(const char* name, const char* unit, double least, double gross,
                      void (*change)(Synthetic&, Sample&, uint64_t, double)) {
  const auto plant = [change](const Planting& in) {
    Synthetic made = synthetic_file(in.event, 1'000'000);
    for (uint64_t i = 0; i < 1000; ++i)
      change(made, made.sample((i + 2000) * 1'000'000).sample, i, in.size);
    return std::vector{made.capture()};
  };
  return {name, unit, least, gross, kAnyKind, plant};
}

std::vector<Fault> faults_in_stream() {
  return {fault_in_stream("lengthen samples", "samples", 1, 1,
                          [](Synthetic&, Sample& sample, uint64_t i, double size) {
                            sample.spare = real(i) < size ? 8 : 0;
                          }),
          fault_in_stream("give samples an unknown id", "samples", 1, 1,
                          [](Synthetic&, Sample& sample, uint64_t i, double size) {
                            sample.stray = real(i) < size;
                          }),
          fault_in_stream("set one sample's time back", "ms", 1, 1000,
                          [](Synthetic&, Sample& sample, uint64_t i, double size) {
                            sample.time -= i == 500 ? whole(size * 1e6) : 0;
                          }),
          fault_in_stream("put samples before the last", "share", 1e-3, 0.25,
                          [](Synthetic&, Sample& sample, uint64_t i, double size) {
                            sample.time -= is_hit(size, i) ? 1'500'000 : 0;
                          }),
          fault_in_stream("let time_running pass time_enabled", "samples", 1, 1,
                          [](Synthetic&, Sample& sample, uint64_t i, double size) {
                            sample.overran = real(i) < size;
                          }),
          fault_in_stream("drop UNTHROTTLE records", "records", 1, 1,
                          [](Synthetic& made, Sample& sample, uint64_t i, double size) {
                            const Origin origin = Synthetic::at(sample.time);
                            made.add(Throttle{origin, true});
                            if (real(i) >= size) made.add(Throttle{origin, false});
                          })};
}

}  // namespace

CheckType file_stream_check() {
  return {
      .name = "file-stream",
      .hurts = "tools that read this recording",
      .invariant =
          "Samples fit their attr and have known ids, their times and counts move forward, and "
          "THROTTLE and UNTHROTTLE pair up.",
      .source =
          "perf_event_open(2), \"MMAP layout\": sample_type fixes a sample's fields, and a ring is "
          "filled in order.",
      .shapes = {"wrong-size", "unknown-id", "time-goes-back", "count-goes-back", "wrong-time",
                 "unpaired"},
      .limits = {{"time_slack", kNanoseconds, "a step back of no more than this is none"},
                 {"reordered_share", kShare, "samples that may be older than the one before"},
                 {"longest_nesting", kNanoseconds, "the most by which such a sample may be older"},
                 least_records()},
      .understands = any_run(),
      .make = make_check<FileStream>,
      .on_every_trace = true,
      .intake = Intake::kWholeFile,
      .recording_id = "file.stream",
      .faults = faults_in_stream()};
}

}  // namespace pmucheck
