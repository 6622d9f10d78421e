#pragma once

#include <pugixml.hpp>

#include "report/report.h"

// Small SVG charts. Shapes and dashes tell their parts apart, so they need no colour.
namespace pmucheck {

using Point = std::array<double, 2>;

struct Axis {
  std::string label;
  bool logarithmic = false;
};

struct Scatter {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Point> observed{};  // drawn as circles
  std::vector<Point> expected{};  // drawn as a dashed line
  const char* dashes = "expected";
};

struct Bar {
  std::string label;
  double value = 0;
  bool counts = true;  // if not, it is drawn hollow
};

/// Values are 0 or more. Each adds a figure to `parent`, or nothing if there is nothing to draw.
void draw_scatter(pugi::xml_node parent, const Scatter& plot);
void draw_bars(pugi::xml_node parent, const std::string& title, const std::vector<Bar>& bars);

/// Draws what the result's series and metrics allow. Any JSON may stand in those.
void draw_plots(pugi::xml_node parent, const Result& result);

}  // namespace pmucheck
