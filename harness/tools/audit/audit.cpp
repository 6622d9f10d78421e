#include "tools/audit/audit.h"

#include <cmath>

#include "oracle/checks/registry.h"
#include "oracle/examine/examiner.h"
#include "oracle/examine/synthetic.h"

namespace pmucheck {
namespace {

uint64_t samples_in(const Capture& capture) {
  struct Counter final : Sink {
    void on_sample(const Sample& /*sample*/) override { ++samples; }
    uint64_t samples = 0;
  } counter;
  capture.replay(counter);
  return counter.samples;
}

/// A gross fault may be left undecided behind an excuse, and must never hold.
void cross_with_excuses(const Limits& limits, AuditRow& row) {
  const auto planted = [&](double size) {
    return row.fault->plant({synthetic_event(row.kind), limits, size});
  };
  const uint64_t samples = samples_in(planted(0)[0]);
  const std::vector<Capture> broken = planted(row.fault->gross);
  for (const Excuse& excuse : all_excuses()) {
    std::vector<Capture> trial = broken;
    excuse.put_into(trial[0], samples, above(samples, samples_in(broken[0])));
    row.behind[excuse.name] = examine(*row.check, limits, trial).outcome;
    if (row.behind[excuse.name] == Outcome::kHolds)
      row.trouble = fmt::format("a fault of {} passes behind {}",
                                size_text(*row.fault, row.fault->gross), excuse.name);
  }
}

AuditRow audit_fault(const CheckType& check, const Fault& fault, Kind kind, const Limits& limits) {
  const auto finding_at = [&](double size) {
    return examine(check, limits, fault.plant({synthetic_event(kind), limits, size}));
  };
  const auto catches = [&](double size) { return finding_at(size).outcome == Outcome::kViolated; };
  AuditRow row{&check, &fault, kind};
  if (const Finding sound = finding_at(0); sound.outcome != Outcome::kHolds) {
    row.trouble = "sound evidence does not pass: " + sound.reason;
    return row;
  }
  if (!catches(fault.gross)) {
    row.trouble = fmt::format("a fault of {} is not caught", size_text(fault, fault.gross));
    return row;
  }
  cross_with_excuses(limits, row);
  double missed = fault.least;
  double caught = catches(fault.least) ? fault.least : fault.gross;
  while (caught > missed * 1.02) {
    const double middle = std::sqrt(missed * caught);
    (catches(middle) ? caught : missed) = middle;
  }
  row.smallest = fault.least >= 1 ? std::floor(caught) : caught;
  return row;
}

/// The case's event, and the same on each PMU that a rule singles out, which this machine may lack.
std::vector<Event> variants_of(const Planned& planned, const Profile& profile) {
  std::vector<Event> events = {subject_of(planned)};
  if (kind_of(events[0].attr) != Kind::kHardware) return events;
  for (const Rule& rule : profile.rules) {
    if (!rule.when.contains("pmu")) continue;
    for (const std::string& pmu : rule.when.at("pmu"))
      events.emplace_back(subject_of(planned)).pmu = pmu;
  }
  return events;
}

std::string fingerprint(const CheckType& check, Kind kind, const Limits& limits) {
  std::string text = check.name + " " + kind_name(kind);
  for (const auto& [name, limit] : limits.all())
    text += fmt::format(" {}={}{}", name, limit.word, limit.number);
  return text;
}

/// Cases that a check judges by the same limits.
struct Group {
  Kind kind;
  Limits limits;
  Strings cases;
};

/// For a check that no case has: an event of each kind, under the id that it has in a recording.
void add_groups_of_recordings(const CheckType& check, const Profile& profile,
                              std::map<std::string, Group>& groups) {
  for (const Kind kind : kAnyKind) {
    const Event event = synthetic_event(kind);
    const std::string id =
        check.recording_id.empty()
            ? "any case"
            : check.recording_id + (check.intake == Intake::kWholeFile ? "" : "." + event.name);
    if (profile.skip_for(check, event, id).empty())
      groups[kind_name(kind)] = {kind, profile.limits_for(check, event, id), {id}};
  }
}

}  // namespace

std::string size_text(const Fault& fault, double size) {
  return fault.unit == "share"
             ? percent(size)
             : fmt::format("{:.5g} {}",
                           size >= 10 ? std::floor(size) : std::round(size * 100) / 100,
                           fault.unit);
}

std::vector<AuditRow> audit_limits(const CheckType& check, Kind kind, const Limits& limits) {
  std::vector<AuditRow> rows;
  for (const Fault& fault : check.faults) {
    if (std::ranges::count(fault.kinds, kind) > 0)
      rows.push_back(audit_fault(check, fault, kind, limits));
  }
  return rows;
}

std::vector<AuditRow> audit_profile(const Profile& profile, const std::vector<Planned>& plan) {
  std::vector<AuditRow> rows;
  for (const CheckType& check : all_checks()) {
    std::map<std::string, Group> groups;
    Strings cases;
    for (const Planned& planned : plan) {
      if (planned.of.check != &check) continue;
      cases.push_back(planned.of.id);
      for (const Event& event : variants_of(planned, profile)) {
        if (!profile.skip_for(check, event, planned.of.id).empty()) continue;
        const Group group{kind_of(event.attr), profile.limits_for(check, event, planned.of.id)};
        Strings& ids =
            groups.emplace(fingerprint(check, group.kind, group.limits), group).first->second.cases;
        if (!contains(ids, planned.of.id)) ids.push_back(planned.of.id);
      }
    }
    if (check.intake != Intake::kUsual || (check.on_every_trace && cases.empty()))
      add_groups_of_recordings(check, profile, groups);
    const size_t before = rows.size();
    for (const auto& [key, group] : groups) {
      for (AuditRow& row : audit_limits(check, group.kind, group.limits)) {
        row.cases = group.cases;
        rows.push_back(row);
      }
    }
    if (!cases.empty() && rows.size() == before) {
      rows.push_back({.check = &check,
                      .fault = &check.faults.at(0),
                      .cases = cases,
                      .trouble = "the profile skips every case of this check, so it cannot fail"});
    }
  }
  return rows;
}

}  // namespace pmucheck
