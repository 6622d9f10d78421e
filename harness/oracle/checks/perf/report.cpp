// Each row of perf report has the samples and the periods that the file has for its keys.

#include "abi/perftext/listings.h"
#include "oracle/checks/perf/readback.h"

namespace pmucheck {
namespace {

/// What one key of a row must be for a sample.
struct Cell {
  Strings values{};          // any one of them; empty if the run does not know
  std::string start{};       // that it begins with, if only that is known
  bool is_no_known = false;  // It is none of the workload's functions.
  auto operator<=>(const Cell&) const = default;
};
using Key = std::vector<Cell>;

/// What is certain to belong to a row, and what may.
struct Due {
  Range samples{0, 0};
  Range period{0, 0};
  Range children{0, 0};
  std::map<Strings, uint64_t> paths{};  // by the known functions in them, innermost first
};

Cell symbol_cell(const KnownPlace& place) {
  Cell cell{.is_no_known = place.is_in_no_known_function};
  for (const AddressRange* function : place.functions) cell.values.push_back(function->name);
  return cell;
}

/// A symbol stands after its mode, as in "[k] schedule".
std::string without_mode(const std::string& column, const std::string& cell) {
  return column.ends_with("Symbol") && glob_matches("[[]?] *", cell) ? cell.substr(4) : cell;
}

bool is_key_column(const std::string& column) {
  return !contains({"Children", "Self", "Overhead", "Samples", "Period", "sys", "usr"}, column);
}

Cell cell_of(const std::string& column, const ShownSample& shown, const KnownPlace& place,
             const KnownPlace& target) {
  const Sample& sample = shown.sample;
  // Under a filter, perf can cut a name to the width of the column's title.
  if (column == "Command" && !shown.comm.empty())
    return {{shown.comm, shown.comm.substr(0, column.size())}};
  // This one has the last name that the thread had.
  if (column == "Pid:Command" || column == "Tid:Command")
    return {.start = fmt::format("{}:", static_cast<int32_t>(sample.tid))};
  // The usual --time-quantum is a tenth of a second.
  if (column == "Time")
    return {
        {fmt::format("{}.{}00000", sample.time / 1'000'000'000, sample.time / 100'000'000 % 10)}};
  if (column == "CPU") return {{fmt::format("{:03}", sample.cpu)}};
  if (column == "Symbol" || column == "Source Symbol") return symbol_cell(place);
  if (column == "Target Symbol") return symbol_cell(target);
  if (column.ends_with("Shared Object") && !column.starts_with("Target") && place.object != nullptr)
    return {{place.object->name.substr(place.object->name.rfind('/') + 1)}};
  return {};
}

/// One event's numbers in a table.
class EventRows {
 public:
  EventRows(const Subject& subject, const ReportTable& table, size_t member)
      : subject_(subject), table_(table), member_(member) {
    for (const ReportTable::Row& row : table.rows) {
      Strings keys;
      for (size_t i = 0; i < table.columns.size(); ++i) {
        if (is_key_column(table.columns[i]))
          keys.push_back(without_mode(table.columns[i], row.cells[i]));
      }
      rows_[keys].printed.push_back(&row);
    }
  }

  void add(const ShownSample& shown, bool is_certain) {
    if (contains(table_.columns, "Source Symbol")) {
      for (const auto& [from, to] : shown.branches)
        add_entry(key_of(shown, from, to), 1, is_certain);
      return;
    }
    const Key key = key_of(shown, shown.place, {});
    Due* own = add_entry(key, shown.period, is_certain);
    knows_frames_ = knows_frames_ && shown.frames;
    if (!shown.frames) return;
    std::set<Key> keys = {key};
    Strings path;
    for (const KnownPlace& frame : *shown.frames) {
      keys.insert(key_of(shown, frame, {}));
      if (!frame.in_kernel && !frame.functions.empty()) path.push_back(frame.functions[0]->name);
    }
    if (own != nullptr && !shown.callers.empty()) ++own->paths[path];
    std::map<Due*, bool> reached;
    for (const Key& each : keys) {
      for (Due* due : rows_of(each)) reached[due] |= is_certain && is_known(each);
    }
    for (const auto& [due, surely] : reached) widen(due->children, shown.period, surely);
  }

  void judge(const ReadOptions& options, uint64_t whole_period, Mismatches& found) const {
    const std::string command = options.command();
    for (const auto& [key, samples] : without_row_) {
      Strings words;
      for (const Cell& cell : key)
        words.push_back(cell.values.empty() ? cell.start + "*" : cell.values[0]);
      found.unless(false, "report-wrong-row", "{} has no row for the {} of '{}'", command,
                   counted(samples, "sample"), join(words, " | "));
    }
    uint64_t samples = 0;
    for (const auto& [keys, row] : rows_) {
      const std::string where = fmt::format("in {}, the row '{}'", command, join(keys, " | "));
      judge_row(row, where, options, whole_period, found);
      samples += whole(sum_of(row, "Samples").value_or(0));
    }
    found.unless(!contains(table_.columns, "Samples") || total_.samples.holds(samples),
                 "report-wrong-total", "the rows of {} have {} samples, where {} are due", command,
                 grouped(samples), total_.samples.text());
  }
  [[nodiscard]] Range period() const { return total_.period; }

 private:
  struct Row {
    std::vector<const ReportTable::Row*> printed;  // Two symbols or tasks can have one name.
    Due due;
  };

  static void widen(Range& range, uint64_t by, bool is_certain) {
    range = {range.least + (is_certain ? by : 0), range.most + by};
  }
  static bool is_known(const Key& key) {
    return std::ranges::none_of(
        key, [](const Cell& cell) { return cell.values.empty() && cell.start.empty(); });
  }

  [[nodiscard]] Key key_of(const ShownSample& shown, const KnownPlace& place,
                           const KnownPlace& target) const {
    Key key;
    for (const std::string& column : table_.columns) {
      if (is_key_column(column)) key.push_back(cell_of(column, shown, place, target));
    }
    return key;
  }

  [[nodiscard]] bool is_workloads(const std::string& name) const {
    return std::ranges::any_of(subject_.run().perf->symbols, [&](const AddressRange& symbol) {
      return symbol.name == name && symbol.caller != kKernelSymbol;
    });
  }

  const std::vector<Due*>& rows_of(const Key& key) {
    const auto [known, is_new] = rows_by_key_.try_emplace(key);
    const auto fits = [&](const Cell& cell, const std::string& text) {
      if (!cell.values.empty()) return contains(cell.values, text);
      return text.starts_with(cell.start) && !(cell.is_no_known && is_workloads(text));
    };
    for (auto row = rows_.begin(); is_new && row != rows_.end(); ++row) {
      if (std::ranges::equal(key, row->first, fits)) known->second.push_back(&row->second.due);
    }
    return known->second;
  }

  /// Gives the row, if the entry can belong to no other.
  Due* add_entry(const Key& key, uint64_t period, bool is_certain) {
    const std::vector<Due*>& rows = rows_of(key);
    if (rows.empty() && is_certain) ++without_row_[key];
    for (Due* due : concatenated(rows, {&total_})) {
      const bool surely = is_certain && (due == &total_ || rows.size() == 1);
      widen(due->samples, 1, surely);
      widen(due->period, period, surely);
    }
    return is_certain && rows.size() == 1 ? rows[0] : nullptr;
  }

  [[nodiscard]] std::optional<double> sum_of(const Row& row, const char* column) const {
    const auto at = std::ranges::find(table_.columns, column);
    if (at == table_.columns.end()) return std::nullopt;
    double sum = 0;
    for (const ReportTable::Row* each : row.printed) {
      const Strings values =
          words_of(each->cells[static_cast<size_t>(at - table_.columns.begin())]);
      sum += member_ < values.size() ? parse_number(values[member_]).value_or(0) : 0;
    }
    return sum;
  }

  void judge_row(const Row& row, const std::string& where, const ReadOptions& options,
                 uint64_t whole_period, Mismatches& found) const {
    const Due& due = row.due;
    for (const auto& [column, range] :
         {std::pair("Samples", due.samples), {"Period", due.period}}) {
      const uint64_t seen = whole(sum_of(row, column).value_or(real(range.least)));
      found.unless(range.holds(seen), "report-wrong-row", "{} has {} {}, where {} are due", where,
                   column, grouped(seen), range.text());
    }
    const double last_digit = 0.000051 * real(row.printed.size());
    for (const auto& [column, range] :
         {std::pair("Overhead", due.period), {"Self", due.period}, {"Children", due.children}}) {
      const auto seen = sum_of(row, column);
      const bool is_children = column == std::string_view("Children");
      if (!seen || whole_period == 0 ||
          (is_children && (!knows_frames_ || row.printed.size() > 1 || options.has("--max-stack"))))
        continue;
      found.unless(*seen >= share(range.least, whole_period) - last_digit &&
                       *seen <= share(range.most, whole_period) + last_digit,
                   is_children ? "report-wrong-stack" : "report-wrong-row",
                   "{} has {} {}, where {} of the {} events are due", where, column, percent(*seen),
                   range.text(), grouped(whole_period));
    }
    if (options.value_of("-g").starts_with("folded") && knows_frames_ && !due.paths.empty())
      judge_paths(row, where, options.value_of("-g").find("callee") != std::string::npos, found);
  }

  void judge_paths(const Row& row, const std::string& where, bool is_innermost_first,
                   Mismatches& found) const {
    std::map<Strings, uint64_t> seen;
    for (const auto& [whole_path, count] : row.printed[0]->paths) {
      Strings path = whole_path;
      std::erase_if(path, [&](const std::string& name) { return !is_workloads(name); });
      if (!is_innermost_first) std::ranges::reverse(path);
      seen[path] += count;
    }
    for (const auto& [path, count] : row.due.paths) {
      found.unless(seen[path] == count, "report-wrong-stack",
                   "{} has the stack '{}' {} times, and the file {} times", where,
                   join(path, " < "), seen[path], count);
    }
  }

  Subject subject_;
  const ReportTable& table_;
  size_t member_;  // of the table's events
  std::map<Strings, Row> rows_;
  std::map<Key, std::vector<Due*>> rows_by_key_;
  std::map<Key, uint64_t> without_row_;
  Due total_;
  bool knows_frames_ = true;
};

class ReportReadback final : public Readback {
 public:
  ReportReadback(const Subject& subject, const PerfOutput& output, Mismatches& found)
      : subject_(subject),
        events_(subject.run().events),
        options_(output.words),
        listing_(parse_report(output.text)),
        found_(found),
        by_event_(events_.size()) {
    for (const ReportTable& table : listing_.tables) {
      for (size_t member = 0; member < table.events.size(); ++member) {
        for (size_t event = 0; event < events_.size(); ++event) {
          if (events_[event].name != table.events[member] || by_event_[event].rows) continue;
          by_event_[event].rows.emplace(subject, table, member);
          by_event_[event].table = &table;
          break;
        }
      }
    }
  }

  void add(const ShownSample& shown) override {
    OfEvent& event = by_event_[shown.event];
    ++event.samples;
    event.period += shown.period;
    const ReadOptions::Passes passes = options_.filter(shown);
    event.has_rows_due = event.has_rows_due || passes == ReadOptions::Passes::kYes;
    if (event.rows && passes != ReadOptions::Passes::kNo)
      event.rows->add(shown, passes == ReadOptions::Passes::kYes);
  }

  void finish(const RecordCounts& records) override {
    if (options_.has("--header") || options_.has("--header-only")) judge_header();
    if (options_.has("--stats")) judge_stats(records);
    if (options_.has("--stats") || options_.has("--header-only")) return;
    uint64_t lost = 0;
    for (size_t event = 0; event < events_.size(); ++event) {
      lost += subject_.tally.of(event).lost_samples;
      judge_event(event);
    }
    found_.unless(listing_.lost.value_or(lost) == lost, "report-wrong-total",
                  "{} has {} lost samples, and the file {}", options_.command(),
                  grouped(listing_.lost.value_or(0)), grouped(lost));
    for (const ReportTable& table : listing_.tables) judge_table(table);
  }

 private:
  struct OfEvent {
    std::optional<EventRows> rows;
    const ReportTable* table = nullptr;
    uint64_t samples = 0;
    uint64_t period = 0;
    bool has_rows_due = false;
  };

  void judge_event(size_t index) {
    const OfEvent& event = by_event_[index];
    found_.unless(event.rows || !event.has_rows_due, "report-wrong-total",
                  "{} has no table for the {} of {}", options_.command(),
                  counted(event.samples, "sample"), events_[index].name);
    if (!event.rows) return;
    // Under a filter, the shares are of what perf gives as the table's event count.
    const uint64_t printed = event.table->events.size() == 1 ? event.table->event_count : 0;
    event.rows->judge(options_, options_.filters() ? printed : event.rows->period().least, found_);
  }

  void judge_table(const ReportTable& table) {
    Range due{0, 0};
    for (const OfEvent& event : by_event_) {
      if (event.table != &table) continue;
      const Range own = event.rows->period();
      due = {due.least + own.least, due.most + (options_.filters() ? event.period : own.most)};
    }
    found_.unless(due.holds(table.event_count), "report-wrong-total",
                  "{} has the event count {} for {}, where {} are due", options_.command(),
                  grouped(table.event_count), join(table.events, ", "), due.text());
    judge_modes(table);
    // Shares fall from row to row, and times rise.
    const bool by_time = !table.columns.empty() && table.columns[0] == "Time";
    const auto rank = [&](const ReportTable::Row& row) {
      return parse_number(split(row.cells[0], ' ')[0]).value_or(0) * (by_time ? 1 : -1);
    };
    const auto late = std::ranges::is_sorted_until(table.rows, {}, rank);
    if (late != table.rows.end() && (by_time || !is_key_column(table.columns[0])))
      found_.unless(false, "report-out-of-order", "{} has the row '{}' below '{}'",
                    options_.command(), join(late->cells, " | "), join(late[-1].cells, " | "));
  }

  void judge_modes(const ReportTable& table) {
    const auto column = std::ranges::find(table.columns, "Symbol");
    if (column == table.columns.end()) return;
    const std::vector<AddressRange>& symbols = subject_.run().perf->symbols;
    Strings cells;
    for (const ReportTable::Row& row : table.rows)
      cells.push_back(row.cells[static_cast<size_t>(column - table.columns.begin())]);
    for (const std::string& cell : cells) {
      const auto known =
          std::ranges::find(symbols, without_mode(*column, cell), &AddressRange::name);
      if (known == symbols.end()) continue;
      const bool is_kernels = known->caller == kKernelSymbol;
      // A function of the C library can have the same name, and then has a row of its own.
      if (is_kernels && std::ranges::count(cells, "[k] " + known->name) > 0) continue;
      found_.unless(cell.starts_with(is_kernels ? "[k]" : "[.]"),
                    {"report-wrong-mode",
                     sign_if(is_kernels && contains(table.columns, "Children"), "callers-as-user")},
                    "{} has '{}', which is a function of the {}", options_.command(), cell,
                    is_kernels ? "kernel" : "workload");
    }
  }

  void judge_header() {
    for (const auto& [name, due] : subject_.run().perf->header) {
      const std::string seen = listing_.header.contains(name) ? listing_.header.at(name) : "";
      found_.unless(seen == due, "report-wrong-header", "{} has '{}' as {}, where '{}' is due",
                    options_.command(), seen, name, due);
    }
  }

  void judge_stats(const RecordCounts& records) {
    const auto require = [&](const std::string& of, const std::string& type, uint64_t due) {
      uint64_t seen = 0;
      for (const auto& [name, counts] : listing_.stats) {
        for (const auto& [its_type, count] : counts)
          seen += name == of && replace_all(its_type, "_CPU_WIDE", "") == type ? count : 0;
      }
      found_.unless(seen == due, "report-wrong-total", "{} counts {} {} records{}, and the file {}",
                    options_.command(), grouped(seen), type, of.empty() ? "" : " of " + of,
                    grouped(due));
    };
    std::map<std::string, uint64_t> by_type;
    for (const auto& [key, count] : records)
      by_type[key.substr(0, key.find_first_of(" ("))] += count;
    for (const char* type : {"SAMPLE", "COMM", "FORK", "EXIT", "MMAP", "MMAP2", "LOST", "SWITCH"})
      require("", type, by_type[type]);
    std::map<std::string, uint64_t> by_name;
    for (size_t event = 0; event < events_.size(); ++event)
      by_name[events_[event].name] += by_event_[event].samples;
    for (const auto& [name, samples] : by_name) require(name, "SAMPLE", samples);
  }

  Subject subject_;
  const std::vector<Event>& events_;
  ReadOptions options_;
  ReportListing listing_;
  Mismatches& found_;
  std::vector<OfEvent> by_event_;
};

}  // namespace

std::unique_ptr<Readback> report_readback(const Subject& subject, const PerfOutput& output,
                                          Mismatches& found) {
  return std::make_unique<ReportReadback>(subject, output, found);
}

}  // namespace pmucheck
