// The events of a case count one source, however each is named, and differ only by their modes.

#include <deque>

#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

class SameCount final : public Check {
 public:
  explicit SameCount(const Subject& subject) : Check(subject), run_(subject.run()) {
    for (size_t event = 0; event < run_.events.size(); ++event) models_.emplace_back(run_, event);
  }

  /// Counters that stand still in the handler have one value in a sample. What they drift apart by
  /// adds up, so the sample in which they are nearest is judged.
  void on_sample(const Sample& sample) override {
    if (sample.counts.size() < 2 || !count_the_same(subject_.attr(), run_.events[1].attr)) return;
    least_skew_ = std::min(least_skew_.value_or(UINT64_MAX),
                           distance(sample.counts[0].value, sample.counts[1].value));
  }

  Finding finish(const Seen& /*seen*/) override {
    if (least_skew_)
      found_.unless(real(*least_skew_) <= subject_.limits["read_skew"], "not-frozen",
                    "in every sample the leader and its member are {} or more apart ({} allowed), "
                    "so the counters run on while they are read",
                    grouped(*least_skew_), subject_.limits["read_skew"]);
    for (const Step& step : subject_.model.steps()) {
      if (step.work != nullptr) judge_step(step);
    }
    const JsonValue metrics = {{"comparisons", comparisons_}};
    if (const auto finding = found_.finding(metrics)) return *finding;
    if (was_multiplexed_)
      return undecided("the PMU is busy: an event was multiplexed, so it missed a part of the work",
                       kFreeThePmu, metrics);
    if (was_throttled_apart_)
      return undecided("the first event was throttled, while one outside its group counted on",
                       "use a longer period, or raise kernel.perf_event_max_sample_rate", metrics);
    if (comparisons_ == 0)
      return undecided("no step counted enough to compare",
                       "use a longer workload that causes the event", metrics);
    return holds(
        fmt::format("in {} the counts agree within {}", counted(comparisons_, "comparison"),
                    percent(subject_.limits["tolerance"])),
        metrics);
  }

 private:
  /// What an event counted in one step.
  struct Part {
    size_t event;
    uint64_t count;
  };

  [[nodiscard]] std::string named(const Part& part) const {
    return fmt::format("event {} ({})", part.event, run_.events[part.event].name);
  }

  void judge_step(const Step& step) {
    using namespace abi::flag;
    std::map<uint64_t, Part> first;  // by the modes that it excludes
    for (const Model& model : models_) {
      const Step& own = model.steps()[step.index];
      if (!own.in_force.enabled) continue;
      if (was_multiplexed({model, subject_.limits, subject_.tally}, own.reading)) {
        was_multiplexed_ = true;
        continue;
      }
      // A throttle stops the first event's group, and no other.
      if (run_.events[model.event()].leader != subject_.event().leader &&
          throttles_in(subject_, &step).count > 0) {
        was_throttled_apart_ = true;
        continue;
      }
      // s390's sampling facility also counts the entries of the mode that it does not sample.
      if (run_.least_period > 0 && model.attr().sample_period > 0 &&
          model.attr().has(kExcludeUser | kExcludeKernel))
        continue;
      const Part part{model.event(), own.counted};
      if (model.attr().has(kExcludeHost)) {
        compare(step, part, 0, "counts-excluded", "no guest ran");
      } else if (const auto [like, is_first] =
                     first.emplace(model.attr().flags & (kExcludeUser | kExcludeKernel), part);
                 !is_first) {
        compare(step, part, like->second.count, "counts-differ",
                fmt::format("{} counted {}", named(like->second), grouped(like->second.count)));
      }
    }
    if (first.contains(0)) judge_modes(step, first);
  }

  void judge_modes(const Step& step, const std::map<uint64_t, Part>& first) {
    using namespace abi::flag;
    const Part& both = first.at(0);
    if (first.size() == 3 && !first.contains(kExcludeUser | kExcludeKernel)) {
      const uint64_t sum = first.at(kExcludeUser).count + first.at(kExcludeKernel).count;
      compare(step, both, sum, "modes-differ",
              fmt::format("user and kernel mode add up to {}", grouped(sum)));
    }
    for (const auto& [excluded, part] : first) {
      if (part.count > both.count)
        compare(step, part, both.count, "modes-differ",
                fmt::format("{} counted {} in all modes", named(both), grouped(both.count)));
    }
    const WorkloadType* type = find_workload(step.name);
    if (type == nullptr || type->mode == Mode::kEither || !is_enough(both.count)) return;
    const auto other = first.find(type->mode == Mode::kUser ? kExcludeUser : kExcludeKernel);
    if (other == first.end()) return;
    ++comparisons_;
    found_.unless(
        share(other->second.count, both.count) <= subject_.limits["other_mode"], "counts-excluded",
        "in {}, which stays in the mode that {} excludes, that counted {} of {}; {} allowed",
        step.description, named(other->second), grouped(other->second.count), grouped(both.count),
        percent(subject_.limits["other_mode"]));
  }

  [[nodiscard]] bool is_enough(uint64_t count) const {
    return real(count) > 2 * subject_.limits["slack"];
  }

  void compare(const Step& step, const Part& part, uint64_t due, const char* shape,
               const std::string& basis) {
    const uint64_t apart =
        whole(subject_.limits["slack"] + (subject_.limits["tolerance"] * real(due)));
    const Row row{{due, due}, part.count, {{"tolerance", Basis::kLimit, apart, apart}}};
    const bool was_throttled = throttles_in(subject_, &step).count > 0;
    if (was_throttled && part.count > due) shape = "member-runs-while-throttled";
    comparisons_ += due == 0 || is_enough(due) ? 1 : 0;
    found_.add(
        settle(row),
        {shape, concatenated(sign_if(was_throttled && part.count < due, "behind-when-throttled"),
                             sign_if(part.count == 0, "nothing-counted"))},
        fmt::format("in {}, {} counted {}, where {} ({} apart allowed)", step.description,
                    named(part), grouped(part.count), basis, grouped(apart)));
  }

  const Run& run_;
  std::deque<Model> models_;
  Mismatches found_;
  uint64_t comparisons_ = 0;
  bool was_multiplexed_ = false;
  bool was_throttled_apart_ = false;
  std::optional<uint64_t> least_skew_;
};

std::vector<Capture> plant_short_count(const Planting& in) {
  constexpr uint64_t kCount = 1'000'000'000;
  Synthetic made(in.event, 0);
  made.add_member();
  made.work(0, kCount, kCount).readings[1].value -= whole(in.size * kCount);
  return {made.capture()};
}

}  // namespace

CheckType same_count_check() {
  return {
      .name = "same-count",
      .hurts = "anyone who counts this event, or tells modes apart by it",
      .invariant =
          "Events of one source count alike under any name and on any counter, and their modes add "
          "up.",
      .source =
          "perf_event_open(2): type and config, the exclude bits, and the PMU's files in sysfs.",
      .shapes = {"counts-differ", "modes-differ", "counts-excluded", "not-frozen",
                 "member-runs-while-throttled"},
      .limits =
          {{"tolerance", kShare, "share by which two counts may differ"},
           {"slack", kCount, "events by which they may differ on top of that"},
           {"read_skew", kCount,
            "events by which two like members may differ in the sample where they are nearest"},
           {"other_mode", kShare,
            "share of a count that may be of the mode which the workload leaves only briefly"}},
      .understands = {passive_operations() | operations<op::Disable, op::Toggle, op::Replug>()},
      .lacks =
          [](const Model& model) {
            const auto is_exact = [](const Event& event) {
              return kind_of(event.attr) == Kind::kSoftware;
            };
            return unless(model.run().events.size() > 1 &&
                              std::ranges::none_of(model.run().events, is_exact) &&
                              !model.is_inherited(),
                          "two or more hardware events or clocks of one source, not inherited");
          },
      .make = make_check<SameCount>,
      .needs_samples = false,
      .faults = {{"count too few on one counter",
                  "share",
                  1e-3,
                  0.2,
                  {Kind::kHardware, Kind::kClock},
                  plant_short_count}}};
}

}  // namespace pmucheck
