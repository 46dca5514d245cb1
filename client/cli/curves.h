// The monitors of a replay, thinned for drawing as they arrive.
#pragma once

#include <cstdint>
#include <reprise/reprise.hpp>
#include <string>
#include <vector>

namespace reprise::cli {

struct Point {
  int64_t x = 0;
  double value = 0;
  // Samples were lost since the point before.
  bool after_gap = false;
};

// One monitor, in bounded memory. However long it grows, it keeps its first and last points, and
// in each narrow band of x a zero, a non-finite value, and the least and greatest of the rest.
class Curve {
 public:
  static constexpr size_t kMaxPoints = 4096;

  explicit Curve(std::string name) : name_(std::move(name)) {}

  // `point.x` never falls.
  void Add(Point point);

  const std::string& name() const { return name_; }
  const std::vector<Point>& points() const { return points_; }

 private:
  void Thin();

  std::string name_;
  std::vector<Point> points_;
};

// The monitors of one loop. x counts the loop's passes over all the times that it ran.
struct LoopCurves {
  std::string name;
  bool nested = false;
  std::vector<Curve> curves;
};

class Curves {
 public:
  void Add(const Sample& sample);

  // In the order in which they were first sampled.
  const std::vector<LoopCurves>& loops() const { return loops_; }

 private:
  struct Place {
    std::vector<int64_t> outer_iterations;
    int64_t earlier_passes = 0;
    int64_t iteration = 0;
    // For each curve, `gaps_` when it was last sampled.
    std::vector<int64_t> gaps;
  };

  std::vector<LoopCurves> loops_;
  std::vector<Place> places_;  // one for each of `loops_`
  int64_t gaps_ = 0;
};

}  // namespace reprise::cli
