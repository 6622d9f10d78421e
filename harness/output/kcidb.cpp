// A submission to KernelCI's database, in its schema 5.3.

#include <cstdlib>
#include <ctime>

#include "base/json.h"
#include "report/wording.h"

namespace pmucheck {
namespace {

/// The build that the tests belong to, as ORIGIN:TEXT. Only its submitter knows it.
std::string kcidb_build_id(const Machine& machine) {
  const char* given = std::getenv("PMUCHECK_KCIDB_BUILD_ID");
  if (given == nullptr || *given == '\0') {
    return clean_line(fmt::format("pmucheck:{}-{}", machine.arch, machine.kernel));
  }
  const std::string id = given;
  const size_t end = id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_");
  if (end == 0 || end == std::string::npos || id[end] != ':') {
    throw HarnessError(fmt::format(
        "PMUCHECK_KCIDB_BUILD_ID is '{}'; give ORIGIN:TEXT, with an origin of a-z, 0-9 and _", id));
  }
  return clean_line(id);
}

bool is_timestamp(const std::string& text) {
  std::tm parts{};
  return strptime(text.c_str(), "%FT%TZ", &parts) == text.c_str() + text.size();
}

}  // namespace

std::string kcidb_text(const Report& report) {
  const std::string build = kcidb_build_id(report.machine);
  const std::string origin = split(build, ':')[0];
  // Equal ids merge in the database: a report sent twice should, and two runs should not.
  const size_t run = std::hash<std::string>()(json_text(report_json(report), -1));
  Json setting = Json::object();
  for (const auto& [name, value] : setting_of(report))
    setting[clean_line(name)] = clean_line(value);

  Json tests = Json::array();
  for (const Result& result : report.results) {
    // The database has known issues of its own, so an xfail goes there as the failure that it is.
    constexpr std::array kNames = {"PASS", "FAIL", "FAIL", "SKIP", "ERROR"};
    constexpr size_t kLongestExcerpt = 16384;
    Json test = {{"id", fmt::format("{}:{:x}.{}", origin, run, result.id)},
                 {"build_id", build},
                 {"origin", origin},
                 {"path", "pmucheck." + result.id},
                 {"status", kNames.at(static_cast<size_t>(result.status))},
                 {"comment", clean_line(result.reason)},
                 {"log_excerpt", join(explanation_of(result), "\n").substr(0, kLongestExcerpt)},
                 {"duration", result.seconds},
                 {"environment", {{"misc", setting}}},
                 {"misc", {{"status", status_name(result.status)}}}};
    if (is_timestamp(report.started))
      test["start_time"] = replace_all(report.started, "Z", "+00:00");
    tests.push_back(test);
  }
  return json_text({{"version", {{"major", 5}, {"minor", 3}}}, {"tests", tests}});
}

}  // namespace pmucheck
