#pragma once

#include <fmt/core.h>

#include <any>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/json_value.h"
#include "oracle/examine/limit.h"
#include "oracle/model/model.h"
#include "report/gauge.h"

namespace pmucheck {

/// In rising order of weight: the heaviest of several outcomes stands for them all.
enum class Outcome : uint8_t { kHolds, kUndecided, kViolated };

/// One way in which an invariant was broken.
struct Violation {
  std::string shape;  // known issues match it
  std::string reason;
};
using Violations = std::vector<Violation>;

struct Finding {
  Outcome outcome = Outcome::kUndecided;
  std::string reason;     // one sentence, with what was observed and what is allowed
  std::string shape;      // of the violation that `reason` tells
  Violations violations;  // every shape that was seen
  std::string remedy;     // for an undecided one
  JsonValue metrics = JsonValue::object();
  JsonValue series;           // points to plot, from a Series
  std::any figures;           // of a run, in the check's own type, for its `combine`
  std::optional<size_t> run;  // of the trial, if the violation is of one

  /// Takes on the shapes of `other` that it does not have.
  void add_shapes_of(const Finding& other);
};

Finding holds(std::string reason, const JsonValue& metrics);
/// The first is the one to tell.
Finding violated(Violations violations, const JsonValue& metrics);
Finding violated(std::string shape, std::string reason, const JsonValue& metrics);
Finding undecided(std::string reason, std::string remedy,
                  const JsonValue& metrics = JsonValue::object());
/// The first with the heaviest outcome, and the shapes of all.
Finding heaviest_of(const std::vector<Finding>& findings);

/// What a check is asked about: one event of one run.
struct Subject {
  const Model& model;
  const Limits& limits;
  std::span<const Capture> trial{};  // every run of the trial, this one among them

  [[nodiscard]] const Run& run() const { return model.run(); }
  [[nodiscard]] const Attr& attr() const { return model.attr(); }
  /// The event's, when the run had ended. A recording has none.
  [[nodiscard]] std::optional<Reading> final_reading() const {
    return run().final_reading(model.event());
  }
  [[nodiscard]] Kind kind() const { return kind_of(attr()); }
};

/// Reduces the records of one run. It makes no system call and keeps no list of samples.
class Check : public Sink {
 public:
  /// Records counted for the check before they reach it.
  struct Seen {
    uint64_t samples = 0;
    uint64_t throttles = 0;
    uint64_t lost = 0;      // by LOST records or by the final read, whichever says more
    uint64_t filtered = 0;  // dropped by the user's own BPF filter
    uint64_t bytes = 0;     // of every event's records
    uint64_t largest = 0;   // of those records
  };
  /// Every record but a sample, after its own handler.
  virtual void on_side_band(const Origin& /*record*/) {}
  virtual Finding finish(const Seen& seen) = 0;
};

/// A check that recordings reach with millions of samples. Self::on_sample() is compiled into one
/// loop, which saves a virtual call for each.
template <typename Self>
class LoopedCheck : public Check {
 public:
  [[gnu::flatten]] void on_samples(Samples samples) final {
    for (const Sample& sample : samples) static_cast<Self*>(this)->Self::on_sample(sample);
  }

 private:
  friend Self;
  LoopedCheck() = default;
};

/// A fault that can be planted in made-up evidence, to prove that a check can fail.
struct Fault {
  std::string name;
  std::string unit;  // of its size; "share" prints as a percentage
  double least;      // the smallest size that is worth planting
  double gross;      // a check that lets this size through is useless
  std::vector<Kind> kinds;
  /// A trial on `event` with a fault of this size. Size 0 gives a sound one.
  std::function<std::vector<Capture>(const Event& event, const Limits& limits, double size)> plant;
};

inline const std::vector<Kind>& all_kinds() {
  static const std::vector<Kind> kinds = {Kind::kHardware, Kind::kClock, Kind::kSoftware};
  return kinds;
}

/// The operations that a check can judge a run with. A case that has another is refused.
struct Understood {
  Operations kinds;
  std::string why_no_others = "it knows nothing of that operation";
  /// A read format of the case's own, and signals from children or across an exec.
  bool any_setup = false;
  bool overwritten_ring = false;
};

/// These leave the event as it is. A new operation is understood by no check until it is listed.
inline Operations passive_operations() {
  return operations<op::Work, op::Enable, op::Migrate, op::Drain, op::Poll, op::Read, op::End>();
}
inline Understood any_program_and_period() {
  return {passive_operations() | operations<op::Exec, op::Disable, op::SetPeriod>()};
}
inline Understood one_period_throughout() {
  return {passive_operations() | operations<op::Exec>(),
          "it holds the whole run's count against one period"};
}
inline Understood built_in_workloads() {
  return {passive_operations() | operations<op::Disable, op::SetPeriod>(),
          "a program gives no account of its tasks, code and CPU time"};
}

/// The records that a check is given.
enum class Intake : uint8_t {
  kUsual,       // its event's samples and throttles, and all other records
  kOwnSamples,  // its event's samples, and the kernel's own mappings
  kWholeFile,   // every record; it is asked once about a recording, and not about each event
};

struct CheckType {
  std::string name;
  std::string hurts;  // who is affected if it is violated
  std::optional<Gauge> gauge{};
  std::string invariant;
  std::string source;  // who promises it
  Strings shapes;      // the ways in which it tells violations apart
  std::vector<LimitSpec> limits;
  Understood understands;
  /// What to record so that this event can be judged; empty if it can be.
  std::function<std::string(const Model& model)> lacks;
  std::function<std::unique_ptr<Check>(const Subject& subject)> make;
  /// Joins the findings of a trial's runs. Without it the heaviest stands.
  std::function<Finding(const std::vector<Finding>& runs, const Limits& limits)> combine{};
  bool needs_samples = true;
  bool needs_reference = false;
  bool expects_rearming = false;    // it allows for the time between an overflow and IOC_REFRESH
  bool judges_every_event = false;  // and not the first alone
  Intake intake = Intake::kUsual;
  /// The first parts of the result's id when it judges a recording; empty if it never can.
  std::string recording_id{};
  /// Metrics that are worth comparing between runs, each with the least change that matters.
  std::map<std::string, double> least_effects{};
  std::vector<Fault> faults{};
};

/// For CheckType::lacks: nothing if `met`, else `what`.
inline std::string unless(bool met, const char* what) { return met ? "" : what; }

template <typename T>
std::unique_ptr<Check> make_check(const Subject& subject) {
  return std::make_unique<T>(subject);
}

inline double real(uint64_t number) { return static_cast<double>(number); }
/// Rounded down, and held to what fits.
inline uint64_t whole(double number) {
  if (number >= 0x1p63) return uint64_t{1} << 63;
  return number > 0 ? static_cast<uint64_t>(number) : 0;
}
inline double share(uint64_t part, uint64_t all) { return all == 0 ? 0 : real(part) / real(all); }
inline uint64_t distance(uint64_t a, uint64_t b) { return a > b ? a - b : b - a; }
/// How far `a` is above `b`, or 0.
inline uint64_t above(uint64_t a, uint64_t b) { return a > b ? a - b : 0; }

}  // namespace pmucheck
