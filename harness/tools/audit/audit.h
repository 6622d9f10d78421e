#pragma once

#include "live/runner/runner.h"

namespace pmucheck {

/// How small a planted fault one check still catches under one set of limits.
struct AuditRow {
  const CheckType* check = nullptr;
  const Fault* fault = nullptr;
  Kind kind = Kind::kHardware;
  Strings cases;  // that are judged by these limits
  std::optional<double> smallest;
  std::map<std::string, Outcome> behind;  // each excuse, of the gross fault
  std::string trouble;                    // why the audit fails; empty if it passes
};

/// Plants each fault of `check` in synthetic evidence of one kind of event.
std::vector<AuditRow> audit_limits(const CheckType& check, Kind kind, const Limits& limits);
/// The same for every set of limits that `profile` gives to a case of `plan`.
std::vector<AuditRow> audit_profile(const Profile& profile, const std::vector<Planned>& plan);

std::string size_text(const Fault& fault, double size);

/// Something that the ledger allows for, which the audit puts in front of each gross fault.
struct Excuse {
  const char* name;
  /// Changes a synthetic run from which a fault has taken `missing` of its `samples`.
  std::function<void(Capture& capture, uint64_t samples, uint64_t missing)> put_into;
};

const std::vector<Excuse>& all_excuses();

struct MeasuredLimit {
  const LimitSpec* spec = nullptr;
  double inherited = 0;
  double least_needed = 0;  // by any one trial
  double most_needed = 0;
  double value = 0;
};

/// Either new limits for one case, or why there are none.
struct Calibration {
  std::vector<MeasuredLimit> limits;
  std::string refusal;
};

/// Finds for each allowance in turn the least at which every trial holds, and multiplies it by
/// `margin`. A limit that the kernel promises is left alone, and only a provisional one is ever
/// widened: at most fourfold, and never so far that the audit fails.
Calibration calibrate(const CheckType& check, Limits limits,
                      std::span<const std::vector<Capture>> trials, double margin);

}  // namespace pmucheck
