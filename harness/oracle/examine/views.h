// What several checks share.

#pragma once

#include "abi/records/bytes.h"
#include "oracle/examine/check.h"
#include "oracle/ledger/causes.h"

namespace pmucheck {

/// Records that broke a rule, by shape and sign, with the first of each as an example.
class Mismatches {
 public:
  struct Symptom {
    Symptom(const char* its_shape, Strings its_signs = {})
        : shape(its_shape), signs(std::move(its_signs)) {}
    const char* shape;
    Strings signs;
  };

  /// `describe` is called for the first of its kind only.
  template <typename Describe>
  void add(const Symptom& symptom, Describe describe) {
    Alike& alike = alike_to(symptom);
    if (alike.count++ == 0) alike.first.reason = describe();
    ++total_;
  }
  template <typename... Values>
  void unless(bool sound, const Symptom& symptom, fmt::format_string<const Values&...> text,
              const Values&... values) {
    if (!sound) add(symptom, [&] { return fmt::format(text, values...); });
  }
  /// Adds a row of the ledger if it is violated, and remembers the first that is undecided.
  void add(const Settlement& row, const Symptom& symptom, const std::string& reason);
  [[nodiscard]] uint64_t total() const { return total_; }

  /// The shapes, the commonest first, until no more than `allowed` records are left. `things` names
  /// what `all` counts.
  [[nodiscard]] Violations beyond(uint64_t allowed, uint64_t all, const char* things) const;
  /// Each shape with its first example alone, where any one is a fault.
  [[nodiscard]] Violations examples() const;
  /// Those examples, or else the row that is undecided. It gives nothing if all is well.
  [[nodiscard]] std::optional<Finding> finding(const JsonValue& metrics) const;

 private:
  struct Alike {
    Violation first;
    uint64_t count = 0;
  };
  Alike& alike_to(const Symptom& symptom);

  std::vector<Alike> kinds_;
  uint64_t total_ = 0;
  std::optional<Finding> doubt_;
};

/// On a 64-bit machine other than s390, whose kernel has an address space of its own.
inline bool is_in_kernel_half(uint64_t address) { return address >= 0xc000'0000'0000'0000; }

/// The range of x86's counters, which a driver adds to a count when it sees a wrap that was none.
constexpr uint64_t kCounterRange = 1ULL << 48;
/// The signs of a count that should be at most `most`, and lies that near a multiple of the range.
inline Strings signs_of_false_wraps(uint64_t count, uint64_t most) {
  if (count < kCounterRange / 2) return {};
  if (count % kCounterRange <= most) return {"off-by-48-bits"};
  return sign_if(kCounterRange - (count % kCounterRange) <= most, "under-48-bits");
}

/// By their numbers in the attr's `mask`. Those that the sample lacks are 0.
inline std::array<uint64_t, 64> values_of(const Registers& registers, uint64_t mask,
                                          std::endian order) {
  std::array<uint64_t, 64> values{};
  Cursor in(registers.values, order, "the registers");
  for (uint64_t left = mask; left != 0 && in.left() > 0; left &= left - 1)
    values.at(std::countr_zero(left)) = in.u64();
  return values;
}

inline LimitSpec raw_data() {
  return {"raw_data", kWord, "what PERF_SAMPLE_RAW holds", {"unknown", "ibs-op"}};
}

inline Finding too_few(uint64_t count, const char* things, const JsonValue& metrics) {
  return short_of_samples(fmt::format("{} {} are too few to judge", count, things),
                          "use a shorter period or a longer workload", metrics);
}

inline LimitSpec least_records() {
  return threshold("least_records", kCount, "fewer records than this are not judged");
}
inline LimitSpec maskable_skid() {
  return {"maskable_skid", kCount,
          "the skid of an overflow interrupt that the tick's can overtake; 0 for an NMI"};
}
inline bool are_few(const Subject& subject, uint64_t records) {
  return real(records) < subject.limits["least_records"];
}

/// To end a reason with: what the kernel claims, and the ledger does not believe.
inline std::string disbelieved_claims(const Subject& subject) {
  const Losses losses = losses_in(subject);
  const uint64_t throttles = subject.records().throttles - subject.records().idle_throttles;
  const uint64_t early = throttles - throttles_in(subject).count;
  std::string text;
  if (losses.claimed > losses.credited)
    text += fmt::format("; the kernel counts {} as lost, though the ring had room",
                        grouped(losses.claimed - losses.credited));
  if (early > 0)
    text +=
        fmt::format("; {} came before the tick's budget was used up", counted(early, "throttle"));
  return text;
}

/// Samples are too many if their reference stood still. And before commit afe5960dc208, the first
/// event of each instance of a tracepoint gave three.
inline Strings signs_of_excess(const Subject& subject, const Step* step,
                               const Settlement& settled) {
  if (step != nullptr && subject.model.has_reference() && step->counted_by_reference == 0)
    return {"nothing-counted"};
  const uint64_t instances = tasks_with_instances(subject, step) * subject.event().ids.size();
  return sign_if(settled.beyond <= 2 * instances, "first-overflow-thrice");
}

/// The signs of too many signals, and of too few.
inline Strings signs_of_signals(const Subject& subject, const Settlement& settled) {
  if (settled.is_short)
    return sign_if(settled.beyond <= subject.model.schedule_ins(), "lost-at-switches");
  if (settled.beyond <= subject.records().filtered) return {"signal-when-dropped"};
  const uint64_t of_children = subject.records().of_children + losses_in(subject).credited;
  return sign_if(settled.beyond <= of_children, "twice-for-a-child");
}

/// The field of a read that tells how long the event's tasks ran; null if it has none. A group's
/// read has the leader's times alone.
inline const char* name_of_time(const Subject& subject) {
  using namespace abi::format;
  const auto has = [&](uint64_t bit) { return (subject.attr().read_format & bit) != 0; };
  if (has(kGroup) && subject.event().leader != subject.model.event()) return nullptr;
  if (has(kTimeRunning) && !(has(kTimeEnabled) && waits_for_a_counter(subject)))
    return "time_running";
  return has(kTimeEnabled) ? "time_enabled" : nullptr;
}
inline uint64_t time_in(const Subject& subject, const Reading& reading) {
  const bool by_running = std::string_view(name_of_time(subject)) == "time_running";
  return reading.running + (by_running ? 0 : subject.model.time_off(reading));
}

/// CheckType::lacks for checks that follow one task's switches, which come in order in one ring.
inline std::string lacks_switches_of_one_task(const Model& model) {
  return unless(model.attr().has(abi::flag::kContextSwitch) && model.attr().sample_period > 0 &&
                    !model.follows_children() && model.runs(&WorkloadType::sleeps),
                "'switches' and a 'period' on one task, over the workload sleep");
}

}  // namespace pmucheck
