#pragma once

#include "report/compare/comparison.h"
#include "verdict/profiles/profile.h"

namespace pmucheck {

/// All that a status rests on.
struct StatusInputs {
  enum class Found : uint8_t { kNothing, kTrouble, kSound, kKnownFaults, kFault };
  /// What a baseline has of the case. Two faults are the same if the new one has no new shape.
  enum class Before : uint8_t { kNotJudged, kSound, kSameFault, kOtherFault };

  Found found = Found::kNothing;
  Before before = Before::kNotJudged;
  bool strict = false;
  bool required = false;
};

/// The one way to a status.
Status status_of(const StatusInputs& inputs);

/// The first line of a warning or an oops in perf's code, if the log holds one.
std::optional<std::string> trouble_in_perf(const Strings& log);
/// Each line that it can give has one of these.
Strings words_of_trouble();

/// What became of a case, or of a question to a recording.
struct ExaminedCase {
  Result facts;  // the id, the check, the events, the kernel's log and all else that is no verdict
  std::vector<Finding> trials{};
  Limits limits{};                    // that they were reached with
  std::map<size_t, Traits> traits{};  // by event
  std::optional<Finding> obstacle{};  // undecided: why there is no trial
  std::optional<Finding> trouble{};   // undecided: why the harness could not go on

  [[nodiscard]] bool went_through_perf() const {
    return !traits.empty() && traits.begin()->second.contains("perf") &&
           !traits.begin()->second.at("perf").empty();
  }
};

/// Turns findings into results.
struct Judge {
  Machine machine;
  Profile profile;
  std::vector<KnownIssue> known_issues;  // beside those of the profile
  bool strict = false;
  Strings required;   // globs of ids that may not skip
  std::string today;  // YYYY-MM-DD, against which known issues expire

  /// One violated trial violates the case, and that is an xfail only if every violation is known.
  /// A case holds if most of its trials do, and none is violated.
  [[nodiscard]] Result decide(const ExaminedCase& examined,
                              const Baseline* baseline = nullptr) const;
  /// The known issues that cover a case on this machine, or one violation of it.
  [[nodiscard]] std::vector<const KnownIssue*> issues_for(const ExaminedCase& examined,
                                                          const Violation& violation = {}) const;
  /// The same on any machine.
  [[nodiscard]] std::vector<const KnownIssue*> issues_anywhere_for(
      const ExaminedCase& examined, const Violation& violation) const;
  /// Judges a trial of the case `id` by its check, under `limits`, and by every invariant.
  [[nodiscard]] Finding examine(const CheckType& check, const Limits& limits, const std::string& id,
                                std::span<const Capture> trial) const;
};

}  // namespace pmucheck
