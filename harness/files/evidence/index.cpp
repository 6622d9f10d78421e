#include <cmath>

#include "base/embedded.h"
#include "files/evidence/evidence.h"

namespace pmucheck {

// NOLINTBEGIN(misc-use-internal-linkage): the library finds these by their arguments.
void to_json(Json& out, const Limit& limit) {
  out = {{"number", std::isinf(limit.number) ? Json() : Json(limit.number)},
         {"word", limit.word},
         {"basis", limit.basis},
         {"why", limit.why},
         {"from", limit.from}};
}

void from_json(const Json& in, Limit& limit) {
  const Json& number = in.at("number");
  limit = {number.is_null() ? std::numeric_limits<double>::infinity() : number.get<double>(),
           in.at("word"), in.at("basis"), in.at("why"), in.at("from")};
}
// NOLINTEND(misc-use-internal-linkage)

PMUCHECK_JSON_FIELDS(Rule, check, when, set, skip)
// Without `match`: the machine of evidence never changes, so only the issues that fit it are kept.
PMUCHECK_JSON_FIELDS(KnownIssue, checks, cases, when, shown_by, shape, sign, about, source, since,
                     fixed_in, ticket, expires, occasional, from, is_perfs)

namespace {

constexpr int kEvidenceFormat = 1;

Json issues_that_fit(std::vector<KnownIssue> issues, const Machine& machine) {
  std::erase_if(issues, [&](const KnownIssue& issue) { return !issue.match.fits(machine); });
  return issues;
}

Profile profile_from_json(const Json& in, const Machine& machine) {
  // Limits that checks have gained since come from today's generic profile.
  Profile profile = load_profile("generic", machine);
  profile.note = {in.at("name"), in.at("chosen"), in.at("chain").get<Strings>()};
  for (const Json& rule : in.at("rules")) profile.rules.push_back(rule.get<Rule>());
  in.at("known_issues").get_to(profile.known_issues);
  return profile;
}

}  // namespace

Path evidence_index_path(const Path& folder) { return folder / "evidence.json"; }

void write_evidence_index(const Path& folder, const EvidenceIndex& index) {
  const Judge& judge = index.judge;
  const Json profile = {
      {"name", judge.profile.note.name},
      {"chosen", judge.profile.note.chosen},
      {"chain", judge.profile.note.chain},
      {"rules", judge.profile.rules},
      {"known_issues", issues_that_fit(judge.profile.known_issues, judge.machine)}};
  write_whole_file(evidence_index_path(folder),
                   json_text({{"format", kEvidenceFormat},
                              {"revision", kEvidenceRevision},
                              {"version", version()},
                              {"machine", judge.machine},
                              {"profile", profile},
                              {"known_issues", issues_that_fit(judge.known_issues, judge.machine)},
                              {"strict", judge.strict},
                              {"required", judge.required},
                              {"today", judge.today},
                              {"cases", index.cases},
                              {"running", index.running},
                              {"complete", index.complete}}));
}

EvidenceIndex read_evidence_index(const Path& folder) {
  const Path path = evidence_index_path(folder);
  const Json in = read_json_file(path);
  if (in.is_object() && in.contains("format") && in["format"] != kEvidenceFormat) {
    throw InputError(
        fmt::format("{}: the evidence has format {}, and this pmucheck reads {}; use the pmucheck "
                    "that wrote it",
                    path.string(), in["format"].dump(), kEvidenceFormat));
  }
  return reading_json(path, "evidence", [&] {
    const Machine machine = in.at("machine");
    EvidenceIndex index{.judge = {machine, profile_from_json(in.at("profile"), machine)}};
    in.at("known_issues").get_to(index.judge.known_issues);
    migrate_known_issues(in, index.judge);
    in.at("strict").get_to(index.judge.strict);
    in.at("required").get_to(index.judge.required);
    in.at("today").get_to(index.judge.today);
    in.at("cases").get_to(index.cases);
    in.at("running").get_to(index.running);
    in.at("complete").get_to(index.complete);
    Strings sorted = index.cases;
    std::ranges::sort(sorted);
    if (std::ranges::adjacent_find(sorted) != sorted.end()) throw InputError("a case stands twice");
    return index;
  });
}

Path evidence_path(const Path& folder, const std::string& name) {
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") != std::string::npos ||
      contains(split(name, '.'), "")) {
    throw InputError(fmt::format(
        "{}: '{}' cannot name evidence; a name is dot-separated parts of a-z, 0-9, _ and -",
        folder.string(), name));
  }
  return folder / name;
}

}  // namespace pmucheck
