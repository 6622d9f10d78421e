// The counts and times that perf stat prints.

#include <cmath>
#include <numeric>

#include "abi/perfdata/description.h"
#include "abi/perftext/stat.h"
#include "oracle/checks/known_work/parts.h"

namespace pmucheck {
namespace {

/// The rows of the subject's event. Of several events of one name, each has its own in every
/// interval and part, in their order.
std::vector<StatTable::Row> rows_of_event(const Subject& subject, const StatTable& table) {
  const auto base_of = [](const std::string& name) {
    return perfdata::split_event_name(name).base;
  };
  const std::vector<Event>& asked = subject.run().perf->asked;
  const std::string base = base_of(subject.event().name);
  const auto place = std::ranges::count(std::span(asked).first(subject.model.event()), base,
                                        [&](const Event& event) { return base_of(event.name); });
  std::map<std::tuple<std::optional<uint64_t>, std::string, std::string>, int64_t> seen;
  std::vector<StatTable::Row> rows;
  for (const StatTable::Row& row : table.rows) {
    const perfdata::EventName name = perfdata::split_event_name(row.event);
    if (name.base == base && !is_other_core_pmu(name.pmu, subject.event().pmu) &&
        seen[{row.time, row.part, name.pmu}]++ == place)
      rows.push_back(row);
  }
  return rows;
}

void add_row(const StatTable::Row& row, Ledger::Printed& sum) {
  sum.value += row.reading.value;
  ++sum.rows;
  sum.is_mean = !row.time;
  if (row.reading.enabled > 0)
    sum.running_share =
        std::min(sum.running_share, share(row.reading.running, row.reading.enabled));
}

/// The sum of all rows, of each part's, and that of a summary after the intervals, each with the
/// words that name it.
std::map<std::string, Ledger::Printed> sums_of(const std::vector<StatTable::Row>& rows) {
  std::map<std::string, Ledger::Printed> sums;
  for (const StatTable::Row& row : rows) {
    if (rows[0].time && !row.time) {
      add_row(row, sums[" in its summary"]);
      continue;
    }
    add_row(row, sums[""]);
    const bool is_cpu = row.part.starts_with("CPU");
    const auto number = parse_integer(row.part.substr(is_cpu ? 3 : row.part.rfind('-') + 1));
    if (!number) continue;
    Ledger::Printed& part = sums[" for " + row.part];
    (is_cpu ? part.cpu : part.tid) = static_cast<uint32_t>(*number);
    add_row(row, part);
  }
  return sums;
}

void judge_printed_times(const Subject& subject, const StatTable& table, const std::string& command,
                         Mismatches& found) {
  const PerfSession& perf = *subject.run().perf;
  const double tolerance = subject.limits["clock_tolerance"];
  uint64_t last = 0;
  uint64_t restarts = 0;
  for (const StatTable::Row& row : table.rows) {
    const uint64_t time = row.time.value_or(last);
    // Each run of -r counts its intervals from 0.
    restarts += time < last ? 1 : 0;
    found.unless(restarts < perf.repeats && time <= perf.lifetime, "wrong-time",
                 "{} has an interval that ends at {}, after one at {}, and lived for {}", command,
                 duration_text(real(time)), duration_text(real(last)),
                 duration_text(real(perf.lifetime)));
    last = time;
  }
  const uint64_t worked = subject.model.total(&Work::cpu_time);
  const auto require = [&](std::optional<uint64_t> time, const char* what, uint64_t least,
                           uint64_t most) {
    const Range due{whole(real(least) * (1 - tolerance)) / perf.repeats, most / perf.repeats};
    found.unless(!time || due.holds(*time),
                 {"wrong-time", sign_if(time == 0U && time == table.cpu_time, "no-cpu-time")},
                 "{} gives {} ns {}, where {} are due", command, grouped(time.value_or(0)), what,
                 due.text());
  };
  require(table.elapsed, "as elapsed", worked, perf.lifetime);
  if (perf.starts_workload)
    require(table.cpu_time, "of user and system time", worked,
            perf.lifetime * (1 + subject.model.tasks_started()));
}

/// A script takes the fields of -x by their numbers.
void judge_columns(const StatTable& table, const std::string& command, Mismatches& found) {
  const StatTable::Row* first = nullptr;
  for (const StatTable::Row& row : table.rows) {
    if (row.time_column == 0) continue;
    if (first == nullptr) first = &row;
    found.unless(row.time_column == first->time_column, "wrong-table",
                 "{} has the running time of {} in column {}, and that of {} in column {}", command,
                 first->event, first->time_column + 1, row.event, row.time_column + 1);
  }
}

/// Under -r, a mean can be the last run's count, and the intervals can be the first run's alone.
Strings signs_of_one_run(const Subject& subject, const Ledger::Printed& sum, uint64_t seen) {
  if (subject.run().perf->repeats <= 1) return {};
  const auto& steps = subject.model.steps();
  const auto is_of = [&](const Step& run) { return seen == caused_in(subject.model, run).total(); };
  if (sum.is_mean) return sign_if(is_of(steps.end()[-2]), "last-run-alone");
  const auto first =
      std::ranges::find_if(steps, [](const Step& step) { return step.work != nullptr; });
  return sign_if(first != steps.end() && is_of(*first), "first-run-alone");
}

/// perf stat -r gives the standard error of the mean, which is known if each run's count is.
void judge_spread(const Subject& subject, const StatTable::Row& row, Mismatches& found) {
  std::vector<double> counts;
  for (const Step& step : subject.model.steps()) {
    const Range due = Ledger(subject, Against::kKnownWork).counted(step).bounds();
    if (due.least != due.most) return;
    if (step.work != nullptr) counts.push_back(real(due.least));
  }
  const double runs = real(counts.size());
  const double mean = std::reduce(counts.begin(), counts.end()) / runs;
  double squares = 0;
  for (const double count : counts) squares += (count - mean) * (count - mean);
  const double due = 100 * std::sqrt(squares / (runs - 1) / runs) / mean;
  constexpr double kLastDigit = 0.0051;
  found.unless(!(std::abs(row.spread.value_or(0) - due) > kLastDigit), "wrong-table",
               "perf stat gives {} a spread of {:.2f}%, where the runs' counts give {:.2f}%",
               row.event, row.spread.value_or(0), due);
}

}  // namespace

uint64_t judge_printed_counts(const Subject& subject, const std::string& event, Mismatches& found) {
  const Ledger ledger(subject, Against::kKnownWork);
  uint64_t due = 0;
  for (const PerfOutput& output : subject.run().perf->outputs) {
    if (output.words.at(0) != "stat") continue;
    const std::string command = contains(output.words, "report") ? "perf stat report" : "perf stat";
    StatTable table;
    try {
      table = parse_stat_table(output.text);
    } catch (const InputError& error) {
      found.unless(false, "count-missing", "in what {} printed, {}", command, error.what());
      continue;
    }
    const std::vector<StatTable::Row> rows = rows_of_event(subject, table);
    const auto sums = sums_of(rows);
    found.unless(!sums.empty(), "count-missing", "{} printed no count of {}", command, event);
    for (const auto& [where, sum] : sums) {
      const Row row = ledger.printed(sum);
      const Settlement settled = settle(row);
      found.add(settled,
                {settled.is_short ? "count-short" : "count-excess",
                 signs_of_one_run(subject, sum, row.seen)},
                fmt::format("{} gives {} for {}{}, where {} are due", command, grouped(row.seen),
                            event, where, row.bounds().text()));
      due = std::max(due, row.bounds().least);
      if (!settled.is_violated() && rows[0].spread) judge_spread(subject, rows[0], found);
    }
    if (subject.model.event() > 0) continue;
    judge_printed_times(subject, table, command, found);
    judge_columns(table, command, found);
  }
  return due;
}

}  // namespace pmucheck
