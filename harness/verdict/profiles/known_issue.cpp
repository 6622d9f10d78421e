#include <charconv>
#include <chrono>

#include "base/embedded.h"
#include "oracle/checks/registry.h"
#include "oracle/examine/examiner.h"
#include "verdict/profiles/profile.h"

namespace pmucheck {
namespace {

/// Upstream's three numbers, its release candidate, and a vendor's, as in 5.14.0-427.13.1.el9_4.
/// Signed, since on a big-endian machine libstdc++ 12 orders vectors of unsigned numbers by a
/// memcmp that is given their length in elements.
using Release = std::vector<int64_t>;
constexpr size_t kUpstreamNumbers = 4;
constexpr int64_t kFinal = 1000;  // in place of a release candidate

Release leading_numbers(const char*& at, const char* end) {
  Release numbers;
  for (unsigned number = 0;; ++at) {
    const auto [next, error] = std::from_chars(at, end, number);
    if (error != std::errc()) break;
    numbers.push_back(number);
    at = next;
    if (at == end || *at != '.') break;
  }
  return numbers;
}

/// Distributions write a release candidate as 6.17.0-rc3, 6.17~rc3, 6.17.0-0.rc3.31
/// or 6.17.0-061700rc3.
Release release_of(const std::string& text) {
  const char* at = text.data();
  const char* end = at + text.size();
  Release release = leading_numbers(at, end);
  release.resize(kUpstreamNumbers - 1);
  const size_t rc = text.find("rc");
  const char* number = rc == std::string::npos ? end : text.data() + rc + 2;
  const Release candidate = leading_numbers(number, end);
  release.push_back(candidate.empty() ? kFinal : candidate[0]);
  if (candidate.empty() && at != end && *at == '-') {
    ++at;
    std::ranges::copy(leading_numbers(at, end), std::back_inserter(release));
  }
  return release;
}

/// A fix in a stable series says nothing of other series, nor one in a vendor's minor release.
bool in_one_series(const Release& fix, const Release& kernel) {
  const size_t numbers = fix.size() > kUpstreamNumbers ? kUpstreamNumbers + 1 : 2;
  return kernel.size() >= numbers &&
         std::ranges::equal(std::span(fix).first(numbers), std::span(kernel).first(numbers));
}

/// RHEL and SLES take perf code from far newer releases, as in 5.14.0-427.13.1.el9_4 and
/// 5.14.21-150500.55.65-default.
bool has_backported_perf(const std::string& release) {
  return glob_matches("*.el[0-9]*", release) || glob_matches("*-1[56][0-9][0-9]00.*", release);
}

std::string release_text(const Node& node) {
  const Strings halves = split(node.text(), '-');
  const Strings parts = split(halves[0], '.');
  const auto is_number = [](const std::string& part) { return parse_integer(part).has_value(); };
  if (parts.size() < 2 || parts.size() > 3 || !std::ranges::all_of(parts, is_number) ||
      (halves.size() > 1 && release_of(node.text()) == release_of(halves[0]))) {
    node.reject(fmt::format(
        "'{}' is not a release; write it as 6.16, 6.17-rc3, 6.12.40 or 5.14.0-427.13.1.el9_4",
        node.text()));
  }
  return node.text();
}

std::string date_text(const Node& node) {
  const Strings parts = split(node.text(), '-');
  const auto part = [&](size_t i) {
    return static_cast<unsigned>(parse_integer(parts[i]).value_or(0));
  };
  using namespace std::chrono;
  if (parts.size() != 3 || parts[0].size() != 4 || parts[1].size() != 2 || parts[2].size() != 2 ||
      !(year(static_cast<int>(part(0))) / month(part(1)) / day(part(2))).ok()) {
    node.reject(fmt::format("'{}' is not a date; write it as YYYY-MM-DD", node.text()));
  }
  return node.text();
}

/// Of these checks, or of all if there is none.
Strings shapes_of(const Strings& checks) {
  Strings shapes = concatenated(common_shapes(), {kCrashShape});
  for (const CheckType& check : all_checks()) {
    if (checks.empty() || check.on_every_trace || contains(checks, check.name))
      shapes.insert(shapes.end(), check.shapes.begin(), check.shapes.end());
  }
  return shapes;
}

}  // namespace

bool KnownIssue::covers(const std::string& id, const std::string& check,
                        const Traits& traits) const {
  return (checks.empty() || contains(checks, check)) && (cases.empty() || selects_any(cases, id)) &&
         meets(traits, when);
}

bool KnownIssue::is_expected_in(const std::string& id) const {
  return selects_any(shown_by, id) || (!cases.empty() && !occasional);
}

bool KnownIssue::is_ruled_out_in(const std::string& release) const {
  const Release kernel = release_of(release);
  if (kernel[0] == 0) return false;
  Release first = release_of(since);
  // A fault that came with a release came with one of its release candidates.
  if (first.size() == kUpstreamNumbers && first.back() == kFinal) first.back() = 0;
  if (kernel < first && !has_backported_perf(release)) return true;
  Release newest{};
  for (const std::string& text : fixed_in) {
    const Release fix = release_of(text);
    newest = std::max(newest, fix);
    if (in_one_series(fix, kernel) && kernel >= fix) return true;
  }
  return !fixed_in.empty() && kernel >= newest;
}

Strings shapes_meant_by(const std::string& shape) {
  return lower(shape) == "mixed" ? find_check("sample-count")->shapes : Strings{shape};
}

std::vector<KnownIssue> parse_known_issues(const Node& list) {
  std::vector<KnownIssue> issues;
  for (const Node& node : list.list()) {
    node.allow_keys({"check", "case", "when", "shown_by", "shape", "sign", "about", "source",
                     "since", "fixed_in", "match", "ticket", "expires", "occasional", "layer"});
    KnownIssue issue{.about = node.text_or_empty("about"),
                     .source = node.at("source").text(),
                     .ticket = node.text_or_empty("ticket"),
                     .from = node.place()};
    if (const Node* checks = node.find("check")) {
      for (const Node& check : checks->list()) issue.checks.push_back(check.word(check_names()));
    }
    if (const Node* cases = node.find("case")) issue.cases = cases->texts();
    if (issue.checks.empty() && issue.cases.empty())
      node.reject("the issue covers nothing; add 'check' or 'case'");
    issue.when = parse_conditions(node.find("when"), traits_of(Run{.events = {{}}}, 0, ""));
    if (const Node* cases = node.find("shown_by")) issue.shown_by = cases->texts();
    if (const Node* layer = node.find("layer"))
      issue.is_perfs = layer->word({"kernel", "perf"}) == "perf";
    if (const Node* since = node.find("since")) issue.since = release_text(*since);
    if (const Node* fixes = node.find("fixed_in")) {
      for (const Node& fix : fixes->list()) issue.fixed_in.push_back(release_text(fix));
    }
    if (const Node* match = node.find("match")) issue.match = MachineMatch(*match);
    if (const Node* expires = node.find("expires")) issue.expires = date_text(*expires);
    if (const Node* occasional = node.find("occasional")) issue.occasional = occasional->flag();
    if (const Node* sign = node.find("sign")) issue.sign = sign->word(sign_names());
    for (const Node& shape : node.at("shape").list()) {
      const Strings meant = shapes_meant_by(shape.text());
      for (const std::string& each :
           meant.size() > 1 ? meant : Strings{shape.word(shapes_of(issue.checks))}) {
        KnownIssue& one = issues.emplace_back(issue);
        one.shape = each;
        if (one.about.empty()) one.about = one.shape;
      }
    }
  }
  return issues;
}

std::vector<KnownIssue> load_known_issues(const std::string& file) {
  constexpr const char* kBuiltIn = "arch/known-issues.yaml";
  return parse_known_issues(file.empty() ? Node::parse(embedded_files().at(kBuiltIn), kBuiltIn)
                                         : Node::read(file));
}

}  // namespace pmucheck
