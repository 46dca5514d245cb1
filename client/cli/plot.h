// The convergence plot.
#pragma once

#include <string>
#include <string_view>

#include "client/cli/curves.h"

namespace reprise::cli {

// An SVG document. The monitors of a loop share a panel with a log scale, except that each that
// needs a linear axis has its own. Zeros are marked on a log scale's lower edge, and NaN and
// infinities on the upper. A line is dashed where samples were lost.
std::string PlotSvg(const Curves& curves, std::string_view title);

}  // namespace reprise::cli
