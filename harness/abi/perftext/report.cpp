#include <algorithm>

#include "abi/perftext/listings.h"

namespace pmucheck {
namespace {

Strings cells_of(std::string_view line) {
  Strings cells = split(line, '|');
  std::ranges::transform(cells, cells.begin(), trim);
  return cells;
}

/// Of "Samples: 1K of events 'anon group { a, b }'", or of the same without the group's name.
Strings events_in_title(const std::string& title) {
  const size_t open = title.find('\'');
  std::string names = title.substr(open + 1, title.rfind('\'') - open - 1);
  if (const size_t brace = names.find("{ "); brace != std::string::npos && names.ends_with(" }"))
    names = trim(names.substr(brace + 1, names.size() - brace - 2));
  return split(replace_all(names, ", ", "\n"), '\n');
}

void read_comment(const std::string& text, ReportListing& listing) {
  const Strings words = words_of(text);
  const auto last_number = [&] { return parse_integer(words.back()); };
  ReportTable* table = listing.tables.empty() ? nullptr : &listing.tables.back();
  if (text.starts_with("Total Lost Samples:")) {
    listing.lost = last_number();
  } else if (text.starts_with("Samples:") && std::ranges::count(text, '\'') > 1) {
    listing.tables.push_back({events_in_title(text)});
  } else if (table != nullptr && text.starts_with("Event count")) {
    table->event_count = last_number().value_or(0);
  } else if (table != nullptr && table->columns.empty() && text.find('|') != std::string::npos) {
    table->columns = cells_of(text);
  } else if (const size_t colon = text.find(" : "); colon != std::string::npos) {
    listing.header.emplace(trim(text.substr(0, colon)), trim(text.substr(colon + 3)));
  }
}

}  // namespace

ReportListing parse_report(std::string_view text) {
  ReportListing listing;
  for (const std::string& line : split(text, '\n')) {
    const Strings words = words_of(line);
    if (words.empty()) continue;
    if (line.starts_with('#')) {
      read_comment(trim(line.substr(1)), listing);
    } else if (words.size() == 2 && words[1] == "stats:") {
      listing.stats.emplace_back().first = words[0] == "Aggregated" ? "" : words[0];
    } else if (words.size() > 2 && words[1] == "events:" && !listing.stats.empty()) {
      listing.stats.back().second[words[0]] = parse_integer(words[2]).value_or(0);
    } else if (!listing.tables.empty()) {
      ReportTable& table = listing.tables.back();
      // A row begins with a percentage, and a folded stack with its count.
      const auto count = parse_integer(words[0]);
      if (count && !table.rows.empty()) {
        table.rows.back().paths[cells_of(join({words.begin() + 1, words.end()}, " "))] += *count;
      } else if (Strings cells = cells_of(line); cells.size() == table.columns.size()) {
        table.rows.push_back({std::move(cells)});
      }
    }
  }
  return listing;
}

}  // namespace pmucheck
