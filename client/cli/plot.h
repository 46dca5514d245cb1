// The convergence plot.
#pragma once

#include <string>
#include <string_view>

#include "client/cli/curves.h"

namespace reprise::cli {

// An SVG document with a panel for each loop, on a log scale. Negative values are drawn by their
// magnitude, zeros are marked on the lower edge, and NaN and infinities on the upper. A line is
// dashed where samples were lost.
std::string PlotSvg(const Curves& curves, std::string_view title);

}  // namespace reprise::cli
