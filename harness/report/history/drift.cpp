#include <algorithm>

#include "report/history/history.h"

namespace pmucheck {
namespace {

constexpr size_t kLeastPoints = 3;
constexpr size_t kMostPoints = 10;
constexpr double kLeastUsed = 0.5;
constexpr double kLeastRise = 0.25;
constexpr double kLeastRising =
    0.85;  // share of all pairs; ten points of noise reach it once in 400

/// The medians of equal stretches, so that one odd run makes no trend and hides none.
std::vector<double> thinned(std::span<const double> used) {
  const size_t points = std::min(used.size(), kMostPoints);
  std::vector<double> medians;
  for (size_t i = 0; i < points; ++i) {
    const size_t begin = i * used.size() / points;
    const auto part = used.subspan(begin, ((i + 1) * used.size() / points) - begin);
    std::vector<double> stretch(part.begin(), part.end());
    std::ranges::sort(stretch);
    medians.push_back(stretch[stretch.size() / 2]);
  }
  return medians;
}

bool climbs(const std::vector<double>& points) {
  // A figure that passes beyond its limit has another allowance, which a report does not give.
  if (points.size() < kLeastPoints || points.back() < kLeastUsed || points.back() > 1 ||
      points.back() - points.front() < kLeastRise)
    return false;
  double pairs = 0;
  double rising = 0;
  for (size_t later = 1; later < points.size(); ++later) {
    for (size_t earlier = 0; earlier < later; ++earlier) {
      ++pairs;
      rising += points[later] > points[earlier] ? 1 : 0;
    }
  }
  return rising >= kLeastRising * pairs;
}

}  // namespace

bool drifts(const std::vector<double>& used) {
  // A long flat past must not hide a recent climb, so ever shorter ends are tried.
  for (size_t runs = used.size();; runs = std::max(runs / 2, kMostPoints)) {
    if (climbs(thinned(std::span(used).last(runs)))) return true;
    if (runs <= kMostPoints) return false;
  }
}

}  // namespace pmucheck
