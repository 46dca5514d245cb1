// The vertical axis of a plot.
#pragma once

#include <string>
#include <vector>

#include "client/cli/curves.h"

namespace reprise::cli {

// Whether a curve needs a linear axis: it goes negative, or spans less than two decades.
bool NeedsLinearAxis(const Curve& curve);

class Axis {
 public:
  struct Tick {
    double height = 0;
    std::string label;  // Empty for a minor one.
  };

  // Covers the finite values of the curves.
  Axis(const std::vector<const Curve*>& curves, bool linear);

  // Zero is on no log scale, and NaN and the infinities are on none at all.
  bool Holds(double value) const;

  // From 0 at the lower edge to 1 at the upper.
  double Height(double value) const;

  const std::vector<Tick>& ticks() const { return ticks_; }

  // What the labels are to be added to, where they would be too long with it; else empty.
  const std::string& offset() const { return offset_; }

 private:
  void MakeLinear();
  void MakeLogarithmic();

  bool linear_;
  // Values, or decades. The type holds the difference of any two doubles.
  long double low_ = 0;
  long double high_ = 0;
  std::vector<Tick> ticks_;
  std::string offset_;
};

// The least of 1, 2, 5, 10, 20... times a power of ten that crosses `span` in at most eight steps.
long double TickStep(long double span);

}  // namespace reprise::cli
