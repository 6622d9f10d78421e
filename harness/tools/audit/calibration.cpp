#include <cmath>

#include "oracle/examine/examiner.h"
#include "tools/audit/audit.h"

namespace pmucheck {
namespace {

constexpr double kMostWidening = 4;
/// A few trials cannot show a rare event, so one calibration tightens no further than this.
constexpr double kMostTightening = 0.1;

Limits with_limit(Limits limits, const std::string& name, double number) {
  Limit limit = limits.all().at(name);
  limit.number = number;
  limits.set(name, limit);
  return limits;
}

/// Rounded up to two digits.
double rounded_up(double number) {
  if (number <= 0) return 0;
  const double unit = std::pow(10, std::floor(std::log10(number)) - 1);
  return std::ceil((number / unit) - 1e-9) * unit;
}

class Calibrator {
 public:
  Calibrator(const CheckType& check, std::span<const std::vector<Capture>> trials)
      : check_(check), trials_(trials) {}

  /// The reason of the first trial that is violated; empty if none is.
  [[nodiscard]] std::string violation(const Limits& limits) const {
    for (const std::vector<Capture>& trial : trials_) {
      const Finding finding = examine(check_, limits, trial);
      if (finding.outcome == Outcome::kViolated) return finding.reason;
    }
    return "";
  }

  [[nodiscard]] bool can_still_fail(const Limits& limits) const {
    const Kind kind = kind_of(trials_[0].at(0).run.events.at(0).attr);
    return std::ranges::all_of(audit_limits(check_, kind, limits),
                               [](const AuditRow& row) { return row.trouble.empty(); });
  }

  [[nodiscard]] MeasuredLimit measure(const LimitSpec& spec, const Limits& limits,
                                      double ceiling) const {
    MeasuredLimit measured{.spec = &spec, .least_needed = ceiling};
    for (const std::vector<Capture>& trial : trials_) {
      const auto holds_at = [&](double number) {
        return examine(check_, with_limit(limits, spec.name, number), trial).outcome !=
               Outcome::kViolated;
      };
      double broken = 0;
      double enough = holds_at(0) ? 0 : ceiling;
      while (enough - broken > ceiling / 1000) {
        const double middle = (broken + enough) / 2;
        (holds_at(middle) ? enough : broken) = middle;
      }
      measured.least_needed = std::min(measured.least_needed, enough);
      measured.most_needed = std::max(measured.most_needed, enough);
    }
    return measured;
  }

 private:
  const CheckType& check_;
  std::span<const std::vector<Capture>> trials_;
};

}  // namespace

Calibration calibrate(const CheckType& check, Limits limits,
                      std::span<const std::vector<Capture>> trials, double margin) {
  const Calibrator calibrator(check, trials);
  const std::string broken = calibrator.violation(limits);
  const Limits inherited = limits;
  std::vector<const LimitSpec*> specs;
  for (const LimitSpec& spec : check.limits) {
    if (!spec.is_allowance || spec.unit == LimitSpec::Unit::kWord ||
        !inherited.used().contains(spec.name))
      continue;
    const Limit& limit = inherited.all().at(spec.name);
    if (limit.basis == "upstream" || std::isinf(limit.number) || limit.number == 0) continue;
    specs.push_back(&spec);
    if (!broken.empty() && limit.basis == "provisional") {
      const double widest = limit.number * kMostWidening;
      limits = with_limit(limits, spec.name,
                          spec.unit == LimitSpec::Unit::kShare ? std::min(widest, 1.0) : widest);
    }
  }
  Calibration refusal{.refusal =
                          "the invariant is broken, which no tolerance should hide: " + broken};
  if (!calibrator.violation(limits).empty()) return refusal;

  Calibration calibration;
  for (const LimitSpec* spec : specs) {
    const double ceiling = limits[spec->name];
    MeasuredLimit measured = calibrator.measure(*spec, limits, ceiling);
    measured.inherited = inherited.all().at(spec->name).number;
    measured.value = std::min(
        rounded_up(std::max(measured.most_needed * margin, measured.inherited * kMostTightening)),
        ceiling);
    // A fraction of an event or a sample would allow none.
    if (spec->unit == LimitSpec::Unit::kCount)
      measured.value = std::min(std::ceil(measured.value), ceiling);
    limits = with_limit(limits, spec->name, measured.value);
    calibration.limits.push_back(measured);
  }
  return broken.empty() || calibrator.can_still_fail(limits) ? calibration : refusal;
}

}  // namespace pmucheck
