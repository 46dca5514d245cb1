#include "client/cli/axis.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace reprise::cli {
namespace {

// The least and the greatest finite value. The first is the greater if there is none.
std::pair<double, double> Range(const std::vector<const Curve*>& curves, bool with_zero) {
  double low = std::numeric_limits<double>::infinity(), high = -low;
  for (const Curve* curve : curves) {
    for (const Point& point : curve->points()) {
      if (!std::isfinite(point.value) || (point.value == 0 && !with_zero)) continue;
      low = std::min(low, point.value);
      high = std::max(high, point.value);
    }
  }
  return {low, high};
}

// A multiple of `step`, with the digits that tell it from the next.
std::string TickLabel(long double value, long double step) {
  if (value == 0) return "0";
  const auto decade = [](long double x) { return std::floor(std::log10(std::abs(x) * 1.000001L)); };
  return absl::StrFormat("%.*Lg", std::max(6, static_cast<int>(decade(value) - decade(step)) + 1),
                         value);
}

}  // namespace

long double TickStep(long double span) {
  const long double power = std::pow(10.0L, std::floor(std::log10(span / 8)));
  for (const int digit : {1, 2, 5}) {
    if (digit * power * 8 >= span) return digit * power;
  }
  return 10 * power;
}

bool NeedsLinearAxis(const Curve& curve) {
  const auto [low, high] = Range({&curve}, /*with_zero=*/false);
  return low < 0 || high < 100 * low;
}

Axis::Axis(const std::vector<const Curve*>& curves, bool linear) : linear_(linear) {
  const auto [low, high] = Range(curves, /*with_zero=*/linear);
  low_ = low > high ? 1 : low;
  high_ = low > high ? 1 : high;
  if (linear) {
    MakeLinear();
  } else {
    MakeLogarithmic();
  }
}

bool Axis::Holds(double value) const { return std::isfinite(value) && (linear_ || value > 0); }

double Axis::Height(double value) const {
  return static_cast<double>(((linear_ ? value : std::log10(value)) - low_) / (high_ - low_));
}

void Axis::MakeLinear() {
  if (low_ == high_) {
    const long double room = low_ == 0 ? 1 : std::abs(low_) / 10;
    low_ -= room;
    high_ += room;
  }
  const long double step = TickStep(high_ - low_);
  // The slack keeps 0.3 from needing a tick at 0.4.
  const long double first = std::floor(low_ / step + 1e-9L);
  const int steps = static_cast<int>(std::ceil(high_ / step - 1e-9L) - first);
  low_ = first * step;
  high_ = (first + steps) * step;
  // A conserved quantity varies only in its last digits.
  const bool shifted = std::abs(first) > 1e5;
  if (shifted) offset_ = TickLabel(low_, step);
  for (int k = 0; k <= steps; ++k) {
    ticks_.push_back(
        {static_cast<double>(k) / steps, TickLabel((shifted ? k : first + k) * step, step)});
  }
}

void Axis::MakeLogarithmic() {
  const int low = static_cast<int>(std::floor(std::log10(static_cast<double>(low_))));
  const int high =
      std::max(low + 1, static_cast<int>(std::ceil(std::log10(static_cast<double>(high_)))));
  low_ = low;
  high_ = high;
  const auto add = [&](double decades, std::string label) {
    ticks_.push_back({(decades - low) / (high - low), std::move(label)});
  };
  const int half = (high - low + 1) / 2;
  const int step = std::max(1, static_cast<int>(TickStep(half)));
  for (int decade = low; decade <= high; ++decade) {
    if (decade % step != 0) continue;
    add(decade, decade == 0 ? "1" : absl::StrCat("1e", decade));
    if (decade == high || high - low > 4) continue;
    for (int digit = 2; digit < 10; ++digit) add(decade + std::log10(digit), "");
  }
}

}  // namespace reprise::cli
