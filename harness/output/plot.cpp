#include "output/plot.h"

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "output/element.h"

namespace pmucheck {
namespace {

// The frame of a scatter plot, in the units of its viewBox.
constexpr double kPlotWidth = 440;
constexpr double kPlotHeight = 230;
constexpr double kPlotLeft = 58;
constexpr double kPlotRight = kPlotWidth - 18;
constexpr double kPlotTop = 10;
constexpr double kPlotBottom = kPlotHeight - 40;

std::string coordinate(double value) { return fmt::format("{:.1f}", value); }

std::string tick_text(double value) {
  constexpr std::string_view kPrefixes = "kMGTPE";
  std::string prefix;
  for (size_t i = 0; value >= 1000 && i < kPrefixes.size(); ++i) {
    value /= 1000;
    prefix = kPrefixes.substr(i, 1);
  }
  return fmt::format("{:.3g}{}", value, prefix);
}

/// Maps values onto a stretch of the picture that begins and ends at a round number.
class Scale {
 public:
  Scale(bool logarithmic, const std::vector<double>& values, double from, double to)
      : logarithmic_(logarithmic), from_(from), to_(to) {
    const auto [least, most] = std::ranges::minmax(values);
    constexpr double kMostSteps = 5;
    if (logarithmic) {
      low_ = std::floor(place(least));
      step_ = std::max(1.0, std::ceil((place(most) - low_) / kMostSteps));
    } else {
      const double rough = (most > 1e-9 ? most : 1) / kMostSteps;
      const double decade = std::pow(10, std::floor(std::log10(rough)));
      for (const double multiple : {10, 5, 2, 1}) {
        if (multiple * decade >= rough) step_ = multiple * decade;
      }
    }
    steps_ = std::max(1, static_cast<int>(std::ceil((place(most) - low_) / step_)));
  }

  [[nodiscard]] double at(double value) const {
    return from_ + ((to_ - from_) * (place(value) - low_) / (steps_ * step_));
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> values;
    for (int i = 0; i <= steps_; ++i) {
      const double tick = low_ + (i * step_);
      const double power = tick < 0 ? 0 : std::pow(10, tick);
      values.push_back(logarithmic_ ? power : tick);
    }
    return values;
  }

 private:
  /// No samples at all is a finding, so 0 has a place: one decade below 1.
  [[nodiscard]] double place(double value) const {
    return logarithmic_ ? std::log10(std::max(value, 0.1)) : value;
  }

  bool logarithmic_;
  double from_;
  double to_;
  double low_ = 0;
  double step_ = 1;
  int steps_ = 1;
};

pugi::xml_node add_figure(pugi::xml_node parent, const std::string& title, double height) {
  const pugi::xml_node figure = add_element(parent, "figure");
  add_text(figure, "figcaption", title);
  return add_element(figure, "svg",
                     {{"viewBox", fmt::format("0 0 {} {}", kPlotWidth, height)},
                      {"role", "img"},
                      {"aria-label", title}});
}

pugi::xml_node add_label(pugi::xml_node svg, const std::string& text, Point at,
                         const char* anchor) {
  return add_text(svg, "text", text,
                  {{"x", coordinate(at[0])}, {"y", coordinate(at[1])}, {"text-anchor", anchor}});
}

void add_line(pugi::xml_node svg, const std::vector<Point>& points, const char* style) {
  Strings pairs;
  for (const auto& [x, y] : points) pairs.push_back(coordinate(x) + "," + coordinate(y));
  add_element(svg, "polyline", {{"class", style}, {"points", join(pairs, " ")}});
}

std::string axis_text(const Axis& axis) { return axis.label + (axis.logarithmic ? " (log)" : ""); }

void draw_axes(pugi::xml_node svg, const Scatter& plot, const Scale& x, const Scale& y) {
  for (const double tick : x.ticks()) {
    add_line(svg, {{x.at(tick), kPlotTop}, {x.at(tick), kPlotBottom}}, "grid");
    add_label(svg, tick_text(tick), {x.at(tick), kPlotBottom + 16}, "middle");
  }
  for (const double tick : y.ticks()) {
    add_line(svg, {{kPlotLeft, y.at(tick)}, {kPlotRight, y.at(tick)}}, "grid");
    add_label(svg, tick_text(tick), {kPlotLeft - 7, y.at(tick) + 4}, "end");
  }
  add_label(svg, axis_text(plot.x), {(kPlotLeft + kPlotRight) / 2, kPlotHeight - 6}, "middle");
  set_attributes(add_label(svg, axis_text(plot.y), {-(kPlotTop + kPlotBottom) / 2, 12}, "middle"),
                 {{"transform", "rotate(-90)"}});
}

}  // namespace

void draw_scatter(pugi::xml_node parent, const Scatter& plot) {
  if (plot.observed.empty()) return;
  std::vector<double> xs;
  std::vector<double> ys;
  for (const auto* points : {&plot.observed, &plot.expected}) {
    for (const Point& point : *points) {
      xs.push_back(point[0]);
      ys.push_back(point[1]);
    }
  }
  const Scale x(plot.x.logarithmic, xs, kPlotLeft, kPlotRight);
  const Scale y(plot.y.logarithmic, ys, kPlotBottom, kPlotTop);
  const std::string legend =
      plot.expected.empty() ? "" : fmt::format(" (circles: observed; dashes: {})", plot.dashes);
  const pugi::xml_node svg = add_figure(parent, plot.title + legend, kPlotHeight);
  draw_axes(svg, plot, x, y);
  for (const Point& point : plot.observed) {
    const pugi::xml_node circle = add_element(
        svg, "circle",
        {{"cx", coordinate(x.at(point[0]))}, {"cy", coordinate(y.at(point[1]))}, {"r", "3"}});
    add_text(circle, "title",
             fmt::format("{} {}, {} {}", plot.x.label, value_text(point[0]), plot.y.label,
                         value_text(point[1])));
  }
  std::vector<Point> line;
  line.reserve(plot.expected.size());
  for (const Point& point : plot.expected) line.push_back({x.at(point[0]), y.at(point[1])});
  // A single expected value would be a line of no length.
  if (line.size() == 1) line = {{line[0][0] - 16, line[0][1]}, {line[0][0] + 16, line[0][1]}};
  if (!line.empty()) add_line(svg, line, "expected");
}

void draw_bars(pugi::xml_node parent, const std::string& title, const std::vector<Bar>& bars) {
  if (bars.empty()) return;
  constexpr double kRow = 20;
  constexpr double kStart = 130;
  constexpr double kLongest = kPlotWidth - kStart - 70;
  const double most = std::max(std::ranges::max(bars, {}, &Bar::value).value, 1.0);
  const pugi::xml_node svg = add_figure(parent, title, kRow * static_cast<double>(bars.size()));
  double top = 0;
  for (const Bar& bar : bars) {
    const double length = kLongest * bar.value / most;
    add_label(svg, bar.label, {kStart - 6, top + 14}, "end");
    add_element(svg, "rect",
                {{"class", bar.counts ? "solid" : "hollow"},
                 {"x", coordinate(kStart)},
                 {"y", coordinate(top + 3)},
                 {"width", coordinate(length)},
                 {"height", coordinate(kRow - 6)}});
    add_label(svg, value_text(bar.value), {kStart + length + 6, top + 14}, "start");
    top += kRow;
  }
}

}  // namespace pmucheck
