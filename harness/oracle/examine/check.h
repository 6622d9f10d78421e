#pragma once

#include <fmt/core.h>

#include <any>

#include "base/json_value.h"
#include "oracle/ledger/claims.h"
#include "oracle/ledger/ledger.h"
#include "report/gauge.h"

namespace pmucheck {

/// One way in which an invariant was broken.
struct Violation {
  std::string shape;
  std::string reason;
  Strings signs{};      // by which a known issue tells its fault from others of that shape
  std::string check{};  // that found it, which can be an invariant beside the case's own
  size_t event = 0;
};
using Violations = std::vector<Violation>;

struct Finding {
  Outcome outcome = Outcome::kUndecided;
  std::string reason;     // one sentence, with what was observed and what is allowed
  std::string shape;      // of the violation that `reason` tells
  Violations violations;  // every shape that was seen
  std::string remedy;     // for an undecided one
  JsonValue metrics = JsonValue::object();
  JsonValue series;            // points to plot, from a Series
  std::any figures;            // of a run, in the check's own type, for its `combine`
  std::optional<size_t> run;   // of the trial, if the violation is of one
  bool foreseen = false;       // It is undecided for the PMU and the period, whatever happened.
  bool lacks_samples = false;  // It is undecided, and more samples would decide it.

  /// Adds those that it does not have. If they are its first, it is violated from now on.
  void add(const Violations& more);
  /// Makes it undecided, and keeps its measurements.
  void withdraw(std::string why, std::string how_to_judge);
};

Finding holds(std::string reason, const JsonValue& metrics);
/// The first is the one to tell.
Finding violated(const Violations& violations, const JsonValue& metrics);
Finding violated(std::string shape, std::string reason, const JsonValue& metrics);
Finding undecided(std::string reason, std::string remedy,
                  const JsonValue& metrics = JsonValue::object());
/// For one that more samples would decide.
Finding short_of_samples(std::string reason, std::string remedy,
                         const JsonValue& metrics = JsonValue::object());
/// For a row that is undecided.
Finding undecided(const Allowance& doubtful, const std::string& reason, const JsonValue& metrics);
/// The first with the heaviest outcome, and the shapes of all.
Finding heaviest_of(const std::vector<Finding>& findings);

/// `sign` if a violation has it, for Violation::signs.
inline Strings sign_if(bool has_it, const char* sign) { return has_it ? Strings{sign} : Strings{}; }

/// Reduces the records of one run. It makes no system call and keeps no list of samples.
class Check : public Sink {
 public:
  /// The event's samples, and as many of its throttles and losses as the ledger believes.
  struct Seen {
    uint64_t samples = 0;
    uint64_t throttles = 0;
    uint64_t lost = 0;
  };
  explicit Check(const Subject& subject) : subject_(subject) {}

  /// Every record but a sample, after its own handler.
  virtual void on_side_band(const Origin& /*record*/) {}
  virtual Finding finish(const Seen& seen) = 0;

 protected:
  Subject subject_;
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
  explicit LoopedCheck(const Subject& subject) : Check(subject) {}
};

/// What a fault is planted in. Size 0 gives a sound run.
struct Planting {
  Event event;
  const Limits& limits;
  double size;
};

using Kinds = std::vector<Kind>;
inline const Kinds kAnyKind = {Kind::kHardware, Kind::kClock, Kind::kSoftware};
inline const Kinds kOnHardware = {Kind::kHardware};
inline const Kinds kOnClocks = {Kind::kClock};
inline const Kinds kOnSoftware = {Kind::kSoftware};
inline const Kinds kOffHardware = {Kind::kSoftware, Kind::kClock};
inline const Kinds kOffClocks = {Kind::kHardware, Kind::kSoftware};
inline const Kinds kOffSoftware = {Kind::kHardware, Kind::kClock};

/// A fault that can be planted in made-up evidence, to prove that a check can fail.
struct Fault {
  std::string name;
  std::string unit;  // of its size; "share" prints as a percentage
  double least;      // the smallest size that is worth planting
  double gross;      // a check that lets this size through is useless
  Kinds kinds;
  std::function<std::vector<Capture>(const Planting& in)> plant;
};

/// The operations that a check can judge a run with. A case that has another is refused.
struct Understood {
  Operations kinds;
  std::string why_no_others = "it knows nothing of that operation";
  /// A read format of the case's own, and signals from children or across an exec.
  bool any_setup = false;
  bool overwritten_ring = false;
  Operations on_hardware{};  // It understands these too, if the first event is a hardware one.

  [[nodiscard]] Operations at_most() const { return kinds | on_hardware; }
  [[nodiscard]] Operations on(const Attr& attr) const {
    return kind_of(attr) == Kind::kHardware ? at_most() : kinds;
  }
};

/// These leave the event as it is. A new operation is understood by no check until it is listed.
inline Operations passive_operations() {
  return operations<op::Work, op::Enable, op::Migrate, op::Drain, op::Poll, op::Read,
                    op::OpenNeighbour, op::CloseNeighbours, op::AttachBpf, op::DetachBpf,
                    op::End>();
}
inline Understood any_program_and_period() {
  return {passive_operations() | operations<op::Exec, op::Disable, op::SetPeriod>()};
}
inline Understood one_period_throughout() {
  return {passive_operations() | operations<op::Exec>(),
          "it holds the whole run's count against one period"};
}
inline Understood any_run() { return {Operations().set(), "", true, true}; }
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

/// The events of a case that a check judges.
enum class Reach : uint8_t {
  kFirstEvent,
  kAnyEvent,    // Each that has what the check needs can violate it, and the first has to hold.
  kEveryEvent,  // Each has to hold.
};

struct CheckType {
  std::string name;
  std::string hurts;  // who is affected if it is violated
  std::optional<Gauge> gauge{};
  std::string invariant;
  std::string source;  // who promises it
  Strings shapes;      // the ways in which it tells violations apart
  std::vector<LimitSpec> limits;
  Understood understands = any_program_and_period();
  /// What to record so that this event can be judged; empty if it can be.
  std::string (*lacks)(const Model& model) = [](const Model&) { return std::string(); };
  std::function<std::unique_ptr<Check>(const Subject& subject)> make;
  /// Joins the findings of a trial's runs. Without it the heaviest stands.
  std::function<Finding(const std::vector<Finding>& runs, const Limits& limits)> combine{};
  bool needs_samples = true;
  bool needs_reference = false;
  Reach reach = Reach::kFirstEvent;
  bool on_every_trace = false;  // It needs no set-up, and is asked beside each case's own check.
  bool tells_beside = false;    // What holds of it is added to the reason of the case's own check.
  bool allows_drops = false;    // It judges a run in which a BPF program drops samples.
  Intake intake = Intake::kUsual;
  /// The first parts of the result's id when it judges a recording; empty if it never can.
  std::string recording_id{};
  /// Metrics that are worth comparing between runs, each with the least change that matters.
  std::map<std::string, double> least_effects{};
  std::vector<Fault> faults{};
};

/// For CheckType::lacks: nothing if `met`, else `what`.
inline std::string unless(bool met, const char* what) { return met ? "" : what; }

/// For a check that reads no record itself, since the ledger and the model have all that it needs.
template <Finding (*judge)(const Subject&, const Check::Seen&)>
struct CheckByFunction final : Check {
  using Check::Check;
  void on_samples(Samples /*samples*/) override {}
  Finding finish(const Seen& seen) override { return judge(subject_, seen); }
};

template <typename T>
std::unique_ptr<Check> make_check(const Subject& subject) {
  return std::make_unique<T>(subject);
}

}  // namespace pmucheck
