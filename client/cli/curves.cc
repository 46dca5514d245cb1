#include "client/cli/curves.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace reprise::cli {
namespace {

// Which of points[begin, end) to keep. An entry is `end` if there is no such point.
std::array<size_t, 4> Extremes(const std::vector<Point>& points, size_t begin, size_t end) {
  size_t low = end, high = end, zero = end, non_finite = end;
  for (size_t i = begin; i < end; ++i) {
    const double value = points[i].value;
    if (!std::isfinite(value)) {
      non_finite = std::min(non_finite, i);
    } else if (value == 0) {
      zero = std::min(zero, i);
    } else {
      if (low == end || value < points[low].value) low = i;
      if (high == end || value > points[high].value) high = i;
    }
  }
  return {low, high, zero, non_finite};
}

}  // namespace

void Curve::Add(Point point) {
  if (points_.size() == kMaxPoints) Thin();
  points_.push_back(point);
}

void Curve::Thin() {
  constexpr int64_t kBands = kMaxPoints / 6;
  const int64_t width = points_.back().x / kBands + 1;
  std::vector<Point> kept;
  bool gap = false;
  for (size_t begin = 0, end = 0; begin < points_.size(); begin = end) {
    while (end < points_.size() && points_[end].x / width == points_[begin].x / width) ++end;
    const std::array<size_t, 4> extremes = Extremes(points_, begin, end);
    for (size_t i = begin; i < end; ++i) {
      gap = gap || points_[i].after_gap;
      if (i == 0 || i + 1 == points_.size() || std::ranges::count(extremes, i) > 0) {
        kept.push_back({points_[i].x, points_[i].value, std::exchange(gap, false)});
      }
    }
  }
  points_ = std::move(kept);
}

void Curves::Add(const Sample& sample) {
  if (sample.dropped > 0) ++gaps_;
  const size_t index = std::ranges::find(loops_, sample.loop, &LoopCurves::name) - loops_.begin();
  if (index == loops_.size()) {
    loops_.push_back({sample.loop, !sample.outer_iterations.empty(), {}});
    places_.emplace_back();
  }
  Place& place = places_[index];
  if (place.outer_iterations != sample.outer_iterations || sample.iteration < place.iteration) {
    place.earlier_passes += place.iteration;
    place.outer_iterations = sample.outer_iterations;
  }
  place.iteration = sample.iteration;

  std::vector<Curve>& curves = loops_[index].curves;
  for (const auto& [name, value] : sample.monitors) {
    const size_t curve = std::ranges::find(curves, name, &Curve::name) - curves.begin();
    if (curve == curves.size()) {
      curves.emplace_back(name);
      place.gaps.push_back(gaps_);
    }
    const bool after_gap = std::exchange(place.gaps[curve], gaps_) != gaps_;
    curves[curve].Add({place.earlier_passes + sample.iteration, value, after_gap});
  }
}

}  // namespace reprise::cli
