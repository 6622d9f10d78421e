#include "abi/perftext/stat.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/file.h"

namespace pmucheck {
namespace {

constexpr const char* kDigits = "0123456789";
constexpr const char* kSaveTotals =
    "the counts are split by interval, CPU or thread; save totals, without -I, -A or --per-*";

/// One line of counts, before its numbers are read.
struct StatFields {
  std::string value;
  std::string unit;
  std::string event;
  std::string running;  // in percent; empty if it ran all the time
  size_t time_column = 0;
};

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of(kDigits) == std::string_view::npos;
}
bool is_uncounted(const std::string& value) { return lower(value).starts_with("<not "); }
bool starts_like_a_count(const std::string& text) {
  return is_digits(text.substr(0, 1)) || is_uncounted(text);
}

/// Makes an apostrophe of each thousands separator but the comma and the point.
std::string with_plain_separators(std::string text) {
  // No-break spaces, a thin space, a quotation mark and the Arabic mark; the last is Latin-1.
  for (const char* mark : {"\u00a0", "\u202f", "\u2009", "\u2019", "\u066c", "\xa0"}) {
    text = replace_all(std::move(text), mark, "'");
  }
  for (size_t at = text.find(' ', 1); at != std::string::npos; at = text.find(' ', at + 1)) {
    const size_t end = std::min(text.find_first_not_of(kDigits, at + 1), text.size());
    if (is_digits(text.substr(at - 1, 1)) && end == at + 4) text[at] = '\'';
  }
  return replace_all(std::move(text), "\u066b", ",");
}

/// Reads a number of any locale, times 10^`exponent`. Nothing if that is not whole.
/// perf prints no fraction of three digits, so three digits after a mark are always a group.
std::optional<uint64_t> parse_local_number(std::string text, size_t exponent) {
  std::string fraction;
  const size_t last = text.find_last_not_of(kDigits);
  if (last != std::string::npos && (text[last] == '.' || text[last] == ',') &&
      text.size() - last != 4 && text.find(text[last]) == last) {
    fraction = text.substr(last + 1);
    text.resize(last);
  }
  const size_t first = text.find_first_of(",.'");
  const Strings groups = split(text, first == std::string::npos ? ',' : text[first]);
  // India groups by two, but for the last three digits.
  const auto is_group = [](const std::string& group) {
    return group.size() == 2 || group.size() == 3;
  };
  if (groups.size() > 1 &&
      (groups[0].empty() || groups[0].size() > 3 || groups[0][0] == '0' ||
       groups.back().size() != 3 || !std::all_of(groups.begin() + 1, groups.end(), is_group))) {
    return std::nullopt;
  }
  if (fraction.find_first_not_of('0', exponent) != std::string::npos) return std::nullopt;
  fraction.resize(exponent, '0');
  const std::string digits = join(groups, "") + fraction;
  return is_digits(digits) && !text.empty() ? parse_integer(digits) : std::nullopt;
}

/// The value of `key`. Not by a JSON parser: perf writes 100,00 in some locales, and leaves
/// objects open.
std::optional<std::string> stat_json_value(const std::string& object, const std::string& key) {
  const size_t at = object.find('"' + key + '"');
  const size_t colon = at == std::string::npos ? at : object.find(':', at);
  if (colon == std::string::npos) return std::nullopt;
  const std::string rest = trim(object.substr(colon + 1));
  if (rest.starts_with('"')) return rest.substr(1, rest.find('"', 1) - 1);
  std::string number = rest.substr(0, rest.find_first_not_of("0123456789.,"));
  if (number.ends_with(',')) number.pop_back();
  return number;
}

std::optional<StatFields> stat_json_fields(const std::string& object) {
  const auto value = stat_json_value(object, "counter-value");
  const auto event = stat_json_value(object, "event");
  if (!value || !event) return std::nullopt;
  return StatFields{*value, stat_json_value(object, "unit").value_or(""), *event,
                    stat_json_value(object, "pcnt-running").value_or("")};
}

/// The interval and the part of the machine that an object of -j is about; empty for a total.
std::pair<std::string, std::string> stat_json_split(const std::string& object) {
  std::string part;
  for (const std::string key : {"cpu", "core", "die", "socket", "node", "thread"}) {
    if (const auto value = stat_json_value(object, key))
      part = (key == "cpu" ? "CPU" : "") + *value;
  }
  return {stat_json_value(object, "interval").value_or(""), part};
}

/// value,unit,event[,cgroup][,variance],run time,percent running,...
std::optional<StatFields> stat_csv_fields(const std::string& line, char separator) {
  Strings fields = split(replace_all(line, "\"", ""), separator);
  for (std::string& field : fields) field = trim(field);
  const auto rejoin = [&](size_t i) {
    fields[i] += separator + fields[i + 1];
    fields.erase(fields.begin() + static_cast<ptrdiff_t>(i) + 1);
  };
  // With -x, a decimal comma and the commas of pmu/a,b/ are not quoted.
  if (separator == ',' && fields.size() > 1 && is_digits(fields[0]) && is_digits(fields[1]))
    rejoin(0);
  while (fields.size() > 3 && std::ranges::count(fields[2], '/') == 1) rejoin(2);
  if (fields.size() < 3 || !starts_like_a_count(fields[0]) || fields[2].empty())
    return std::nullopt;
  if (!contains({"", "msec", "ns"}, lower(fields[1]))) return std::nullopt;
  StatFields found{fields[0], fields[1], fields[2]};
  for (size_t i = 3; i + 1 < fields.size(); ++i) {
    if (!is_digits(fields[i]) || fields[i + 1].ends_with('%')) continue;
    found.running = fields[i + 1];
    found.time_column = i;
    break;
  }
  return found;
}

/// value [unit] event [# comment] [(percent running)]
std::optional<StatFields> stat_text_fields(const std::string& line) {
  Strings words = words_of(line.substr(0, line.find('#')));
  if (words.size() > 1 && lower(words[0]) == "<not") {
    words[1] = "<not " + words[1];
    words.erase(words.begin());
  }
  if (words.size() < 2 || !starts_like_a_count(words[0]) || starts_like_a_count(words[1])) {
    return std::nullopt;
  }
  if (!is_uncounted(words[0]) && words[0].find_first_not_of("0123456789,.'") != std::string::npos) {
    return std::nullopt;
  }
  if (contains({"seconds", "joules", "mib"}, lower(words[1]))) return std::nullopt;
  StatFields found{words[0], "", words[1]};
  if (words.size() > 2 && contains({"msec", "ns"}, lower(words[1]))) {
    found = {words[0], words[1], words[2]};
  } else if (words.size() > 2 && lower(words[2]) == "(msec)") {  // before Linux 4.19
    found.unit = "msec";
  }
  if (const size_t open = line.find_last_of("(["); open != std::string::npos) {
    const std::string inside = trim(line.substr(open + 1, line.find('%', open) - open - 1));
    if (line.find('%', open) != std::string::npos && is_digits(inside.substr(0, 1)))
      found.running = inside;
  }
  return found;
}

std::optional<StatFields> stat_line_fields(const std::string& line) {
  // -I, -A and --per-* put a time, CPU0 or S0-D0 before the value.
  const size_t point = line.find('.');
  const bool timed = point != std::string::npos && is_digits(line.substr(0, point)) &&
                     line.find_first_not_of(kDigits, point + 1) == point + 10 &&
                     line.find("seconds") == std::string::npos;
  const bool placed = std::ranges::any_of(Strings{"CPU", "S", "N"}, [&](const std::string& prefix) {
    return line.starts_with(prefix) && is_digits(line.substr(prefix.size(), 1));
  });
  if (timed || placed) throw InputError(kSaveTotals);
  for (const char separator : {';', '|', '\t', ','}) {
    if (auto fields = stat_csv_fields(line, separator)) return fields;
  }
  return stat_text_fields(line);
}

StatCount stat_count_of(const StatFields& fields, const std::string& place) {
  // Some releases put the PMU after the name, as in "page-faults:u [software]".
  StatCount count{.event = fields.event.substr(0, fields.event.find(" [")),
                  .place = place,
                  .counted = !is_uncounted(fields.value)};
  if (!count.counted) return count;
  const auto value = parse_local_number(fields.value, lower(fields.unit) == "msec" ? 6 : 0);
  if (!value) {
    throw InputError(fmt::format("'{}' is not a whole count of {}; save it with 'perf stat -x,'",
                                 fields.value, fields.event));
  }
  count.reading.value = *value;
  const double running = parse_number(replace_all(fields.running, ",", ".")).value_or(100);
  if (running < 100) {
    count.reading.enabled = 10'000;
    count.reading.running = static_cast<uint64_t>(std::lround(running * 100));
  }
  return count;
}

std::optional<uint64_t> seconds_as_ns(const std::string& text) {
  const auto seconds = parse_number(text);
  if (!seconds || *seconds >= 1e9) return std::nullopt;
  return static_cast<uint64_t>(std::llround(*seconds * 1e9));
}

/// Of the lines that end the text form: "0.26 seconds user" and the same of sys.
std::optional<uint64_t> cpu_time_in(const std::string& text) {
  std::optional<uint64_t> total;
  for (const std::string& piece : split(text, '\n')) {
    const std::string line = trim(piece);
    if (!line.ends_with(" seconds user") && !line.ends_with(" seconds sys")) continue;
    if (const auto time = seconds_as_ns(replace_all(split(line, ' ')[0], ",", ".")))
      total = total.value_or(0) + *time;
  }
  return total;
}

std::optional<uint64_t> parse_bare_count(const std::string& text) {
  // In a count, 120.000 is a German's 120,000.
  const auto local = parse_local_number(with_plain_separators(trim(text)), 0);
  return local ? local : parse_count(text);
}

/// Takes the time of -I, and then what -A or --per-* names, off the front of a line.
std::pair<std::string, std::string> take_stat_split(std::string& line) {
  const auto take_if = [&](std::initializer_list<const char*> globs) {
    const size_t end = std::min(line.find_first_of(" ,;"), line.size());
    std::string word = line.substr(0, end);
    if (std::ranges::none_of(globs, [&](const char* glob) { return glob_matches(glob, word); }))
      return std::string();
    line = trim(line.substr(std::min(end + 1, line.size())));
    return word;
  };
  take_if({"summary"});
  const std::string time = take_if({"[0-9]*.[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]"});
  const std::string cpus = take_if({"[SN][0-9]*"});
  if (!cpus.empty()) take_if({"[0-9]*"});  // how many they are
  return {time, cpus.empty() ? take_if({"CPU[0-9]*", "*-[0-9]*"}) : cpus};
}

std::optional<double> spread_in(const std::string& line) {
  const size_t at = line.find("( +-");
  if (at == std::string::npos) return std::nullopt;
  return parse_number(trim(line.substr(at + 4, line.find('%', at) - at - 4)));
}

}  // namespace

StatTable parse_stat_table(std::string_view text) {
  StatTable table{.cpu_time = cpu_time_in(std::string(text))};
  for (const std::string& piece : split(text, '\n')) {
    std::string line = trim(piece);
    if (line.find(" seconds ") != std::string::npos) {
      if (line.find(" time elapsed") != std::string::npos)
        table.elapsed = seconds_as_ns(words_of(line)[0]);
      continue;
    }
    const bool json = line.starts_with('{');
    const auto [time, part] = json ? stat_json_split(line) : take_stat_split(line);
    if (const auto fields = json ? stat_json_fields(line) : stat_line_fields(line))
      table.rows.push_back({stat_count_of(*fields, ""), seconds_as_ns(time), part,
                            fields->time_column, spread_in(line)});
  }
  return table;
}

std::vector<StatCount> parse_perf_stat(std::string_view text, const std::string& file) {
  const bool json = text.find("\"counter-value\"") != std::string_view::npos;
  std::string lines(text);
  if (lines.find('\n') == std::string::npos) std::ranges::replace(lines, '\r', '\n');
  // What a workload printed comes before this heading, and can look like a count.
  const size_t heading = json ? std::string::npos : lower(lines).find("performance counter stats");
  std::vector<StatCount> counts;
  size_t line = 1;
  size_t offset = 0;
  bool in_table = false;
  for (const std::string& piece : split(lines, json ? '{' : '\n')) {
    const std::string place = fmt::format("{}:{}", file, line);
    line += json ? static_cast<size_t>(std::ranges::count(piece, '\n')) : 1;
    offset += piece.size() + 1;
    if (heading != std::string::npos && offset <= heading) continue;
    // --table lists the times of the runs, and -r gives their mean as "0.16 +- 0.02 seconds".
    in_table = in_table || piece.find("# Table of individual measurements") != std::string::npos;
    if (!json && piece.find(" seconds time elapsed") != std::string::npos) {
      in_table = false;
      continue;
    }
    if (in_table) continue;
    try {
      const auto fields =
          json ? stat_json_fields(piece) : stat_line_fields(with_plain_separators(trim(piece)));
      if (json && fields && stat_json_split(piece) != std::pair<std::string, std::string>())
        throw InputError(kSaveTotals);
      if (fields) counts.push_back(stat_count_of(*fields, place));
    } catch (const InputError& error) {
      throw InputError(place + ": " + error.what());
    }
  }
  if (counts.empty()) {
    throw InputError(file +
                     ": it holds no count of 'perf stat', which prints to standard error; save "
                     "its totals with 'perf stat -o FILE'");
  }
  const std::optional<uint64_t> cpu_time = cpu_time_in(lines);
  const bool system_wide = lines.find("stats for 'system wide'") != std::string::npos ||
                           lines.find("stats for 'CPU(s) ") != std::string::npos;
  for (StatCount& count : counts) {
    count.cpu_time = cpu_time;
    count.system_wide = system_wide;
  }
  return counts;
}

std::vector<StatCount> read_counts(const std::string& argument) {
  constexpr size_t kMostBytes = 1 << 20;
  if (argument.empty()) return {};
  auto number = parse_bare_count(argument);
  if (!number) {
    if (argument != "-" && access(argument.c_str(), F_OK) != 0) {
      throw InputError(fmt::format(
          "--count is '{}'; give a whole number, or a file with the output of 'perf stat'",
          argument));
    }
    const std::string text = read_text_file(argument == "-" ? "/dev/stdin" : argument, kMostBytes);
    number = parse_bare_count(text);
    if (!number) return parse_perf_stat(text, argument);
  }
  return {{.place = "--count", .reading = {.value = *number}}};
}

}  // namespace pmucheck
