#include <algorithm>

#include "base/json.h"
#include "output/plot.h"
#include "report/wording.h"

namespace pmucheck {
namespace {

bool is_plottable(const Json& value) {
  return value.is_number() && value.get<double>() >= 0 && value.get<double>() <= 0x1p64;
}

void add_point(std::vector<Point>& points, const Json& x, const Json& y) {
  if (is_plottable(x) && is_plottable(y)) points.push_back({x.get<double>(), y.get<double>()});
}

Scatter sweep_plot(const Json& periods) {
  Scatter plot = {"Samples against period", {"period", true}, {"samples", true}};
  for (const Json& row : periods) {
    add_point(plot.observed, field_of(row, "period"), field_of(row, "observed"));
    add_point(plot.expected, field_of(row, "period"), field_of(row, "expected"));
  }
  std::ranges::sort(plot.expected);
  return plot;
}

Scatter series_plot(const Json& series) {
  const std::string x = value_text(field_of(series, "x"));
  const std::string y = value_text(field_of(series, "y"));
  Scatter plot = {fmt::format("{} against {}", y, x), {x}, {y, y == "period"}};
  for (const Json& point : field_of(series, "points")) {
    if (point.is_array() && point.size() == 2) add_point(plot.observed, point[0], point[1]);
  }
  if (plot.observed.empty()) return plot;
  const auto [first, last] = std::ranges::minmax(plot.observed);
  if (x == "time") {
    plot.title = y == "period" ? "Period over time" : y + " over time";
    plot.x.label = "ms since the first sample";
    for (Point& point : plot.observed) point[0] = (point[0] - first[0]) / 1e6;
  } else if (x == "leader") {
    plot.title = "Member against leader";
    plot.expected = {{0, 0}, {last[0], last[0]}};
  }
  return plot;
}

std::vector<Bar> empty_stack_bars(const Json& by_pid) {
  std::vector<Bar> bars;
  for (const auto& each : by_pid.items()) {
    if (!is_plottable(each.value())) continue;
    const bool idle = each.key() == "0";
    bars.push_back({idle ? "idle, not counted" : "pid " + each.key(), each.value(), !idle});
  }
  std::ranges::sort(bars, std::greater(), &Bar::value);
  constexpr size_t kMostBars = 10;
  if (bars.size() > kMostBars + 1) {
    Bar rest = {fmt::format("{} other tasks", bars.size() - kMostBars)};
    for (size_t i = kMostBars; i < bars.size(); ++i) rest.value += bars[i].value;
    bars.resize(kMostBars);
    bars.push_back(rest);
  }
  return bars;
}

}  // namespace

void draw_plots(pugi::xml_node parent, const Result& result) {
  draw_scatter(parent, sweep_plot(field_of(result.metrics.json(), "periods")));
  draw_scatter(parent, series_plot(result.series.json()));
  draw_bars(parent, "Empty stacks by task",
            empty_stack_bars(field_of(result.metrics.json(), "empty_by_pid")));
}

}  // namespace pmucheck
